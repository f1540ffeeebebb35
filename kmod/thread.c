// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows threads through the scheduler: running, runnable and blocked.
 *
 * A stack does not change while its thread is off the CPU, so a switch only adds up time. Each
 * thread's time in either kind of wait has a sampling point in every period, and a wait is owed the
 * points that it has passed. So short waits are sampled in proportion, and each thread's total is
 * exact to a tick. charge.c gives those ticks their stack.
 */

#include <linux/random.h>
#include <linux/sched/signal.h>
#include <trace/events/sched.h>

#include "session.h"
#include "tick.h"

struct profctl_thread *profctl_thread_lock(struct profctl_threads *threads,
					   const struct task_struct *task)
{
	int slot = profctl_set_find(&threads->tasks, task);
	struct profctl_thread *thread;

	lockdep_assert_irqs_disabled();

	if (slot == PROFCTL_SET_NONE)
		return NULL;
	thread = &threads->threads[slot];
	raw_spin_lock(&thread->lock);
	/* sparse cannot follow a lock that is held only if the result is not NULL. */
	__release(&thread->lock);
	if (likely(profctl_set_key(&threads->tasks, slot) == task))
		return thread;
	profctl_thread_unlock(thread);
	return NULL;
}

static bool is_dead(const struct task_struct *task)
{
	return READ_ONCE(task->__state) == TASK_DEAD;
}

static noinline struct profctl_thread *add_and_lock(struct profctl_session *session,
						    struct task_struct *task)
{
	struct profctl_threads *threads = session->threads;
	bool is_full = false;

	raw_spin_lock(&threads->adding);
	if (!is_dead(task) && profctl_set_find(&threads->tasks, task) == PROFCTL_SET_NONE)
		is_full = profctl_set_add(&threads->tasks, task) == PROFCTL_SET_NONE;
	raw_spin_unlock(&threads->adding);
	if (is_full && task != current && READ_ONCE(session->on))
		profctl_ledger_add(profctl_tally_active(&session->tally), lost_waits, 1);
	return profctl_thread_lock(threads, task);
}

static struct profctl_thread *lock_if_in_scope(struct profctl_session *session,
					       struct task_struct *task)
{
	struct profctl_thread *thread = profctl_thread_lock(session->threads, task);

	if (thread || is_idle_task(task) || !profctl_scope_includes(session, task))
		return thread;
	return add_and_lock(session, task);
}

/* A task that has never run has been waiting for a CPU since it was made. */
static noinline void begin(struct profctl_session *session, struct profctl_thread *thread,
			   const struct task_struct *task, u64 now)
{
	bool is_new = !task->nvcsw && !task->nivcsw && !profctl_task_is_on_cpu(task);
	u64 *random = &this_cpu_ptr(session->threads->cpus)->random;

	thread->state = PROFCTL_THREAD_RUNNABLE;
	thread->flags = 0;
	thread->waker = 0;
	thread->since = is_new ? task->start_time : now;
	thread->credit_ns = 0;
	thread->runnable = (struct profctl_thread_wait){
		profctl_policy_new_grid(session->config.period, random)
	};
	thread->blocked = (struct profctl_thread_wait){
		profctl_policy_new_grid(session->config.period, random)
	};
}

static void add_time(struct profctl_session *session, struct profctl_thread *thread, u64 ns)
{
	struct profctl_thread_wait *wait = &thread->blocked;

	if (session->config.event == PROFCTL_EVENT_WALL_TIME)
		profctl_ledger_add(profctl_tally_active(&session->tally), thread_ns, ns);
	else if (thread->state != PROFCTL_THREAD_BLOCKED)
		return;

	if (thread->state == PROFCTL_THREAD_RUNNING) {
		thread->credit_ns += ns;
		return;
	}
	if (thread->state == PROFCTL_THREAD_RUNNABLE)
		wait = &thread->runnable;
	wait->owed += profctl_policy_pass(&wait->grid, ns, session->config.period,
					  &this_cpu_ptr(session->threads->cpus)->random);
}

/* Adds up the locked thread's time until @now. From then on it is in @state. */
void profctl_thread_enter(struct profctl_session *session, struct profctl_thread *thread,
			  const struct task_struct *task, enum profctl_thread_state state, u64 now)
{
	/* Pairs with the store in profctl_threads_turn(). */
	u64 end = min(now, smp_load_acquire(&session->threads->until));
	u64 from = READ_ONCE(session->threads->from);

	if (unlikely(!thread->state))
		begin(session, thread, task, now);
	if (unlikely(thread->since < from)) {
		thread->since = from;
		thread->credit_ns = 0;
		thread->runnable.owed = 0;
		thread->blocked.owed = 0;
	}
	if (end > thread->since && cpumask_test_cpu(task_cpu(task), session->config.cpus))
		add_time(session, thread, end - thread->since);
	thread->since = max(thread->since, now);
	WRITE_ONCE(thread->state, state);
}

