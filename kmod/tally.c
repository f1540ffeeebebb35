// SPDX-License-Identifier: GPL-2.0-only
/*
 * Freezing gives a reader every tick up to one moment and none after, so its ledger balances to
 * the tick while counting goes on, and discarding it afterwards loses nothing that was not read.
 */

#include "session.h"

int profctl_tally_init(struct profctl_session *session)
{
	size_t size = profctl_session_share(session, PROFCTL_SHARE_TABLES) / 2;
	struct profctl_tally *tally = &session->tally;
	int err;

	mutex_init(&tally->room_lock);
	for (int i = 0; i < ARRAY_SIZE(tally->tables); i++) {
		err = profctl_table_init(&tally->tables[i], &session->budget, size);
		if (err)
			return err;
	}
	/* Epoch 0 stands for never. */
	tally->tables[0].epoch = 1;
	tally->discard_epoch = 1;
	RCU_INIT_POINTER(tally->active, &tally->tables[0]);

	tally->scratch = profctl_scratch_new(session, false);
	return PTR_ERR_OR_ZERO(tally->scratch);
}

void profctl_tally_destroy(struct profctl_session *session)
{
	struct profctl_tally *tally = &session->tally;

	profctl_scratch_free(session, tally->scratch);
	for (int i = 0; i < ARRAY_SIZE(tally->tables); i++)
		profctl_table_destroy(&tally->tables[i], &session->budget);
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
		if (profctl_table_nearly_full(table))
			profctl_session_raise(session, PROFCTL_SIGNAL_NEARLY_FULL);
		mutex_unlock(&tally->room_lock);
	}
}

static void reset_table(struct profctl_tally *tally, struct profctl_table *table)
{
	mutex_lock(&tally->room_lock);
	profctl_table_reset(table);
	mutex_unlock(&tally->room_lock);
}

static struct profctl_table *active_table(struct profctl_session *session)
{
	return rcu_dereference_protected(session->tally.active, lockdep_is_held(&session->lock));
}

struct profctl_table *profctl_tally_frozen(struct profctl_session *session)
{
	struct profctl_table *tables = session->tally.tables;

	return &tables[active_table(session) == &tables[0]];
}

static void end_span(struct profctl_tally *tally, struct profctl_table *table, u64 now)
{
	u64 since = tally->on_since;

	WRITE_ONCE(tally->on_since, 0);
	if (since)
		WRITE_ONCE(table->on_ns, table->on_ns + now - since);
}

static void begin_span(struct profctl_tally *tally, struct profctl_table *table, u64 now)
{
	WRITE_ONCE(tally->on_since, now);
	if (!table->start_ns)
		WRITE_ONCE(table->start_ns, now);
}

void profctl_tally_set_on(struct profctl_session *session, bool on)
{
	if (on)
		begin_span(&session->tally, active_table(session), ktime_get_ns());
	else
		end_span(&session->tally, active_table(session), ktime_get_ns());
}

/* Makes the frozen table the active one, and returns the other once it stands still. */
static struct profctl_table *swap_tables(struct profctl_session *session)
{
	struct profctl_table *old = active_table(session), *new = profctl_tally_frozen(session);
	struct profctl_tally *tally = &session->tally;

	new->epoch = old->epoch + 1;
	if (session->scripts)
		new->excerpts = session->scripts->excerpts.in_use;
	if (session->on) {
		u64 now = ktime_get_ns();

		end_span(tally, old, now);
		begin_span(tally, new, now);
	}
	rcu_assign_pointer(tally->active, new);
	/* The probes of process scope write to the ledger while the session is off too. */
	if (session->on || session->probes.count)
		synchronize_rcu();
	profctl_defer_finish(session, old);
	return old;
}

/* Moves the ticks of @from, which stands still, to @to, which need not. */
static void merge_tables(struct profctl_session *session, struct profctl_table *to,
			 struct profctl_table *from)
{
	u32 used = atomic_read(&from->used);
	struct profctl_ledger ledger = {};
	struct profctl_path path = {};

