// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ticks of blocked time.
 *
 * A task's stack does not change while it is blocked, so nothing but the time is kept when it
 * leaves the CPU. When it comes back, an interrupt is raised that arrives as soon as the scheduler
 * lets go of its lock: an ordinary tick, which weighs as many periods as the wait lasted. What is
 * left of a period is carried to the CPU's next wait, so short waits are sampled in proportion.
 */

#include <linux/random.h>

#include "arch.h"
#include "session.h"
#include "tick.h"

/* Touched only by its own CPU, with interrupts off. */
struct cpu_waker {
	struct irq_work work;
	struct profctl_session *session;
	u64 weight; /* owed to current */
	u64 carry_ns;
};

/*
 * The slot of a task in @blocked indexes @since, which is 0 for a free slot. The scheduler orders
 * all changes to both.
 */
struct waits {
	struct profctl_set blocked;
	u64 *since;
	u64 on_since;
	struct cpu_waker __percpu *wakers;
};

/*
 * The rate does not bound how many waits end. So each tick books three times its own duration, over
 * all sessions, and a CPU that is booked this far ahead counts misses instead.
 */
#define MAX_BOOKED_NS (30 * NSEC_PER_MSEC)
static DEFINE_PER_CPU(u64, booked_until);

static void charge_wait(struct irq_work *work)
{
	struct cpu_waker *waker = container_of(work, struct cpu_waker, work);
	u64 weight = waker->weight, start, booked;

	waker->weight = 0;
	if (!weight || !READ_ONCE(waker->session->on))
		return;

	start = ktime_get_ns();
	booked = max(start, __this_cpu_read(booked_until));
	if (booked - start > MAX_BOOKED_NS) {
		profctl_tick(waker->session, NULL, weight);
		return;
	}
	profctl_tick(waker->session, profctl_arch_interrupted_regs(), weight);
	/* One tick that a hypervisor held up is no reason to miss the next. */
	__this_cpu_write(booked_until,
			 booked + min_t(u64, 3 * (ktime_get_ns() - start), MAX_BOOKED_NS / 8));
}

/* Waits are timed while the session is off too, since they may end while it is on. */
static void begin_wait(struct profctl_session *session, struct task_struct *task)
{
	struct waits *waits = session->source_data;
	int slot;

	if (is_idle_task(task) || !profctl_scope_covers_current(session))
		return;
	slot = profctl_set_add(&waits->blocked, task);
	if (slot != PROFCTL_SET_NONE)
		WRITE_ONCE(waits->since[slot], ktime_get_ns());
	else if (READ_ONCE(session->on))
		profctl_ledger_add(profctl_tally_active(&session->tally), lost_waits, 1);
}

static void end_wait(struct profctl_session *session, struct cpu_waker *waker,
		     struct task_struct *task)
{
	struct waits *waits = session->source_data;
	int slot = profctl_set_find(&waits->blocked, task);
	u64 on_since = READ_ONCE(waits->on_since), since;

	if (slot == PROFCTL_SET_NONE)
		return;
	since = max(waits->since[slot], on_since);
	WRITE_ONCE(waits->since[slot], 0);
	profctl_set_remove(&waits->blocked, task);
	if (!on_since || !cpumask_test_cpu(smp_processor_id(), session->config.cpus))
		return;

	waker->carry_ns += max_t(s64, ktime_get_ns() - since, 0);
	waker->weight = div64_u64_rem(waker->carry_ns, session->config.period, &waker->carry_ns);
	if (waker->weight)
		irq_work_queue(&waker->work);
}

static void offcpu_on_switch(void *data, bool preempt, struct task_struct *prev,
			     struct task_struct *next, unsigned int prev_state)
{
	struct profctl_session *session = data;
	struct waits *waits = session->source_data;
	struct cpu_waker *waker = this_cpu_ptr(waits->wakers);

