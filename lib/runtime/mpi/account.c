// SPDX-License-Identifier: MIT
#include "mpi/account.h"

#include <string.h>

#include "calls/format.h"
#include "events/events.h"

/* Vain polls that follow each other as closely as this are one slice of the timeline. */
#define POLL_GAP_NS 10000

static uint64_t max_events;
static uint64_t nr_events;

void account_setup(void)
{
	max_events = events_setting(CALLS_MAX_EVENTS_VARIABLE);
}

bool account_has_timeline(void)
{
	return max_events;
}

static void add(int64_t *counter, int64_t amount)
{
	if (amount)
		journal_count(counter, amount);
}

/* NULL if there is no timeline, or no more room in it. */
static void *add_event(size_t size)
{
	if (!max_events)
		return NULL;
	if (__atomic_fetch_add(&nr_events, 1, __ATOMIC_RELAXED) < max_events)
		return journal_add(size);
	journal_count(&world_rank()->unlogged, 1);
	return NULL;
}

static void log_message(uint32_t type, struct mpi_message like)
{
	struct mpi_message *message = like.peer == MPI_NO_PEER ? NULL : add_event(sizeof(like));

	if (!message)
		return;
	like.record = message->record;
	like.thread = events_thread();
	*message = like;
	journal_publish(message, type);
}

static void log_call(const struct call *call)
{
	static EVENTS_TLS struct mpi_slice *last_poll;
	struct mpi_slice *slice = last_poll;

	if (!slice || slice->call != call->id || call->start_ns - slice->end_ns > POLL_GAP_NS) {
		slice = add_event(sizeof(*slice));
		if (!slice)
			return;
		slice->thread = events_thread();
		slice->call = call->id;
		slice->start_ns = call->start_ns;
	}
	slice->end_ns = call->end_ns;
	journal_publish(slice, JOURNAL_MPI_SLICE);
	last_poll = call->found_nothing ? slice : NULL;
}

static struct mpi_site *find_site(struct call *call, int32_t peer, uint16_t size_class)
{
	const struct mpi_key key = { call->stack, events_thread_label(), peer, call->id,
				     size_class };

	call->site = journal_intern(JOURNAL_MPI_SITE, &key, sizeof(key), sizeof(struct mpi_site));
	return call->site;
}

struct mpi_site *account_site(struct call *call, int32_t peer)
{
	return find_site(call, peer, MPI_NO_MESSAGE);
}

static uint16_t size_class_of(uint64_t bytes)
{
	return MPI_SIZE_EMPTY + (bytes <= 1 ? (int)bytes : 1 + 64 - __builtin_clzll(bytes - 1));
}

void account_send(struct call *call, int32_t peer, uint64_t channel, int64_t bytes)
{
	struct mpi_site *site = find_site(call, peer, size_class_of(bytes));

	if (site) {
		add(&site->messages, 1);
		add(&site->sent, bytes);
	}
	if (max_events)
		log_message(JOURNAL_MPI_SEND, (struct mpi_message){ .peer = peer,
								    .channel = channel,
								    .posted_ns = call->start_ns,
								    .time_ns = call->start_ns,
								    .bytes = bytes });
}

void account_volume(struct call *call, struct volume volume)
{
	struct mpi_site *site = account_site(call, MPI_NO_PEER);

	if (site) {
		add(&site->sent, volume.sent);
		add(volume.sent ? &site->exchanged : &site->received, volume.received);
	}
}

int32_t account_receive(const struct call *call, const struct receipt *receipt,
			struct arrival arrival)
{
	int32_t peer = world_peer(receipt->communicator, arrival.source);
	struct mpi_site *site = receipt->site;

	if (site)
		add(receipt->has_sent ? &site->exchanged : &site->received, arrival.bytes);
	if (max_events)
		log_message(JOURNAL_MPI_RECEIVE,
			    (struct mpi_message){
				    .peer = peer,
				    .channel = world_channel(receipt->communicator, arrival.tag),
				    .posted_ns = receipt->posted_ns,
				    .time_ns = call->end_ns,
				    .bytes = arrival.bytes });
	return peer;
}

static void join_rounds(struct mpi_round *rounds)
{
	for (size_t i = 0; i < MPI_ROUNDS / 2; i++) {
		rounds[i].entries_ns = rounds[2 * i].entries_ns + rounds[2 * i + 1].entries_ns;
		rounds[i].total_ns = rounds[2 * i].total_ns + rounds[2 * i + 1].total_ns;
	}
	memset(rounds + MPI_ROUNDS / 2, 0, MPI_ROUNDS / 2 * sizeof(*rounds));
}

void account_round(const struct call *call, const struct group *group, bool is_barrier)
{
	const struct mpi_series_key key = { group->hash, call->id, is_barrier };
	struct mpi_series *series = journal_intern(JOURNAL_MPI_SERIES, &key, sizeof(key),
						   sizeof(*series));
	double entry_ns = (double)(call->start_ns - world_rank()->origin_ns);
	struct mpi_round *round;
	static bool is_busy;
	uint64_t width;

	if (!series)
		return;
	brief_lock(&is_busy);
	width = mpi_round_width(series->calls + 1);
	if (width != mpi_round_width(series->calls))
		join_rounds(series->rounds);
	round = &series->rounds[series->calls++ >> __builtin_ctzll(width)];
	round->entries_ns += entry_ns;
	round->total_ns += call->end_ns - call->start_ns;
	brief_unlock(&is_busy);
}

void account_share(struct call *call, uint64_t ns)
{
	if (!call->site)
		return;
	add(&call->site->ns, (int64_t)ns);
	call->given_ns += ns;
}

void account_call(struct call *call)
{
	struct mpi_site *site = call->site ?: account_site(call, MPI_NO_PEER);

	if (site) {
		add(&site->calls, 1);
		add(&site->ns, (int64_t)(call->end_ns - call->start_ns - call->given_ns));
	}
	if (max_events)
		log_call(call);
}
