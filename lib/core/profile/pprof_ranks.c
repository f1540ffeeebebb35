// SPDX-License-Identifier: MIT
/* The ranks of MPI in the extension of a file. */
#include "profile/parser.h"
#include "profile/ranks.h"
#include "profile/timeline.h"
#include "profile/writer.h"

/* How many numbers each element takes in its list. */
#define ROUND_FIELDS 2
#define CALL_FIELDS 4
#define MESSAGE_FIELDS 5

static Wire__RankSeries *pack_series(struct writer *writer, const struct rank_series *series,
				     GPtrArray *parts)
{
	Wire__RankSeries *packed = writer_new_message(parts, &wire__rank_series__descriptor);

	packed->group = series->group;
	packed->call = writer_string(writer, series->call);
	packed->is_barrier = series->is_barrier;
	packed->calls = series->calls;
	WRITER_NEW_REPEATED(parts, packed, rounds, (size_t)ROUND_FIELDS * series->rounds->len);
	for (size_t i = 0; i < series->rounds->len; i++) {
		const struct rank_round *round = &g_array_index(series->rounds, struct rank_round,
								i);

		packed->rounds[ROUND_FIELDS * i] = round->entry_ns;
		packed->rounds[ROUND_FIELDS * i + 1] = round->total_ns;
	}
	return packed;
}

static void pack_calls(struct writer *writer, const GArray *calls, uint64_t *next)
{
	uint64_t previous_ns = 0;

	for (unsigned int i = 0; i < calls->len; i++) {
		const struct rank_call *call = &g_array_index(calls, struct rank_call, i);

		*next++ = call->start_ns - previous_ns;
		*next++ = call->duration_ns;
		*next++ = writer_string(writer, call->name);
		*next++ = call->tid;
		previous_ns = call->start_ns;
	}
}

static void pack_messages(const GArray *messages, int64_t *next)
{
	uint64_t previous_ns = 0;

	for (unsigned int i = 0; i < messages->len; i++) {
		const struct rank_message *message = &g_array_index(messages, struct rank_message,
								    i);

		*next++ = (int64_t)(message->time_ns - previous_ns);
		*next++ = (int64_t)message->bytes;
		*next++ = message->channel;
		*next++ = message->peer;
		*next++ = message->tid;
		previous_ns = message->time_ns;
	}
}

static void pack_events(struct writer *writer, const struct rank *rank, Wire__Rank *packed,
			GPtrArray *parts)
{
	WRITER_NEW_REPEATED(parts, packed, calls, (size_t)CALL_FIELDS * rank->calls->len);
	WRITER_NEW_REPEATED(parts, packed, sends, (size_t)MESSAGE_FIELDS * rank->sends->len);
	WRITER_NEW_REPEATED(parts, packed, receives, (size_t)MESSAGE_FIELDS * rank->receives->len);
	pack_calls(writer, rank->calls, packed->calls);
	pack_messages(rank->sends, packed->sends);
	pack_messages(rank->receives, packed->receives);
}

void writer_pack_ranks(struct writer *writer, Wire__Extension *extension, GPtrArray *parts)
{
	bool keeps_events = ranks_count_events(writer->profile) <= TIMELINE_MAX_SAVED_EVENTS;

	WRITER_NEW_REPEATED(parts, extension, ranks, writer->profile->ranks->len);
	for (size_t i = 0; i < extension->n_ranks; i++) {
		const struct rank *rank = ranks_at(writer->profile, i);
		Wire__Rank *packed = writer_new_message(parts, &wire__rank__descriptor);

		packed->number = rank->number;
		packed->size = rank->size;
		packed->library = writer_string(writer, rank->library);
		packed->job = writer_string(writer, rank->job);
		packed->clock = writer_string(writer, rank->clock);
		packed->origin_ns = rank->origin_ns;
		packed->date_ns = rank->date_ns;
		packed->start_ns = rank->start_ns;
		WRITER_NEW_REPEATED(parts, packed, series, rank->series->len);
		for (size_t at = 0; at < packed->n_series; at++)
			packed->series[at] =
				pack_series(writer,
					    &g_array_index(rank->series, struct rank_series, at),
					    parts);
		if (keeps_events)
			pack_events(writer, rank, packed, parts);
		extension->ranks[i] = packed;
	}
}

static bool read_series(struct parser *parser, struct rank *rank, const Wire__RankSeries *saved)
{
	const struct rank_series like = { saved->group, parser_string(parser, saved->call),
					  saved->is_barrier, saved->calls, NULL };
	GArray *rounds;

	if (saved->n_rounds != (size_t)ROUND_FIELDS * rank_series_length(saved->calls))
		return false;
	rounds = ranks_add_series(parser->profile, rank, &like)->rounds;
	for (size_t i = 0; i < rounds->len; i++) {
		struct rank_round round = { saved->rounds[ROUND_FIELDS * i],
					    saved->rounds[ROUND_FIELDS * i + 1] };

		if (round.entry_ns > RANK_MAX_NS || round.total_ns > RANK_MAX_NS)
			return false;
		g_array_index(rounds, struct rank_round, i) = round;
	}
	return true;
}

static bool read_calls(struct parser *parser, GArray *calls, const uint64_t *next, size_t count)
{
	struct rank_call call = {};

	for (; count >= CALL_FIELDS; next += CALL_FIELDS, count -= CALL_FIELDS) {
		if (next[0] > RANK_MAX_NS - call.start_ns || next[1] > RANK_MAX_NS)
			return false;
		call = (struct rank_call){ call.start_ns + next[0], next[1],
					   parser_string(parser, next[2]), next[3] };
		g_array_append_val(calls, call);
	}
	return !count;
}

static bool read_messages(GArray *messages, const int64_t *next, size_t count)
{
	struct rank_message message = {};

	for (; count >= MESSAGE_FIELDS; next += MESSAGE_FIELDS, count -= MESSAGE_FIELDS) {
		message = (struct rank_message){ message.time_ns + next[0], next[1], next[2],
						 next[3], next[4] };
		if (message.time_ns > RANK_MAX_NS || next[1] < 0)
			return false;
		g_array_append_val(messages, message);
	}
	return !count;
}

static bool read_rank(struct parser *parser, const Wire__Rank *saved)
{
	const struct rank like = {
		.number = saved->number,
		.size = saved->size,
		.library = parser_string(parser, saved->library),
		.job = parser_string(parser, saved->job),
		.clock = parser_string(parser, saved->clock),
		.origin_ns = saved->origin_ns,
		.date_ns = saved->date_ns,
		.start_ns = saved->start_ns,
	};
	struct rank *rank;

	if (like.number >= like.size || like.origin_ns > RANK_MAX_NS ||
	    like.start_ns > RANK_MAX_NS || like.date_ns > RANK_MAX_DATE_NS)
		return false;
	rank = ranks_add(parser->profile, &like);
	for (size_t i = 0; i < saved->n_series; i++) {
		if (!read_series(parser, rank, saved->series[i]))
			return false;
	}
	return read_calls(parser, rank->calls, saved->calls, saved->n_calls) &&
	       read_messages(rank->sends, saved->sends, saved->n_sends) &&
	       read_messages(rank->receives, saved->receives, saved->n_receives);
}

bool parser_read_ranks(struct parser *parser, GError **error)
{
	for (size_t i = 0; parser->extension && i < parser->extension->n_ranks; i++) {
		if (!read_rank(parser, parser->extension->ranks[i]))
			return wire_damaged(error, "its ranks of MPI make no sense");
	}
	return true;
}
