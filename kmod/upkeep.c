// SPDX-License-Identifier: GPL-2.0-only
/* Ends the slices of history, and has what is cold give way before anything new is refused. */

#include "session.h"

#define TIDY_INTERVAL_NS NSEC_PER_SEC
#define RETRY_NS (10 * NSEC_PER_MSEC)

/* After a discard, the active table may still use the store that has been replaced. */
static bool has_old_excerpts(struct profctl_session *session)
{
	return session->scripts &&
	       profctl_tally_locked_active(session)->excerpts != session->scripts->excerpts.in_use;
}

/* A tick that refers to the other store keeps it from being emptied. */
static bool wants_new_excerpts(struct profctl_session *session)
{
	const struct profctl_excerpts *store = profctl_tally_locked_active(session)->excerpts;

	return session->scripts && !has_old_excerpts(session) &&
	       (READ_ONCE(store->used) > store->capacity / 4 * 3 || READ_ONCE(store->is_crowded));
}

static void renew_excerpts(struct profctl_session *session)
{
	struct profctl_excerpt_pair *pair = &session->scripts->excerpts;
	const struct profctl_excerpts *other = profctl_excerpts_other(pair);

	if (other->used > 1)
		profctl_tally_fold(session, (struct profctl_fold){ .doomed_excerpts = other });
	profctl_excerpts_renew(pair);
}

/* Retiring loses nothing, and frees the unwind tables, which are most of it as a rule. */
static void make_room_for_code(struct profctl_session *session)
{
	struct profctl_tally *tally = &session->tally;

	/* The code that threads wait in is in use too. */
	profctl_charge_open_waits(session, false);
	profctl_codes_retire(session, session->upkeep.tidied_epoch);
	profctl_codes_unpin_retired(session);
	if (profctl_codes_are_crowded_by_retired(session)) {
		profctl_archive_weigh_code(session, tally->archive, tally->standby);
		profctl_codes_doom_lightest(session);
		profctl_tally_fold(session, (struct profctl_fold){ .has_doomed_code = true });
		profctl_codes_free_doomed(session);
	}
	profctl_codes_offer_room(session);
}

/* Returns whether the tables should turn over, which starts a new span for telling what is cold. */
static bool tidy(struct profctl_session *session)
{
	bool for_code = profctl_codes_are_crowded(session),
	     for_excerpts = wants_new_excerpts(session);

	if (!for_code && !for_excerpts)
		return false;
	profctl_tally_file_previous(session);
	if (for_code)
		make_room_for_code(session);
	if (for_excerpts)
		renew_excerpts(session);
	return true;
}

/* When the active table's slice ends; U64_MAX if it has none. */
static u64 slice_end(struct profctl_session *session)
{
	u64 start = profctl_tally_locked_active(session)->start_ns;
	u64 width = session->config.history_slice_ns;

	return width && start ? start - start % width + width : U64_MAX;
}

/* Returns when it is due again, or U64_MAX. */
static u64 keep_up(struct profctl_session *session)
{
	struct profctl_upkeep *upkeep = &session->upkeep;
	bool is_due = profctl_table_is_ripe(profctl_tally_locked_active(session)) ||
		      has_old_excerpts(session);
	u64 now = ktime_get_ns();
	bool tidies = session->on && now - upkeep->tidied_ns >= TIDY_INTERVAL_NS;

	is_due |= profctl_descriptions_make_room(session);
	if (tidies && session->source->settle)
		session->source->settle(session);
	if (tidies)
		is_due |= tidy(session);
	if (now >= slice_end(session)) {
		if (session->on)
			profctl_charge_open_waits(session, false);
		is_due = true;
	}
	if (is_due)
		profctl_tally_turn_over(session);
	if (tidies) {
		upkeep->tidied_ns = ktime_get_ns();
		upkeep->tidied_epoch = profctl_tally_locked_active(session)->epoch;
	}
	return min(slice_end(session),
		   session->on ? upkeep->tidied_ns + TIDY_INTERVAL_NS : U64_MAX);
}

/* It only tries the locks: a caller can hold one for ever, and FREE waits for this with the other. */
static void run_upkeep(struct work_struct *work)
{
	struct profctl_session *session = container_of(work, struct profctl_session,
						       upkeep.work.work);
	u64 due = ktime_get_ns() + RETRY_NS, now;

	if (mutex_trylock(&session->table_lock)) {
		if (mutex_trylock(&session->lock)) {
			/* The end of a snapshot wakes it. */
			due = session->holder ? U64_MAX : keep_up(session);
			mutex_unlock(&session->lock);
		}
		mutex_unlock(&session->table_lock);
	}
	now = ktime_get_ns();
	/* If it has been woken meanwhile, that stands. */
	if (due != U64_MAX)
		queue_delayed_work(profctl_workqueue, &session->upkeep.work,
				   nsecs_to_jiffies(due - min(due, now)) + 1);
}

void profctl_upkeep_prepare(struct profctl_upkeep *upkeep)
{
	INIT_DELAYED_WORK(&upkeep->work, run_upkeep);
}

void profctl_upkeep_wake(struct profctl_session *session)
{
	if (session->config.flags & PROFCTL_USEKP)
		mod_delayed_work(profctl_workqueue, &session->upkeep.work, 0);
}

void profctl_upkeep_stop(struct profctl_session *session)
{
	cancel_delayed_work_sync(&session->upkeep.work);
}
