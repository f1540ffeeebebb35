// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives the ticks that a wait is owed their stack.
 *
 * When its thread comes back to a CPU, an interrupt is raised that arrives as soon as the scheduler
 * lets go of its lock: an ordinary tick, on the stack that waited. A wait that is still open at OFF
 * or at a dump gets the same tick from a worker, which borrows the thread's page tables for it. The
 * thread is neither woken nor signalled, and nothing is faulted in.
 */

#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "arch.h"
#include "session.h"
#include "tick.h"

/* What has been taken over from a thread, to be counted without its lock. */
struct debt {
	struct task_struct *task;
	u64 runnable;
	u64 blocked;
	u32 waker;
	u16 flags;
};

enum sweep_mode {
	SWEEP_LEARN, /* counts nothing, but gets the unwind tables asked for */
	SWEEP_SOME,
	SWEEP_ALL,
};

struct sweep {
	struct work_struct work;
	struct profctl_session *session;
	enum sweep_mode mode;
	bool is_done;
};

static struct debt take_debt(struct profctl_thread *thread, struct task_struct *task)
{
	struct debt debt = { task, thread->runnable.owed, thread->blocked.owed, thread->waker,
			     thread->flags };

	thread->runnable.owed = 0;
	thread->blocked.owed = 0;
	return debt;
}

static bool charge_state(struct profctl_session *session, struct pt_regs *regs, u64 weight,
			 struct profctl_doing doing)
{
	const struct profctl_config *config = &session->config;
	u64 earlier = config->slice_ns ?
			      profctl_policy_before_slice(weight, ktime_get_ns(), config->slice_ns,
							  config->period) :
			      0;

	if (!weight)
		return true;
	if (!profctl_tick_in_state(session, regs, weight - earlier, &doing))
		return false;
	doing.span = min_t(u64, earlier, PROFCTL_MAX_ID);
	return !earlier || profctl_tick_in_state(session, regs, earlier, &doing);
}

/* Without @regs, a debt of current's is missed. Returns false if the task has left the scope. */
static bool charge(struct profctl_session *session, const struct debt *debt, struct pt_regs *regs)
{
	struct profctl_doing blocked = { debt->task, PROFCTL_THREAD_BLOCKED, debt->flags,
					 debt->waker };
	struct profctl_doing runnable = { debt->task, PROFCTL_THREAD_RUNNABLE };

	return charge_state(session, regs, debt->blocked, blocked) &&
	       charge_state(session, regs, debt->runnable, runnable);
}

/* @thread is current's, and is locked. */
void profctl_charge_misses(struct profctl_session *session, struct profctl_thread *thread)
{
	struct debt debt = take_debt(thread, current);

	charge(session, &debt, NULL);
}

void profctl_charge_current(struct irq_work *work)
{
	struct profctl_session *session =
		container_of(work, struct profctl_threads_cpu, charge)->session;
	struct profctl_thread *thread = profctl_thread_lock(session->threads, current);
	struct pt_regs *regs = NULL;
	struct debt debt;
	u64 start, end;

	if (!thread)
		return;
	debt = take_debt(thread, current);
	profctl_thread_unlock(thread);
	if (!debt.blocked && !debt.runnable)
		return;

	start = ktime_get_ns();
	if (profctl_cost_booked_ahead(PROFCTL_ACCOUNT_EVENTS, start) <=
	    PROFCTL_MAX_WAITS_AHEAD_NS + (debt.blocked + debt.runnable) * session->config.period)
		regs = profctl_arch_interrupted_regs();
	if (!charge(session, &debt, regs))
		profctl_thread_forget(session, current);
	end = ktime_get_ns();
	if (regs)
		profctl_cost_book(PROFCTL_ACCOUNT_EVENTS, end, end - start);
}

/* Adds up the task's time so far, and says whether its stack is then wanted. */
static bool catch_up(const struct sweep *sweep, struct task_struct *task)
{
	struct profctl_thread *thread;
	bool is_wanted = false;

	local_irq_disable();
	thread = profctl_thread_lock(sweep->session->threads, task);
	/* No probe fires on a CPU that is going offline, so its last thread never seemed to leave. */
	if (thread && thread->state == PROFCTL_THREAD_RUNNING && cpu_is_offline(task_cpu(task)))
		WRITE_ONCE(thread->state, 0);
	if (thread && thread->state) {
		profctl_thread_enter(sweep->session, thread, task, thread->state, ktime_get_ns());
		is_wanted = thread->state != PROFCTL_THREAD_RUNNING &&
			    (sweep->mode == SWEEP_LEARN || profctl_thread_is_owed(thread));
	}
	if (thread)
		profctl_thread_unlock(thread);
	local_irq_enable();
	return is_wanted;
}

