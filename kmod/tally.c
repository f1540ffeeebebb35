// SPDX-License-Identifier: GPL-2.0-only
/*
 * When the tables turn over, the active one becomes the previous one. That is filed in the archive
 * only at the next turn, so that its deferred ticks have had time to get their unwind tables.
 *
 * Freezing files it at once. That gives a reader every tick up to one moment and none after, so its
 * ledger balances to the tick while counting goes on, and discarding it afterwards loses nothing
 * that was not read.
 */

#include "session.h"

/* A fold leaves at least this part of the archive, however large the next table is. */
#define LEAST_KEPT_DIVISOR 4

int profctl_tally_init(struct profctl_session *session)
{
	struct profctl_tally *tally = &session->tally;
	size_t size = profctl_session_share(session, PROFCTL_SHARE_TABLES) /
		      ARRAY_SIZE(tally->tables);
	int err;

	mutex_init(&tally->room_lock);
	spin_lock_init(&tally->books_lock);
	for (int i = 0; i < ARRAY_SIZE(tally->tables); i++) {
		err = profctl_table_init(&tally->tables[i], &session->budget, size);
		if (err)
			return err;
	}
	/* Epoch 0 stands for never. */
	tally->tables[0].epoch = 1;
	tally->discard_epoch = 1;
	RCU_INIT_POINTER(tally->active, &tally->tables[0]);
	tally->standby = &tally->tables[1];
	tally->archive = &tally->tables[2];
	return 0;
}

void profctl_tally_destroy(struct profctl_session *session)
{
	for (int i = 0; i < ARRAY_SIZE(session->tally.tables); i++)
		profctl_table_destroy(&session->tally.tables[i], &session->budget);
}

/* Needs no lock, and may be true too early: the tables' nodes are often the same. */
static bool is_nearly_full(const struct profctl_tally *tally)
{
	u32 nodes = 0, reach = U32_MAX;

	for (int i = 0; i < ARRAY_SIZE(tally->tables); i++) {
		nodes += profctl_table_used(&tally->tables[i]);
		reach = min(reach, profctl_table_reach(&tally->tables[i]));
	}
	return READ_ONCE(tally->has_folded) || profctl_nearly_fill(nodes, reach);
}

/* Grows the tables that have asked for it. Whoever adds many nodes in a row calls this between. */
void profctl_tally_care(struct profctl_session *session)
{
	struct profctl_tally *tally = &session->tally;

	for (struct profctl_table *table = tally->tables;
	     table < tally->tables + ARRAY_SIZE(tally->tables); table++) {
		if (!READ_ONCE(table->needs_care))
			continue;
		mutex_lock(&tally->room_lock);
		profctl_table_care(table, &session->budget);
		mutex_unlock(&tally->room_lock);
		if (is_nearly_full(tally))
			profctl_session_raise(session, PROFCTL_SIGNAL_NEARLY_FULL);
		if (profctl_table_is_ripe(table))
			profctl_upkeep_wake(session);
	}
}

static void reserve(struct profctl_session *session, struct profctl_table *table, u32 nodes)
{
	mutex_lock(&session->tally.room_lock);
	profctl_table_reserve(table, &session->budget, nodes);
	mutex_unlock(&session->tally.room_lock);
}

/* Its index is clear. Its ledger goes to @heir, if that is not NULL. */
static void empty(struct profctl_tally *tally, struct profctl_table *table,
		  struct profctl_table *heir)
{
	spin_lock(&tally->books_lock);
	profctl_table_move_ledger(heir, table);
	spin_unlock(&tally->books_lock);

	mutex_lock(&tally->room_lock);
	profctl_table_reset(table);
	mutex_unlock(&tally->room_lock);
}

struct profctl_table *profctl_tally_locked_active(struct profctl_session *session)
{
	return rcu_dereference_protected(session->tally.active, lockdep_is_held(&session->lock));
}