/* With interrupts off. */
void profctl_thread_forget(struct profctl_session *session, const struct task_struct *task)
{
	struct profctl_thread *thread = profctl_thread_lock(session->threads, task);

	if (!thread)
		return;
	WRITE_ONCE(thread->state, 0);
	profctl_set_remove(&session->threads->tasks, task);
	profctl_thread_unlock(thread);
}

static void enter_wait(struct profctl_session *session, struct profctl_thread *thread,
		       const struct task_struct *task, bool is_preempted, u64 now)
{
	unsigned int state = is_preempted ? TASK_RUNNING : READ_ONCE(task->__state);

	profctl_thread_enter(session, thread, task,
			     state == TASK_RUNNING ? PROFCTL_THREAD_RUNNABLE :
						     PROFCTL_THREAD_BLOCKED,
			     now);
	thread->flags = (task->in_iowait ? PROFCTL_WAIT_IO : 0) |
			(state & (__TASK_STOPPED | __TASK_TRACED) ? PROFCTL_WAIT_STOPPED : 0);
	thread->waker = 0;
}

/* Returns the time if it had to read that, or 0. */
static u64 leave_cpu(struct profctl_session *session, struct task_struct *task, bool is_preempted)
{
	struct profctl_thread *thread = lock_if_in_scope(session, task);
	bool is_blocked;
	u64 now;

	if (!thread)
		return 0;
	/* Its interrupt has not come, and now the stack that waited is gone. */
	if (unlikely(profctl_thread_is_owed(thread)))
		profctl_charge_misses(session, thread);
	now = ktime_get_ns();
	enter_wait(session, thread, task, is_preempted, now);
	is_blocked = thread->state == PROFCTL_THREAD_BLOCKED;
	profctl_thread_unlock(thread);
	if (is_blocked)
		profctl_waker_prepare(session, now);
	return now;
}

static noinline void leave_for_good(struct profctl_session *session, struct task_struct *task)
{
	/* Whoever adds it has either done so by now, or will see that it is dead. */
	raw_spin_lock(&session->threads->adding);
	raw_spin_unlock(&session->threads->adding);
	profctl_thread_forget(session, task);
}

void profctl_threads_switch(void *data, bool preempt, struct task_struct *prev,
			    struct task_struct *next, unsigned int prev_state)
{
	struct profctl_session *session = data;
	u64 now = leave_cpu(session, prev, preempt || is_dead(prev));
	struct profctl_thread *thread;

	if (unlikely(is_dead(prev)))
		leave_for_good(session, prev);
	thread = lock_if_in_scope(session, next);
	if (!thread)
		return;
	profctl_thread_enter(session, thread, next, PROFCTL_THREAD_RUNNING, now ?: ktime_get_ns());
	if (profctl_thread_is_owed(thread))
		irq_work_queue(&this_cpu_ptr(session->threads->cpus)->charge);
	profctl_thread_unlock(thread);
}

/* Returns a ticket if the wait has earned ticks and @wants_ticket, or 0. */
static u32 end_wait(struct profctl_session *session, struct task_struct *task, bool wants_ticket)
{
	struct profctl_thread *thread;
	u32 ticket = 0;

	/* It has not left the CPU, and is the one task that is woken with interrupts on. */
	if (task == current)
		return 0;
	thread = profctl_thread_lock(session->threads, task);
	if (!thread)
		return 0;
	if (thread->state == PROFCTL_THREAD_BLOCKED) {
		/* A task may be woken while timekeeping is suspended. */
		profctl_thread_enter(session, thread, task, PROFCTL_THREAD_RUNNABLE,
				     ktime_get_mono_fast_ns());
		if (thread->blocked.owed && wants_ticket)
			ticket = profctl_waker_new_ticket(session->threads);
		thread->waker = ticket;
	}
	profctl_thread_unlock(thread);
	return ticket;
}

/* This runs in the waker, with the pi_lock of any other task held. */
static void probe_waking(void *data, struct task_struct *task)
{
	u32 ticket = end_wait(data, task, true);

	if (ticket)
		profctl_waker_note(data, ticket);
}

/* The waker may have come while the task was still on its way off the CPU. This is after that. */
static void probe_woken(void *data, struct task_struct *task)
{
	end_wait(data, task, false);
}

/* A timer's ticks stand for a thread's time only on average. This keeps them close to it. */
static u64 correct_weight(struct profctl_thread *thread, u64 weight, s64 period)
{
	if (abs(thread->credit_ns - (s64)weight * period) > PROFCTL_MAX_DRIFT * period)
		weight = div64_s64(max(thread->credit_ns + period / 2, 0LL), period);
	thread->credit_ns -= weight * period;
	return weight;
}

/* In place of profctl_tick(), for the timer of a session of wall time. */
void profctl_threads_tick(struct profctl_session *session, struct pt_regs *regs, u64 weight)
{
	struct profctl_thread *thread = weight ? lock_if_in_scope(session, current) : NULL;
	struct profctl_doing doing = { .task = current, .state = PROFCTL_THREAD_RUNNING };

	if (thread) {
		profctl_thread_enter(session, thread, current, PROFCTL_THREAD_RUNNING,
				     ktime_get_ns());
		weight = correct_weight(thread, weight, session->config.period);
		profctl_thread_unlock(thread);
	}
	if (weight && !profctl_tick_in_state(session, regs, weight, &doing))
		profctl_thread_forget(session, current);
}

