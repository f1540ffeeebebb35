// SPDX-License-Identifier: GPL-2.0-only
/* Makes room for new code modules, at the cost of those that have not run of late. */

#include "session.h"

/* Room is made once less than this part of it is left, of the budget or of the pins. */
#define CROWDED_DIVISOR 4

static bool touched_since(const struct profctl_code *code, u64 epoch)
{
	return profctl_code_last_seen(code) >= epoch;
}

/* Hides from ticks, and lists, what has a key and has not been looked up since an epoch. */
static void unhash_cold(struct profctl_session *session, u64 epoch, struct list_head *cold)
{
	struct profctl_codes *codes = &session->codes;
	struct profctl_code *code, *next;
	unsigned long id;

	lockdep_assert_held(&session->table_lock);
	lockdep_assert_held(&session->defer.lock);
	lockdep_assert_held(&codes->lock);

	xa_for_each(&codes->by_id, id, code) {
		cond_resched();
		if (touched_since(code, epoch) || hlist_unhashed(&code->hash))
			continue;
		hlist_del_init_rcu(&code->hash);
		list_add(&code->cold, cold);
	}

	/* A tick or scout may have found one just now. Those that miss one leave a sighting. */
	if (!list_empty(cold) && session->on)
		synchronize_rcu();
	list_for_each_entry_safe(code, next, cold, cold) {
		cond_resched();
		if (!touched_since(code, epoch))
			continue;
		list_del(&code->cold);
		hlist_add_head_rcu(&code->hash, profctl_codes_chain(codes, &code->key));
	}
}

static void lock_codes(struct profctl_session *session)
{
	mutex_lock(&session->defer.lock);
	mutex_lock(&session->codes.lock);
}

static void unlock_codes(struct profctl_session *session)
{
	mutex_unlock(&session->codes.lock);
	mutex_unlock(&session->defer.lock);
}

static void unlock_and_free(struct profctl_session *session, struct list_head *cold)
{
	struct profctl_code *code, *next;

	list_for_each_entry(code, cold, cold) {
		profctl_code_forget(session, code);
		cond_resched();
	}
	unlock_codes(session);

	list_for_each_entry_safe(code, next, cold, cold) {
		profctl_code_free(session, code);
		cond_resched();
	}
}

/* Frees what no table since an epoch has looked up, if it has or had a key, or has been unloaded. */
void profctl_codes_collect(struct profctl_session *session, u64 oldest_epoch_kept)
{
	struct profctl_code *code;
	LIST_HEAD(cold);
	unsigned long id;

	lock_codes(session);
	unhash_cold(session, oldest_epoch_kept, &cold);
	xa_for_each(&session->codes.by_id, id, code) {
		cond_resched();
		if (code->standing != PROFCTL_CODE_CURRENT ||
		    (code->info.flags & PROFCTL_MODULE_UNLOADED &&
		     !touched_since(code, oldest_epoch_kept)))
			list_add(&code->cold, &cold);
	}
	unlock_and_free(session, &cold);
	profctl_codes_offer_room(session);
}

static bool is_short_of_bytes(const struct profctl_session *session)
{
	return session->codes.has_refused ||
	       profctl_budget_unclaimed(&session->budget) < session->codes.room / CROWDED_DIVISOR;
}

/* Whether so many bytes are much of why the budget is short. */
static bool crowds(const struct profctl_session *session, size_t size)
{
	return is_short_of_bytes(session) && size > session->codes.room / CROWDED_DIVISOR;
}

static bool is_short_of_pins(const struct profctl_session *session)
{
	return PROFCTL_MAX_PINS - atomic_read(&session->pins.count) <
	       PROFCTL_MAX_PINS / CROWDED_DIVISOR;
}

bool profctl_codes_are_crowded(const struct profctl_session *session)
{
	return is_short_of_bytes(session) || is_short_of_pins(session);
}

