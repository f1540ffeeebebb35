// SPDX-License-Identifier: GPL-2.0-only
/*
 * A watched process can hold its mmap_lock for as long as it likes, for instance by faulting on a
 * file system that it serves itself. Neither the worker nor a verb may wait for that, and trying
 * again and again never succeeds while writers queue. So each busy address space gets a work item
 * that waits in line, holding no lock of ours, and that is abandoned if it takes too long.
 */

#include <linux/delay.h>
#include <linux/mmap_lock.h>
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "session.h"
#include "waiter.h"

#define PATIENCE_NS NSEC_PER_SEC

/* Over all sessions with CAP_PERFMON, and again over all without. */
#define MAX_WAITERS 64

/* It holds the session, the module and the mm_struct. @list and @ticks are under defer->lock. */
struct waiter {
	struct work_struct work;
	struct profctl_session *session;
	struct mm_struct *mm;
	u64 since;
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

static void wait_in_line(struct work_struct *work)
{
	struct waiter *waiter = container_of(work, struct waiter, work);
	struct profctl_session *session = waiter->session;

	mmap_read_lock(waiter->mm);
	mutex_lock(&session->defer.lock);
	list_del(&waiter->list);
	/* There are none if the session has been freed. */
	profctl_defer_unblock(session, &waiter->ticks, true);
	mutex_unlock(&session->defer.lock);
	mmap_read_unlock(waiter->mm);

	mmdrop(waiter->mm);
	atomic_dec(nr_waiters(session));
	profctl_session_put(session);
	kfree(waiter);
	/* Unloading drains the workqueue, so this code outlives the reference. */
	module_put(THIS_MODULE);
}

static struct waiter *waiter_for(struct profctl_session *session, struct mm_struct *mm)
{
	struct waiter *waiter;

	list_for_each_entry(waiter, &session->defer.waiters, list) {
		if (waiter->mm == mm)
			return waiter;
	}
	if (!atomic_add_unless(nr_waiters(session), 1, MAX_WAITERS))
		return NULL;
	waiter = kmalloc(sizeof(*waiter), GFP_KERNEL);
	if (!waiter) {
		atomic_dec(nr_waiters(session));
		return NULL;
	}

	__module_get(THIS_MODULE);
	kref_get(&session->refs);
	mmgrab(mm);
	waiter->session = session;
	waiter->mm = mm;
	waiter->since = ktime_get_ns();
	INIT_LIST_HEAD(&waiter->ticks);
	list_add(&waiter->list, &session->defer.waiters);
	INIT_WORK(&waiter->work, wait_in_line);
	queue_work(waiting_room, &waiter->work);
	return waiter;
}

static void give_up_if_overdue(struct waiter *waiter)
{
	if (ktime_get_ns() - waiter->since > PATIENCE_NS)
		profctl_defer_unblock(waiter->session, &waiter->ticks, false);
}

/* Takes @tick over, unless there is no room. */
bool profctl_waiter_add(struct profctl_session *session, struct mm_struct *mm,
			struct list_head *tick)
{
	struct waiter *waiter;

	lockdep_assert_held(&session->defer.lock);

	waiter = waiter_for(session, mm);
	if (!waiter)
		return false;
	list_add_tail(tick, &waiter->ticks);
	give_up_if_overdue(waiter);
	return true;
}

static bool holds_ticks_from_before(struct profctl_session *session, u64 moment)
{
	struct waiter *waiter;

	list_for_each_entry(waiter, &session->defer.waiters, list) {
		give_up_if_overdue(waiter);
		if (waiter->since <= moment && !list_empty(&waiter->ticks))
			return true;
	}
	return false;
}

/* Returns once no waiter has a tick from before the call. Drops defer->lock meanwhile. */
void profctl_waiters_settle(struct profctl_session *session)
{
	u64 start = ktime_get_ns();

	lockdep_assert_held(&session->defer.lock);

	while (holds_ticks_from_before(session, start)) {
		mutex_unlock(&session->defer.lock);
		fsleep(USEC_PER_MSEC);
		mutex_lock(&session->defer.lock);
	}
}