/* Ends the span of @ending and begins one of @beginning. Either may be NULL. */
static void pass_time(struct profctl_tally *tally, struct profctl_table *ending,
		      struct profctl_table *beginning)
{
	u64 now;

	spin_lock(&tally->books_lock);
	now = ktime_get_ns();
	if (ending) {
		ending->on_ns += now - tally->on_since;
		ending->end_ns = now;
	}
	tally->on_since = beginning ? now : 0;
	if (beginning && !beginning->start_ns)
		beginning->start_ns = now;
	spin_unlock(&tally->books_lock);
}

void profctl_tally_set_on(struct profctl_session *session, bool on)
{
	struct profctl_table *active = profctl_tally_locked_active(session);

	pass_time(&session->tally, on ? NULL : active, on ? active : NULL);
}

/* The standby table is empty. */
static void swap_tables(struct profctl_session *session)
{
	struct profctl_tally *tally = &session->tally;
	struct profctl_table *old = profctl_tally_locked_active(session), *new = tally->standby;

	new->epoch = old->epoch + 1;
	if (session->scripts)
		new->excerpts = session->scripts->excerpts.in_use;
	if (session->on)
		pass_time(tally, old, new);
	rcu_assign_pointer(tally->active, new);
	tally->standby = old;
	tally->has_previous = true;
	/* The probes of process scope write to the ledger while the session is off too. */
	tally->needs_grace = session->on || session->probes.count;
	tally->grace = get_state_synchronize_rcu();
}

/* Returns the previous table once it stands still, or NULL if there is none. */
static struct profctl_table *take_previous(struct profctl_session *session)
{
	struct profctl_tally *tally = &session->tally;

	if (!tally->has_previous)
		return NULL;
	if (tally->needs_grace)
		cond_synchronize_rcu(tally->grace);
	profctl_defer_finish(session, tally->standby);
	tally->has_previous = false;
	return tally->standby;
}

/* Leaves the standby table empty. */
void profctl_tally_file_previous(struct profctl_session *session)
{
	struct profctl_table *previous = take_previous(session);
	struct profctl_tally *tally = &session->tally;
	u32 nodes = profctl_table_used(tally->archive);

	if (!previous)
		return;
	if (nodes || session->config.history_ns) {
		nodes += profctl_table_used(previous);
		reserve(session, tally->archive, nodes + nodes / 8);
		profctl_archive_merge(session, tally->archive, previous);
	} else {
		swap(tally->archive, tally->standby);
	}
	empty(tally, tally->standby, tally->archive);
}

/* How many nodes the archive may have, if it is to take @more. */
static u32 room_beside(const struct profctl_table *archive, u32 more)
{
	u32 reach = profctl_table_reach(archive);
	/* The active table goes on growing until it is the previous one, and a little after. */
	u32 limit = profctl_archive_limit(reach) - reach / 32;

	return max(limit - min(limit, more), reach / LEAST_KEPT_DIVISOR);
}

/* The standby table is empty. Without a number of nodes, no more gives way than is doomed. */
void profctl_tally_fold(struct profctl_session *session, struct profctl_fold fold)
{
	struct profctl_tally *tally = &session->tally;

	reserve(session, tally->standby, READ_ONCE(tally->archive->room));
	fold.nodes = min(fold.nodes ?: U32_MAX,
			 profctl_archive_limit(READ_ONCE(tally->standby->room)));
	profctl_archive_fold(session, tally->standby, tally->archive, &fold);
	swap(tally->archive, tally->standby);
	empty(tally, tally->standby, tally->archive);
	WRITE_ONCE(tally->has_folded, true);
	profctl_session_raise(session, PROFCTL_SIGNAL_NEARLY_FULL);
}

/* A fold takes the standby table, so room for the active one has to be made before it moves there. */
static void make_room(struct profctl_session *session)
{
	struct profctl_table *archive = session->tally.archive;
	u32 coming = profctl_table_used(profctl_tally_locked_active(session));
	u32 nodes = profctl_table_used(archive) + coming;

	if (!profctl_table_used(archive) || !coming)
		return;
	reserve(session, archive, nodes + nodes / 8);
	if (profctl_table_used(archive) <= room_beside(archive, coming))
		return;
	/* With room to spare, so that the work for each new node is bounded. */
	coming = max(coming, profctl_table_reach(archive) / 4);
	profctl_tally_fold(session, (struct profctl_fold){ room_beside(archive, coming) });
}