	/* @prev leaves again before its interrupt came; the stack that waited is gone. */
	if (unlikely(waker->weight)) {
		if (READ_ONCE(session->on))
			profctl_tick(session, NULL, waker->weight);
		waker->weight = 0;
	}
	/* Every task that is added runs again, and so is removed, before it is freed. */
	if (!preempt && prev_state != TASK_RUNNING && !(prev_state & TASK_DEAD))
		begin_wait(session, prev);
	end_wait(session, waker, next);
}

/* The stack of a task that is still blocked is out of reach, but its time must not vanish. */
static void miss_open_waits(struct profctl_session *session, u64 on_since, u64 off_at)
{
	struct waits *waits = session->source_data;
	struct profctl_table *table;
	u64 total_ns = 0, ticks;

	for (unsigned int slot = 0; slot < profctl_set_slots(&waits->blocked); slot++) {
		u64 since = READ_ONCE(waits->since[slot]);

		if (since && since < off_at)
			total_ns += off_at - max(since, on_since);
	}
	ticks = div64_u64(total_ns, session->config.period);

	preempt_disable();
	table = profctl_tally_active(&session->tally);
	profctl_ledger_add(table, taken, ticks);
	profctl_ledger_add(table, miss, ticks);
	preempt_enable();
}

static void offcpu_turn(struct profctl_session *session, bool on)
{
	struct waits *waits = session->source_data;
	u64 now = ktime_get_ns(), on_since = waits->on_since;

	WRITE_ONCE(waits->on_since, on ? now : 0);
	/* Ticks run with interrupts off, so this waits out those that still saw the session on. */
	kick_all_cpus_sync();
	if (!on)
		miss_open_waits(session, on_since, now);
}

static void offcpu_clear(struct profctl_session *session)
{
	struct waits *waits = session->source_data;

	if (session->on)
		WRITE_ONCE(waits->on_since, ktime_get_ns());
}

static size_t since_size(const struct waits *waits)
{
	return profctl_set_slots(&waits->blocked) * sizeof(*waits->since);
}

static int offcpu_init(struct profctl_session *session)
{
	struct profctl_budget *budget = &session->budget;
	struct cpu_waker __percpu *wakers;
	struct waits *waits;
	unsigned int cpu;
	int err;

	waits = profctl_budget_alloc(budget, sizeof(*waits));
	if (IS_ERR(waits))
		return PTR_ERR(waits);
	session->source_data = waits;

	err = profctl_set_init(&waits->blocked, budget,
			       profctl_session_share(session, PROFCTL_SHARE_TASKS));
	if (err)
		return err;
	waits->since = profctl_budget_alloc(budget, since_size(waits));
	if (IS_ERR(waits->since))
		return PTR_ERR(waits->since);
	wakers = profctl_budget_alloc_percpu(budget, sizeof(*wakers));
	if (profctl_percpu_error(wakers))
		return profctl_percpu_error(wakers);

	for_each_possible_cpu(cpu) {
		struct cpu_waker *waker = per_cpu_ptr(wakers, cpu);

		waker->work = IRQ_WORK_INIT_HARD(charge_wait);
		waker->session = session;
		waker->carry_ns = reciprocal_scale(get_random_u32(), session->config.period);
	}
	waits->wakers = wakers;
	return 0;
}

static void offcpu_destroy(struct profctl_session *session)
{
	struct profctl_budget *budget = &session->budget;
	struct waits *waits = session->source_data;
	unsigned int cpu;

	if (!waits)
		return;
	if (waits->wakers) {
		for_each_possible_cpu(cpu)
			irq_work_sync(&per_cpu_ptr(waits->wakers, cpu)->work);
	}
	profctl_budget_free_percpu(budget, waits->wakers, sizeof(struct cpu_waker));
	profctl_budget_free(budget, waits->since, since_size(waits));
	profctl_set_destroy(&waits->blocked, budget);
	profctl_budget_free(budget, waits, sizeof(*waits));
}

const struct profctl_source profctl_offcpu_source = {
	.init = offcpu_init,
	.destroy = offcpu_destroy,
	.turn = offcpu_turn,
	.clear = offcpu_clear,
	.on_switch = offcpu_on_switch,
	.times_all_switches = true,
	.in_hardirq = true,
};
