// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tick is deferred when it meets code that has not been seen before, an address that only
 * mmap_lock can explain, or a file whose unwind table has not arrived.
 *
 * The worker takes it up at once. Until then it holds the address space itself, not just the
 * mm_struct, so that a process that exits or execs in between is still named. If it then has to
 * wait for a table, it swaps the address space for a copy of its layout.
 */

#include <linux/sched/mm.h>

#include "copy.h"
#include "reaper.h"
#include "resolve.h"
#include "session.h"
#include "waiter.h"
#include "walk.h"

/* Copying a layout takes as long as the process has mappings, and verbs wait for a batch. */
#define LAYOUT_TIME_NS NSEC_PER_SEC

struct deferred {
	struct profctl_sample sample;
	struct profctl_copy callers;
	struct profctl_copy stack;
	u16 number;

	/* While it is queued, or blocked by a busy address space: */
	struct llist_node queued;
	struct list_head blocked;
	struct mm_struct *mm;
	struct profctl_process process;
	struct profctl_witness witness;

	/* While it is waiting: */
	struct list_head waiting;
	struct profctl_layout *layout;
	const struct profctl_code *waits_for;
};

void profctl_defer_prepare(struct profctl_defer *defer)
{
	init_llist_head(&defer->queued);
	mutex_init(&defer->lock);
	INIT_LIST_HEAD(&defer->waiters);
	INIT_LIST_HEAD(&defer->waiting);
}

int profctl_defer_init(struct profctl_session *session)
{
	struct profctl_defer *defer = &session->defer;
	int err;

	defer->callers = profctl_session_alloc_callers(session);
	if (IS_ERR(defer->callers))
		return PTR_ERR(defer->callers);
	err = profctl_pool_init(&defer->records, &session->budget, sizeof(struct deferred),
				profctl_session_share(session, PROFCTL_SHARE_DEFERRED));
	if (err)
		return err;
	return profctl_pool_init(&defer->pages, &session->budget, PAGE_SIZE,
				 profctl_session_share(session, PROFCTL_SHARE_COPIES));
}

/* The rest are kept for ticks that do not know their leaf, in case no table ever comes. */
static bool may_wait(const struct profctl_defer *defer)
{
	return READ_ONCE(defer->nr_waiting) < defer->records.count / 4 * 3;
}

static size_t callers_size(const struct profctl_sample *sample)
{
	return sample->path.nr_callers * sizeof(*sample->path.callers);
}

static bool save_callers(struct profctl_defer *defer, struct deferred *tick,
			 const struct profctl_sample *sample)
{
	static_assert(PROFCTL_MAX_DEPTH * sizeof(struct profctl_frame) <=
		      PROFCTL_COPY_PAGES * PAGE_SIZE);

	if (profctl_copy_buffer(&tick->callers, &defer->pages, sample->path.callers,
				callers_size(sample)))
		return true;
	profctl_copy_release(&tick->callers);
	return false;
}

static void restore_callers(struct profctl_defer *defer, struct deferred *tick)
{
	tick->sample.path.callers = defer->callers;
	profctl_copy_read(&tick->callers, 0, defer->callers, callers_size(&tick->sample));
	profctl_copy_release(&tick->callers);
}

static struct deferred *take_record(struct profctl_defer *defer,
				    const struct profctl_sample *sample)
{
	u16 number = profctl_pool_take(&defer->records);
	struct deferred *tick;

	if (!number)
		return NULL;
	tick = profctl_pool_object(&defer->records, number);
	if (!save_callers(defer, tick, sample)) {
		profctl_pool_give(&defer->records, number);
		return NULL;
	}
	tick->number = number;
	return tick;
}

/* In the tick. Returns false if there is no room, and the caller must count @sample as it is. */
bool profctl_defer_sample(struct profctl_session *session, struct profctl_sample *sample,
			  const struct profctl_code *without_table)
{
	struct profctl_defer *defer = &session->defer;
	struct deferred *tick = NULL;

	/* One that may not wait still goes to the worker if that is how the table gets asked for. */
	if (!without_table || may_wait(defer) ||
	    READ_ONCE(without_table->unwind_state) != PROFCTL_TABLE_WANTED)
		tick = take_record(defer, sample);
	if (!tick) {
		profctl_sample_starve(sample);
		return false;
	}

	tick->sample = *sample;
	tick->layout = NULL;
	tick->stack.count = 0;
	if (sample->walkable && !profctl_copy_user_stack(&tick->stack, &defer->pages,
							 sample->cursor.regs[PROFCTL_UNWIND_SP]))
		tick->sample.starved = true;
	profctl_witness_take(&tick->witness, profctl_cursor_address(&sample->cursor));
	profctl_process_of_current(&tick->process);
	tick->mm = current->mm;
	mmget(tick->mm);

	profctl_ledger_add(sample->table, deferred, sample->weight);
	llist_add(&tick->queued, &defer->queued);
	profctl_session_wake(session);
	return true;
}

static void finish(struct profctl_session *session, struct deferred *tick)
{
	profctl_sample_count(session, &tick->sample);
	profctl_layout_free(session, tick->layout);
	profctl_copy_release(&tick->stack);
	profctl_pool_give(&session->defer.records, tick->number);
}