void profctl_tally_turn_over(struct profctl_session *session)
{
	profctl_tally_file_previous(session);
	make_room(session);
	if (session->on && session->source->settle)
		session->source->settle(session);
	swap_tables(session);
}

/* Gathers all ticks so far in the archive. */
void profctl_tally_freeze(struct profctl_session *session)
{
	if (session->on)
		profctl_charge_open_waits(session, false);
	profctl_tally_turn_over(session);
	profctl_tally_file_previous(session);
}

static void throw_away(struct profctl_tally *tally, struct profctl_table *table)
{
	if (!table)
		return;
	profctl_table_clear_index(table);
	empty(tally, table, NULL);
}

static void discard(struct profctl_session *session, u64 oldest_epoch_kept)
{
	struct profctl_tally *tally = &session->tally;

	profctl_history_clear(session);
	throw_away(tally, tally->archive);
	WRITE_ONCE(tally->has_folded, false);
	tally->discard_epoch = profctl_tally_locked_active(session)->epoch;
	profctl_session_lower(session, PROFCTL_SIGNAL_NEARLY_FULL);
	profctl_session_lower(session, PROFCTL_SIGNAL_SHARED_PMU);
	profctl_codes_collect(session, oldest_epoch_kept);
	profctl_descriptions_collect(session, oldest_epoch_kept);
	/* Only the active table has ticks left, and it began after the last renewal. */
	if (session->scripts)
		profctl_excerpts_renew(&session->scripts->excerpts);
}

/* Code that had ticks in the discarded span is likely to have more, so it keeps its tables. */
void profctl_tally_discard_archive(struct profctl_session *session)
{
	discard(session, session->tally.discard_epoch);
}

void profctl_tally_clear(struct profctl_session *session)
{
	if (session->source->clear)
		session->source->clear(session);
	profctl_threads_clear(session);
	throw_away(&session->tally, take_previous(session));
	swap_tables(session);
	throw_away(&session->tally, take_previous(session));
	discard(session, profctl_tally_locked_active(session)->epoch);
}

/* Adds @count tables to @status, and the span that is open if @is_live. */
static void describe(struct profctl_session *session, const struct profctl_table *table, int count,
		     bool is_live, struct profctl_status *status)
{
	struct profctl_tally *tally = &session->tally;
	u64 end_ns = 0;

	status->max_nodes = table->capacity;
	spin_lock(&tally->books_lock);
	for (; count; count--, table++) {
		profctl_table_sum_ledger(table, &status->ledger);
		status->nodes = min(status->nodes + profctl_table_used(table), table->capacity);
		status->on_ns += table->on_ns;
		status->start_ns = min_not_zero(status->start_ns, table->start_ns);
		end_ns = max(end_ns, table->end_ns);
	}
	if (is_live && tally->on_since) {
		end_ns = ktime_get_ns();
		status->on_ns += end_ns - tally->on_since;
	}
	spin_unlock(&tally->books_lock);

	if (status->start_ns)
		status->start_realtime_ns = ktime_mono_to_real(status->start_ns);
	if (is_nearly_full(tally))
		status->state |= PROFCTL_STATE_NEARLY_FULL;
	profctl_history_describe(session, end_ns, status);
}

void profctl_tally_describe_archive(struct profctl_session *session, struct profctl_status *status)
{
	describe(session, session->tally.archive, 1, false, status);
}

/* Takes neither of the session's locks, so that a list of sessions never waits for one of them. */
void profctl_tally_describe_live(struct profctl_session *session, struct profctl_status *status)
{
	describe(session, session->tally.tables, ARRAY_SIZE(session->tally.tables), true, status);
}