/*
 * The thread's lock keeps it off the CPU, and so keeps its stacks, its credentials and its hold on
 * the address space as they are. If it has run since @mm was borrowed, it has had its ticks then.
 */
static void charge_sleeper(const struct sweep *sweep, struct task_struct *task,
			   const struct mm_struct *mm)
{
	struct profctl_session *session = sweep->session;
	struct profctl_thread *thread;
	bool is_in_scope = true;
	struct debt debt;

	local_irq_disable();
	thread = profctl_thread_lock(session->threads, task);
	if (thread && thread->state > PROFCTL_THREAD_RUNNING && !profctl_task_is_on_cpu(task) &&
	    (!mm || mm == task->mm)) {
		/* Pairs with the scheduler's release of on_cpu, before which its registers were saved. */
		smp_acquire__after_ctrl_dep();
		debt = take_debt(thread, task);
		if (sweep->mode == SWEEP_LEARN)
			is_in_scope = profctl_tick_in_state(
				session, NULL, 0, &(struct profctl_doing){ task, thread->state });
		else
			is_in_scope = charge(session, &debt, NULL);
	}
	if (thread)
		profctl_thread_unlock(thread);
	if (!is_in_scope)
		profctl_thread_forget(session, task);
	local_irq_enable();
}

/*
 * Without a reference to mm_users, which could outlast the process. Should that exit meanwhile,
 * this CPU is flushed as any of its own would be, and reads nothing through its page tables.
 */
static struct mm_struct *borrow_mm(struct task_struct *task)
{
	struct mm_struct *mm;

	if (task->flags & PF_KTHREAD || !profctl_arch_can_borrow_mm())
		return NULL;
	task_lock(task);
	mm = task->mm;
	if (mm)
		mmgrab(mm);
	task_unlock(task);
	if (mm)
		kthread_use_mm(mm);
	return mm;
}

static void visit(const struct sweep *sweep, struct task_struct *task)
{
	struct mm_struct *mm;

	if (!catch_up(sweep, task))
		return;
	mm = borrow_mm(task);
	charge_sleeper(sweep, task, mm);
	if (mm) {
		kthread_unuse_mm(mm);
		mmdrop(mm);
	}
	/* Ticks come faster here than the session's worker would make room for them. */
	profctl_tally_care(sweep->session);
	profctl_descriptions_file(sweep->session);
	profctl_defer_run(sweep->session);
}

static struct task_struct *get_task_in(const struct profctl_set *tasks, unsigned int slot)
{
	struct task_struct *task;

	rcu_read_lock();
	task = (struct task_struct *)profctl_set_key(tasks, slot);
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	return task;
}

static void run_sweep(struct work_struct *work)
{
	struct sweep *sweep = container_of(work, struct sweep, work);
	struct profctl_session *session = sweep->session;
	const struct profctl_set *tasks = &session->threads->tasks;

	profctl_threads_gather(session);
	if (sweep->mode == SWEEP_LEARN && !session->config.depth)
		return;
	for (unsigned int slot = 0; slot < profctl_set_slots(tasks); slot++) {
		struct task_struct *task = get_task_in(tasks, slot);

		if (!task)
			continue;
		visit(sweep, task);
		put_task_struct(task);
		if (sweep->mode != SWEEP_ALL && profctl_defer_is_crowded(&session->defer))
			return;
		cond_resched();
	}
	sweep->is_done = true;
}

/* Only a kernel thread can borrow an address space. The caller's lock keeps the tables in place. */
static bool sweep_threads(struct profctl_session *session, enum sweep_mode mode)
{
	struct sweep sweep = { .session = session, .mode = mode };
	ktime_t start = ktime_get();

	lockdep_assert_held(&session->lock);

	if (!session->threads)
		return true;
	INIT_WORK_ONSTACK(&sweep.work, run_sweep);
	queue_work(profctl_workqueue, &sweep.work);
	flush_work(&sweep.work);
	destroy_work_on_stack(&sweep.work);
	/* The worker is outside the caller's quota, so anyone's loop gets only a third of its time. */
	if (!session->owner.perfmon)
		fsleep(2 * ktime_us_delta(ktime_get(), start));
	return sweep.is_done;
}

/* Before ON. The stack of a waker cannot wait for a table, and that of an open wait only in a crowd. */
void profctl_charge_prepare(struct profctl_session *session)
{
	sweep_threads(session, SWEEP_LEARN);
}

/* Returns false if it has stopped early, since too many stacks wait for unwind tables. */
bool profctl_charge_open_waits(struct profctl_session *session, bool may_stop)
{
	return sweep_threads(session, may_stop ? SWEEP_SOME : SWEEP_ALL);
}