/* Walks as far as it can. Returns true if the tick is all set to wait for a table. */
static bool advance(struct profctl_session *session, struct deferred *tick,
		    struct profctl_space *space)
{
	struct profctl_defer *defer = &session->defer;

	if (profctl_walk_user(&tick->sample, space, &tick->stack) == PROFCTL_WALK_DONE)
		return false;
	tick->waits_for = space->last.code;
	profctl_code_want_table(session, space->last.code);

	if (may_wait(defer)) {
		if (!tick->layout && ktime_get_ns() - defer->batch_start < LAYOUT_TIME_NS)
			tick->layout = profctl_layout_copy(space);
		if (tick->layout && save_callers(defer, tick, &tick->sample))
			return true;
	}
	profctl_sample_starve(&tick->sample);
	return false;
}

static void start_waiting(struct profctl_defer *defer, struct deferred *tick)
{
	list_add(&tick->waiting, &defer->waiting);
	WRITE_ONCE(defer->nr_waiting, defer->nr_waiting + 1);
}

static void stop_waiting(struct profctl_defer *defer, struct deferred *tick)
{
	list_del(&tick->waiting);
	WRITE_ONCE(defer->nr_waiting, defer->nr_waiting - 1);
	restore_callers(defer, tick);
}

/* Unless mmap_lock is @locked, the tick is counted with what is known of it. */
static void take_up(struct profctl_session *session, struct deferred *tick, bool locked)
{
	unsigned long address = profctl_cursor_address(&tick->sample.cursor);
	struct profctl_space space;
	bool waits;

	restore_callers(&session->defer, tick);
	profctl_space_open_later(&space, session, tick->sample.table, tick->mm, &tick->process);
	waits = locked && profctl_witness_agrees(&tick->witness, tick->mm, address) &&
		advance(session, tick, &space);
	put_pid(tick->process.pid);
	profctl_reaper_mmput(tick->mm);

	if (waits)
		start_waiting(&session->defer, tick);
	else
		finish(session, tick);
	cond_resched();
}

/* Empties a waiter's list. */
void profctl_defer_unblock(struct profctl_session *session, struct list_head *ticks, bool locked)
{
	struct deferred *tick, *next;

	session->defer.batch_start = ktime_get_ns();
	list_for_each_entry_safe(tick, next, ticks, blocked) {
		list_del(&tick->blocked);
		take_up(session, tick, locked);
	}
}

void profctl_defer_run(struct profctl_session *session)
{
	struct deferred *tick, *next;
	struct llist_node *queued;

	mutex_lock(&session->defer.lock);
	session->defer.batch_start = ktime_get_ns();
	queued = llist_reverse_order(llist_del_all(&session->defer.queued));
	llist_for_each_entry_safe(tick, next, queued, queued) {
		struct mm_struct *mm = tick->mm;

		if (mmap_read_trylock(mm)) {
			mmgrab(mm);
			take_up(session, tick, true);
			mmap_read_unlock(mm);
			mmdrop(mm);
		} else if (!profctl_waiter_add(session, mm, &tick->blocked)) {
			take_up(session, tick, false);
		}
	}
	mutex_unlock(&session->defer.lock);
}

/*
 * Once it returns, no tick that was deferred before the call holds an address space. The worker
 * does the work: a path is relative to current's root, and a caller that is exiting has none.
 */
void profctl_defer_drain(struct profctl_session *session)
{
	if (!llist_empty(&session->defer.queued)) {
		queue_work(profctl_workqueue, &session->work);
		flush_work(&session->work);
	}
	mutex_lock(&session->defer.lock);
	profctl_waiters_settle(session);
	mutex_unlock(&session->defer.lock);
}

/* Goes on with the ticks whose table has arrived or has been refused. */
void profctl_defer_resume(struct profctl_session *session)
{
	struct profctl_defer *defer = &session->defer;
	struct deferred *tick, *next;
	struct profctl_space space;

	mutex_lock(&defer->lock);
	/* One that waits again goes to the head of the list, behind this loop. */
	list_for_each_entry_safe(tick, next, &defer->waiting, waiting) {
		if (READ_ONCE(tick->waits_for->unwind_state) == PROFCTL_TABLE_WANTED)
			continue;
		stop_waiting(defer, tick);
		profctl_space_open_layout(&space, session, tick->sample.table, tick->layout);
		if (advance(session, tick, &space))
			start_waiting(defer, tick);
		else
			finish(session, tick);
		cond_resched();
	}
	mutex_unlock(&defer->lock);
}

/* Counts every tick that was taken for @table (NULL: for any), with as much stack as it has. */
void profctl_defer_finish(struct profctl_session *session, const struct profctl_table *table)
{
	struct profctl_defer *defer = &session->defer;
	struct deferred *tick, *next;

	profctl_defer_drain(session);
	mutex_lock(&defer->lock);
	list_for_each_entry_safe(tick, next, &defer->waiting, waiting) {
		if (table && tick->sample.table != table)
			continue;
		stop_waiting(defer, tick);
		finish(session, tick);
		cond_resched();
	}
	mutex_unlock(&defer->lock);
}

/* No tick is left. */
void profctl_defer_destroy(struct profctl_session *session)
{
	struct profctl_defer *defer = &session->defer;

	profctl_pool_destroy(&defer->pages, &session->budget);
	profctl_pool_destroy(&defer->records, &session->budget);
	profctl_session_free_callers(session, defer->callers);
}
