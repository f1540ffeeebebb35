// SPDX-License-Identifier: MIT
#include "collect/mpi.h"

struct source {
	struct journal_reader *journal;
	struct profile *profile;
	struct rank *rank;
};

static bool is_time(const struct source *source, uint64_t ns)
{
	return ns - source->rank->origin_ns <= RANK_MAX_NS;
}

static uint32_t tid_of(const struct source *source, uint32_t ref)
{
	const struct journal_thread *thread = reader_at(source->journal, ref, JOURNAL_THREAD,
							sizeof(*thread));

	return thread ? thread->tid : 0;
}

static bool add_series(const struct source *source, const struct mpi_series *saved)
{
	struct rank_series like = { .group = saved->key.group,
				    .is_barrier = saved->key.is_barrier,
				    .calls = saved->calls };
	unsigned int length = rank_series_length(saved->calls);
	struct rank_round rounds[MPI_ROUNDS];

	if (saved->key.call >= NR_MPI_CALLS)
		return false;
	for (unsigned int i = 0; i < length; i++) {
		double entry_ns = (double)source->rank->start_ns +
				  saved->rounds[i].entries_ns / (double)rank_round_calls(&like, i);

		if (!(entry_ns >= 0 && entry_ns < (double)RANK_MAX_NS) ||
		    saved->rounds[i].total_ns > RANK_MAX_NS)
			return false;
		rounds[i] = (struct rank_round){ (uint64_t)entry_ns, saved->rounds[i].total_ns };
	}
	like.call = mpi_call_name(saved->key.call);
	if (length)
		memcpy(ranks_add_series(source->profile, source->rank, &like)->rounds->data, rounds,
		       length * sizeof(*rounds));
	return true;
}

static int earliest_call_first(const void *left, const void *right)
{
	const struct rank_call *a = left, *b = right;

	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void add_calls(const struct source *source)
{
	const char *names[NR_MPI_CALLS] = {};
	const struct mpi_slice *slice;

	reader_for_each(source->journal, slice, JOURNAL_MPI_SLICE) {
		struct rank_call call = { .start_ns = slice->start_ns - source->rank->origin_ns,
					  .duration_ns = slice->end_ns - slice->start_ns,
					  .tid = tid_of(source, slice->thread) };

		if (slice->call >= NR_MPI_CALLS || call.start_ns > RANK_MAX_NS ||
		    call.duration_ns > RANK_MAX_NS) {
			reader_damaged(source->journal);
			continue;
		}
		if (!names[slice->call])
			names[slice->call] = profile_string(source->profile,
							    mpi_call_name(slice->call));
		call.name = names[slice->call];
		g_array_append_val(source->rank->calls, call);
	}
	g_array_sort(source->rank->calls, earliest_call_first);
}

static int first_posted_first(const void *left, const void *right)
{
	uint64_t a = (*(const struct mpi_message *const *)left)->posted_ns;
	uint64_t b = (*(const struct mpi_message *const *)right)->posted_ns;

	return (a > b) - (a < b);
}

static void add_messages(const struct source *source, uint32_t type, GArray *messages)
{
	g_autoptr(GPtrArray) order = g_ptr_array_new();
	const struct mpi_message *saved;

	reader_for_each(source->journal, saved, type) {
		if (is_time(source, saved->time_ns) && saved->bytes <= INT64_MAX)
			g_ptr_array_add(order, (void *)saved);
		else
			reader_damaged(source->journal);
	}
	g_ptr_array_sort(order, first_posted_first);
	for (unsigned int i = 0; i < order->len; i++) {
		saved = order->pdata[i];
		g_array_append_vals(messages,
				    &(struct rank_message){
					    saved->time_ns - source->rank->origin_ns, saved->bytes,
					    (uint32_t)saved->channel, saved->peer,
					    tid_of(source, saved->thread) },
				    1);
	}
}

bool mpi_add_rank(struct journal_reader *journal, const struct mpi_rank *saved, uint64_t origin_ns,
		  struct profile *profile)
{
	uint64_t start_ns = saved->origin_ns - origin_ns;
	const struct rank like = {
		.number = saved->number,
		.size = saved->size,
		.library = reader_text(journal, saved->library),
		.job = reader_text(journal, saved->job),
		.clock = reader_text(journal, saved->clock),
		.origin_ns = origin_ns,
		.date_ns = saved->date_ns - MIN(start_ns, saved->date_ns),
		.start_ns = start_ns,
	};
	struct source source = { journal, profile, NULL };
	const struct mpi_series *series;

	if (like.number >= like.size || origin_ns > RANK_MAX_NS || start_ns > RANK_MAX_NS ||
	    like.date_ns > RANK_MAX_DATE_NS)
		return false;
	source.rank = ranks_add(profile, &like);
	reader_for_each(journal, series, JOURNAL_MPI_SERIES) {
		if (!add_series(&source, series))
			reader_damaged(journal);
	}
	add_calls(&source);
	add_messages(&source, JOURNAL_MPI_SEND, source.rank->sends);
	add_messages(&source, JOURNAL_MPI_RECEIVE, source.rank->receives);
	if (saved->unlogged)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "The timeline lacks the last calls and messages of some ranks; "
				 "counts and times have them. For more, raise --max-events.");
	return true;
}
