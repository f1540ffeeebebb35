// SPDX-License-Identifier: GPL-2.0-only
/*
 * A slice is what one table counted while it was the active one. So ticks do no work for history,
 * and each slice has a ledger that balances.
 */

#include "archive.h"
#include "session.h"

int profctl_history_init(struct profctl_session *session)
{
	session->history.limit = profctl_session_share(session, PROFCTL_SHARE_HISTORY);
	return profctl_budget_claim(&session->budget, session->history.limit) ? 0 : -ENOBUFS;
}

static size_t slice_size(u32 nr_counts)
{
	return sizeof(struct profctl_history_slice) + nr_counts * sizeof(struct profctl_count);
}

static struct profctl_history_slice *oldest(struct profctl_history *history)
{
	return list_first_entry_or_null(&history->slices, struct profctl_history_slice, list);
}

static void expire_oldest(struct profctl_session *session)
{
	struct profctl_history *history = &session->history;
	struct profctl_history_slice *slice = oldest(history);
	size_t size = slice_size(slice->info.nr_counts);

	WRITE_ONCE(history->gone_until, slice->info.end_ns);
	list_del(&slice->list);
	history->size -= profctl_budget_footprint(size);
	profctl_budget_repay(&session->budget, slice, size);
	cond_resched();
}

void profctl_history_clear(struct profctl_session *session)
{
	struct profctl_history *history = &session->history;

	while (oldest(history))
		expire_oldest(session);
	WRITE_ONCE(history->gone_until, 0);
	WRITE_ONCE(history->folded_until, 0);
}

/* Returns how many counts the table makes, and writes them unless @counts is NULL. */
static u32 list_counts(const struct profctl_table *table, const u32 *moves,
		       struct profctl_count *counts)
{
	u32 nr_counts = 0;

	for (u32 number = 1; number <= profctl_table_used(table); number++) {
		u64 left = atomic64_read(profctl_table_ticks(table, number));

		for (u32 ticks; left; left -= ticks, nr_counts++) {
			ticks = min_t(u64, left, U32_MAX);
			if (counts)
				counts[nr_counts] = (struct profctl_count){
					moves[number] & PROFCTL_MOVE_NODE, ticks
				};
		}
		cond_resched();
	}
	return nr_counts;
}

/* Older slices make way for it. Returns NULL, and leaves none, if that is not enough. */
static struct profctl_history_slice *new_slice(struct profctl_session *session, size_t size)
{
	struct profctl_history *history = &session->history;
	struct profctl_history_slice *slice;

	for (;;) {
		slice = profctl_budget_footprint(size) <= history->limit - history->size ?
				profctl_budget_draw(&session->budget, size) :
				NULL;
		if (slice || !oldest(history))
			break;
		expire_oldest(session);
	}
	if (slice) {
		history->size += profctl_budget_footprint(size);
		list_add_tail(&slice->list, &history->slices);
	}
	return slice;
}

void profctl_history_add(struct profctl_session *session, const struct profctl_table *table,
			 const u32 *moves)
{
	struct profctl_history *history = &session->history;
	struct profctl_history_slice *slice;
	u32 nr_counts;

	if (!session->config.history_ns || !table->start_ns)
		return;
	while (oldest(history) &&
	       table->end_ns - oldest(history)->info.end_ns >= session->config.history_ns)
		expire_oldest(session);

	nr_counts = list_counts(table, moves, NULL);
	slice = new_slice(session, slice_size(nr_counts));
	if (!slice) {
		WRITE_ONCE(history->gone_until, table->end_ns);
		return;
	}
	slice->info = (struct profctl_slice){ sizeof(slice->info), nr_counts, table->start_ns,
					      table->end_ns, table->on_ns };
	profctl_table_sum_ledger(table, &slice->info.ledger);
	list_counts(table, moves, slice->counts);
}

/* The archive has been folded. */
void profctl_history_follow(struct profctl_history *history, const u32 *moves)
{
	struct profctl_history_slice *slice;

	list_for_each_entry(slice, &history->slices, list) {
		for (u32 i = 0; i < slice->info.nr_counts; i++) {
			struct profctl_count *count = &slice->counts[i];
			u32 move = count->node ? moves[count->node] : 0;

			count->node = move & PROFCTL_MOVE_NODE;
			if (profctl_ledger_book_move(&slice->info.ledger, move, count->ticks) &&
			    slice->info.end_ns > history->folded_until)
				WRITE_ONCE(history->folded_until, slice->info.end_ns);
			cond_resched();
		}
		cond_resched();
	}
}

/* @status has the start of the counts, and @end_ns is their end. */
void profctl_history_describe(const struct profctl_session *session, u64 end_ns,
			      struct profctl_status *status)
{
	u64 gone_until = READ_ONCE(session->history.gone_until);
	u64 held_from = max(status->start_ns, gone_until);
	u64 whole_from = max(held_from, READ_ONCE(session->history.folded_until));

	status->history_ns = session->config.history_ns;
	if (!status->start_ns)
		return;
	status->held_ns = min(end_ns - min(end_ns, held_from), status->history_ns);
	status->whole_ns = min(end_ns - min(end_ns, whole_from), status->history_ns);
	if (gone_until && status->held_ns < status->history_ns)
		status->state |= PROFCTL_STATE_SHORT_HISTORY;
}