static void gather_thread(struct profctl_session *session, struct task_struct *task)
{
	struct profctl_thread *thread;

	local_irq_disable();
	thread = lock_if_in_scope(session, task);
	if (thread && !thread->state && profctl_task_is_on_cpu(task))
		profctl_thread_enter(session, thread, task, PROFCTL_THREAD_RUNNING, ktime_get_ns());
	else if (thread && !thread->state)
		enter_wait(session, thread, task, profctl_task_is_queued(task), ktime_get_ns());
	if (thread)
		profctl_thread_unlock(thread);
	local_irq_enable();
}

/* Finds the threads that no probe has met, since they have not moved. */
void profctl_threads_gather(struct profctl_session *session)
{
	struct task_struct *leader, *task;

	rcu_read_lock();
	for_each_process(leader) {
		if (session->config.flags & PROFCTL_USER &&
		    !profctl_scope_includes(session, leader))
			continue;
		for_each_thread(leader, task)
			gather_thread(session, task);
	}
	rcu_read_unlock();
}

void profctl_threads_turn(struct profctl_session *session, bool on)
{
	struct profctl_threads *threads = session->threads;
	u64 now = ktime_get_ns();

	if (!threads)
		return;
	if (on)
		WRITE_ONCE(threads->from, now);
	/* Whoever sees the new end must not add the time while it was off. */
	smp_store_release(&threads->until, on ? U64_MAX : now);
}

void profctl_threads_clear(struct profctl_session *session)
{
	if (session->threads)
		WRITE_ONCE(session->threads->from, ktime_get_ns());
}

static size_t threads_size(const struct profctl_threads *threads)
{
	return profctl_set_slots(&threads->tasks) * sizeof(*threads->threads);
}

static int alloc_threads(struct profctl_session *session, struct profctl_threads *threads)
{
	size_t slots = profctl_session_share(session, PROFCTL_SHARE_THREADS) /
		       (sizeof(*threads->threads) + sizeof(void *));
	int err = profctl_set_init(&threads->tasks, &session->budget,
				   max_t(size_t, slots, 2) * sizeof(void *));

	if (err)
		return err;
	threads->threads = profctl_budget_alloc(&session->budget, threads_size(threads));
	if (IS_ERR(threads->threads))
		return PTR_ERR(threads->threads);
	for (unsigned int i = 0; i < profctl_set_slots(&threads->tasks); i++)
		raw_spin_lock_init(&threads->threads[i].lock);
	raw_spin_lock_init(&threads->adding);
	return 0;
}

static int alloc_cpus(struct profctl_session *session, struct profctl_threads *threads)
{
	struct profctl_threads_cpu __percpu *cpus = profctl_budget_alloc_percpu(&session->budget,
										sizeof(*cpus));
	unsigned int cpu;

	if (profctl_percpu_error(cpus))
		return profctl_percpu_error(cpus);
	for_each_possible_cpu(cpu) {
		struct profctl_threads_cpu *own = per_cpu_ptr(cpus, cpu);

		own->charge = IRQ_WORK_INIT_HARD(profctl_charge_current);
		own->session = session;
		own->random = get_random_u64();
	}
	threads->cpus = cpus;
	return 0;
}

int profctl_threads_init(struct profctl_session *session)
{
	struct profctl_threads *threads;
	int err;

	if (!profctl_policy_times_waits(session->config.event))
		return 0;
	threads = profctl_budget_alloc(&session->budget, sizeof(*threads));
	if (IS_ERR(threads))
		return PTR_ERR(threads);
	session->threads = threads;

	err = alloc_threads(session, threads);
	if (!err)
		err = alloc_cpus(session, threads);
	if (!err)
		err = profctl_wakers_init(session);
	if (!err)
		err = profctl_probes_add(session, sched_waking, probe_waking);
	return err ?: profctl_probes_add(session, sched_wakeup, probe_woken);
}

/* No probe or timer runs any more. */
void profctl_threads_stop(struct profctl_session *session)
{
	unsigned int cpu;

	if (!session->threads || !session->threads->cpus)
		return;
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(session->threads->cpus, cpu)->charge);
}

/* No deferred tick is left, which could ask for its waker. */
void profctl_threads_destroy(struct profctl_session *session)
{
	struct profctl_threads *threads = session->threads;
	struct profctl_budget *budget = &session->budget;

	if (!threads)
		return;
	profctl_wakers_destroy(session);
	profctl_budget_free_percpu(budget, threads->cpus, sizeof(struct profctl_threads_cpu));
	profctl_budget_free(budget, threads->threads, threads_size(threads));
	profctl_set_destroy(&threads->tasks, budget);
	profctl_budget_free(budget, threads, sizeof(*threads));
}

const struct profctl_source profctl_offcpu_source = {
	.on_switch = profctl_threads_switch,
	.account = PROFCTL_ACCOUNT_EVENTS,
	.times_all_switches = true,
	.in_hardirq = true,
};