	if (session->tally.scratch)
		profctl_scratch_lend(session->tally.scratch, &path);
	profctl_table_sum_ledger(from, &ledger);
	for (u32 node = 1; node <= used; node++) {
		u64 ticks = atomic64_read(profctl_table_ticks(from, node));

		if (!ticks)
			continue;
		profctl_table_read_path(from, node, &path);
		if (!profctl_table_count(to, &path, ticks) &&
		    path.leaf.tag != PROFCTL_TAG_OF_MISSES) {
			if (profctl_codes_in_kernel(session, profctl_tag_id(path.leaf.tag)))
				ledger.kernel -= ticks;
			else
				ledger.user -= ticks;
			ledger.dropped += ticks;
		}
		profctl_tally_care(session);
		cond_resched();
	}
	profctl_table_add_ledger(to, &ledger);
	WRITE_ONCE(to->on_ns, to->on_ns + from->on_ns);
	WRITE_ONCE(to->start_ns, min_not_zero(to->start_ns, from->start_ns));
	reset_table(&session->tally, from);
}

/* Gathers all ticks so far in the frozen table, and leaves the active one empty. */
void profctl_tally_freeze(struct profctl_session *session)
{
	if (session->on)
		profctl_charge_open_waits(session, false);
	/* New ticks join the old, not the reverse: what one dump showed, the next has room for. */
	if (session->tally.frozen_in_use) {
		struct profctl_table *newer = swap_tables(session);

		merge_tables(session, active_table(session), newer);
	}
	swap_tables(session);
	session->tally.frozen_in_use = true;
}

static void discard(struct profctl_session *session, u64 oldest_epoch_kept)
{
	struct profctl_tally *tally = &session->tally;

	reset_table(tally, profctl_tally_frozen(session));
	tally->frozen_in_use = false;
	tally->discard_epoch = active_table(session)->epoch;
	profctl_session_lower(session, PROFCTL_SIGNAL_NEARLY_FULL);
	profctl_codes_collect(session, oldest_epoch_kept);
	/* Only the active table has ticks left, and it began after the last renewal. */
	if (session->scripts)
		profctl_excerpts_renew(&session->scripts->excerpts);
}

/* Code that had ticks in the discarded span is likely to have more, so it keeps its tables. */
void profctl_tally_discard_frozen(struct profctl_session *session)
{
	discard(session, session->tally.discard_epoch);
}

void profctl_tally_clear(struct profctl_session *session)
{
	if (session->source->clear)
		session->source->clear(session);
	profctl_threads_clear(session);
	reset_table(&session->tally, profctl_tally_frozen(session));
	swap_tables(session);
	discard(session, active_table(session)->epoch);
}

static void describe_table(const struct profctl_table *table, struct profctl_status *status)
{
	u64 start = READ_ONCE(table->start_ns);

	profctl_table_sum_ledger(table, &status->ledger);
	status->nodes = max_t(u32, status->nodes, atomic_read(&table->used));
	status->max_nodes = table->capacity;
	status->on_ns += READ_ONCE(table->on_ns);
	status->start_ns = min_not_zero(status->start_ns, start);
	if (status->start_ns)
		status->start_realtime_ns = ktime_mono_to_real(status->start_ns);
	if (profctl_table_nearly_full(table))
		status->state |= PROFCTL_STATE_NEARLY_FULL;
}

void profctl_tally_describe_frozen(struct profctl_session *session, struct profctl_status *status)
{
	describe_table(profctl_tally_frozen(session), status);
}

/* Takes no lock, so that a list of sessions never waits for one of them. */
void profctl_tally_describe_live(struct profctl_session *session, struct profctl_status *status)
{
	struct profctl_tally *tally = &session->tally;
	u64 since;

	for (int i = 0; i < ARRAY_SIZE(tally->tables); i++)
		describe_table(&tally->tables[i], status);
	since = READ_ONCE(tally->on_since);
	if (since)
		status->on_ns += ktime_get_ns() - since;
}