void profctl_codes_retire(struct profctl_session *session, u64 oldest_epoch_kept)
{
	struct profctl_code *code;
	LIST_HEAD(cold);

	lock_codes(session);
	unhash_cold(session, oldest_epoch_kept, &cold);
	list_for_each_entry(code, &cold, cold) {
		code->standing = PROFCTL_CODE_RETIRED;
		profctl_code_drop_table(session, code);
		cond_resched();
	}
	unlock_codes(session);
}

/* To unwind tables that were refused, which may then be asked for again, and to blanks. */
void profctl_codes_offer_room(struct profctl_session *session)
{
	struct profctl_codes *codes = &session->codes;
	struct profctl_code *code;
	unsigned long id;

	lock_codes(session);
	codes->has_refused = false;
	xa_for_each(&codes->by_id, id, code) {
		cond_resched();
		if (code->room_wanted > profctl_budget_unclaimed(&session->budget))
			codes->has_refused = true;
		else if (code->room_wanted)
			profctl_code_drop_table(session, code);
	}
	unlock_codes(session);
	if (codes->kernel_jit)
		profctl_jit_renew_blanks(session);
}

struct retired_sums {
	u32 count;
	size_t size;
	u64 weight;
};

static struct retired_sums sum_retired(struct profctl_codes *codes)
{
	struct retired_sums sums = {};
	struct profctl_code *code;
	unsigned long id;

	lockdep_assert_held(&codes->lock);

	xa_for_each(&codes->by_id, id, code) {
		cond_resched();
		if (code->standing != PROFCTL_CODE_RETIRED)
			continue;
		sums.count++;
		sums.size += profctl_budget_footprint(code->size);
		sums.weight += code->weight;
	}
	return sums;
}

/* If pins or their copies are in the way. A file is then named only if it is still at its path. */
void profctl_codes_unpin_retired(struct profctl_session *session)
{
	struct profctl_codes *codes = &session->codes;
	struct profctl_code *code;
	unsigned long id;

	if (!is_short_of_pins(session) && !crowds(session, READ_ONCE(session->pins.copies.size)))
		return;
	mutex_lock(&codes->lock);
	xa_for_each(&codes->by_id, id, code) {
		struct profctl_pin *pin = code->pin;

		cond_resched();
		if (code->standing != PROFCTL_CODE_RETIRED || !pin)
			continue;
		code->pin = NULL;
		mutex_unlock(&codes->lock);
		profctl_pin_drop(pin);
		mutex_lock(&codes->lock);
	}
	mutex_unlock(&codes->lock);
}

/* Giving them up drops ticks, which must not happen if it is the code in use that takes the room. */
bool profctl_codes_are_crowded_by_retired(struct profctl_session *session)
{
	struct retired_sums retired;

	mutex_lock(&session->codes.lock);
	retired = sum_retired(&session->codes);
	mutex_unlock(&session->codes.lock);
	return crowds(session, retired.size);
}

/* Those of the retired, of which there are some, that weigh no more than their mean. */
void profctl_codes_doom_lightest(struct profctl_session *session)
{
	struct profctl_codes *codes = &session->codes;
	struct retired_sums retired;
	struct profctl_code *code;
	unsigned long id;

	mutex_lock(&codes->lock);
	retired = sum_retired(codes);
	xa_for_each(&codes->by_id, id, code) {
		cond_resched();
		if (code->standing == PROFCTL_CODE_RETIRED &&
		    (u64)code->weight * retired.count <= retired.weight)
			code->standing = PROFCTL_CODE_DOOMED;
	}
	mutex_unlock(&codes->lock);
}

/* The archive has been folded. */
void profctl_codes_free_doomed(struct profctl_session *session)
{
	struct profctl_code *code;
	LIST_HEAD(cold);
	unsigned long id;

	lock_codes(session);
	xa_for_each(&session->codes.by_id, id, code) {
		cond_resched();
		if (code->standing == PROFCTL_CODE_DOOMED)
			list_add(&code->cold, &cold);
	}
	unlock_and_free(session, &cold);
}
