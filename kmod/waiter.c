// SPDX-License-Identifier: GPL-2.0-only
/*
 * A watched process can hold its mmap_lock for as long as it likes, for instance by faulting on a
 * file system that it serves itself. Neither a scout nor a verb may wait for that, and trying again
 * and again never succeeds while writers queue. So each busy address space gets a work item that
 * waits in line, holding no lock of ours, and whose ticks are given up if it takes too long.
 */

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "session.h"
#include "waiter.h"

/* For how long a tick waits for the lock, and so a verb for the tick. */
#define PATIENCE_NS NSEC_PER_SEC

/* Over all sessions with CAP_PERFMON, and again over all without. */
#define MAX_WAITERS 64

/* After this long with the lock, a waiter goes to the end of the line. */
#define TURN_NS (200 * NSEC_PER_USEC)

/*
 * It holds the session, the module and the mm_struct, but not the address space. @in_line_since,
 * @list and @ticks are under defer->waiters_lock.
 */
struct waiter {
	struct work_struct work;
	struct profctl_session *session;
	struct mm_struct *mm;
	u64 in_line_since;
	struct list_head list;
	struct list_head ticks;
};

/* Their own, so that stuck ones never keep a session's worker from running. */
static struct workqueue_struct *waiting_room;

static atomic_t *nr_waiters(const struct profctl_session *session)
{
	static atomic_t privileged, unprivileged;

	return session->owner.perfmon ? &privileged : &unprivileged;
}

int __init profctl_waiters_init(void)
{
	waiting_room = alloc_workqueue("profctl_wait", WQ_HIGHPRI | WQ_UNBOUND, WQ_MAX_ACTIVE);
	return waiting_room ? 0 : -ENOMEM;
}

void profctl_waiters_exit(void)
{
	destroy_workqueue(waiting_room);
}

/* With no tick left, the waiter leaves the session's list, so that it gets no more. */
static struct profctl_deferred *next_tick(struct waiter *waiter)
{
	struct profctl_defer *defer = &waiter->session->defer;
	struct profctl_deferred *tick;

	spin_lock(&defer->waiters_lock);
	tick = list_first_entry_or_null(&waiter->ticks, struct profctl_deferred, list);
	waiter->in_line_since = ktime_get_ns();
	list_del(tick ? &tick->list : &waiter->list);
	spin_unlock(&defer->waiters_lock);
	return tick;
}

/* Returns false once there is no tick left. Waking the worker could cost this the CPU. */
static bool take_turn(struct waiter *waiter)
{
	struct profctl_deferred *tick, *done, *next;
	LIST_HEAD(surveyed);
	u64 start;

	mmap_read_lock(waiter->mm);
	start = ktime_get_ns();
	do {
		tick = next_tick(waiter);
		if (!tick)
			break;
		profctl_layout_survey(tick);
		list_add_tail(&tick->list, &surveyed);
	} while (ktime_get_ns() - start < TURN_NS);
	mmap_read_unlock(waiter->mm);

	list_for_each_entry_safe(done, next, &surveyed, list)
		profctl_defer_hand_over(done);
	return tick;
}

static void wait_in_line(struct work_struct *work)
{
	struct waiter *waiter = container_of(work, struct waiter, work);

	while (take_turn(waiter))
		cond_resched();

	mmdrop(waiter->mm);
	atomic_dec(nr_waiters(waiter->session));
	profctl_session_put(waiter->session);
	kfree(waiter);
	/* Unloading drains the workqueue, so this code outlives the reference. */
	module_put(THIS_MODULE);
}

/* Returns NULL if there is no room for one, or if the one that there is has got stuck. */
static struct waiter *waiter_for(struct profctl_session *session, struct mm_struct *mm)
{
	struct waiter *waiter;

	list_for_each_entry(waiter, &session->defer.waiters, list) {
		if (waiter->mm == mm)
			return ktime_get_ns() - waiter->in_line_since < PATIENCE_NS ? waiter : NULL;
	}
	if (!atomic_add_unless(nr_waiters(session), 1, MAX_WAITERS))
		return NULL;
	waiter = kmalloc(sizeof(*waiter), GFP_NOWAIT | __GFP_NOWARN);
	if (!waiter) {
		atomic_dec(nr_waiters(session));
		return NULL;
	}

	__module_get(THIS_MODULE);
	kref_get(&session->refs);
	mmgrab(mm);
	waiter->session = session;
	waiter->mm = mm;
	waiter->in_line_since = ktime_get_ns();
	INIT_LIST_HEAD(&waiter->ticks);
	list_add(&waiter->list, &session->defer.waiters);
	INIT_WORK(&waiter->work, wait_in_line);
	queue_work(waiting_room, &waiter->work);
	return waiter;
}

/* The ticks that have waited for too long go on without a layout. */
void profctl_waiters_give_up(struct profctl_session *session)
{
	struct profctl_deferred *tick, *next;
	struct waiter *waiter;
	LIST_HEAD(overdue);

	spin_lock(&session->defer.waiters_lock);
	list_for_each_entry(waiter, &session->defer.waiters, list) {
		list_for_each_entry_safe(tick, next, &waiter->ticks, list) {
			if (ktime_get_ns() - tick->waits_since < PATIENCE_NS)
				break;
			list_move_tail(&tick->list, &overdue);
		}
	}
	spin_unlock(&session->defer.waiters_lock);

	list_for_each_entry_safe(tick, next, &overdue, list)
		profctl_defer_hand_over(tick);
}

/* Takes @tick over, unless there is no room. Never sleeps for long, since scouts call it. */
bool profctl_waiter_add(struct profctl_deferred *tick)
{
	struct profctl_session *session = tick->session;
	struct waiter *waiter;

	/* Once @tick is in the list, another can finish it and FREE can go ahead. */
	kref_get(&session->refs);
	spin_lock(&session->defer.waiters_lock);
	waiter = waiter_for(session, tick->mm);
	if (waiter) {
		tick->waits_since = ktime_get_ns();
		list_add_tail(&tick->list, &waiter->ticks);
		/* To top the reserve up, since this tick may keep its part for long. */
		queue_work(profctl_workqueue, &session->work);
	}
	spin_unlock(&session->defer.waiters_lock);
	profctl_session_put(session);
	return waiter;
}
