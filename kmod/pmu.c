// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ticks of hardware events.
 *
 * perf times its interrupts, and lowers perf_event_max_sample_rate for the whole machine, and for
 * good, once their running average is above 2.5 us. A walk can take longer than that. So an overflow
 * only raises an irq_work, which comes as soon as perf's interrupt has returned and takes the tick.
 *
 * That would be too late for an NMI in code that has interrupts off. Its tick is taken on the spot,
 * with as much detail as the average can afford.
 */

#include <linux/sched/task_stack.h>

#include "arch.h"
#include "counter.h"
#include "tick.h"

/* perf averages over so many interrupts of a CPU. */
#define AVERAGED_OVERFLOWS 128

/* The parts of perf's decaying sum that are due to ticks in NMI, over all sessions. */
struct nmi_costs {
	u64 whole_ns;
	u64 brief_ns;
};

/* A tenth and a fifth of perf's limit. */
#define WHOLE_ALLOWANCE_NS (250 * AVERAGED_OVERFLOWS)
#define BRIEF_ALLOWANCE_NS (500 * AVERAGED_OVERFLOWS)

static DEFINE_PER_CPU(struct nmi_costs, nmi_costs);

/* One interrupt may bring an overflow for each of the sessions that are on. */
static atomic_t nr_counting;

static void book(u64 start, u64 end)
{
	profctl_cost_book(PROFCTL_ACCOUNT_EVENTS, end, end - start);
}

/*
 * A softirq can come between, but the thread's own registers are then still those of the overflow.
 * A CPU that goes offline runs what is left in a thread.
 */
static struct pt_regs *regs_of_overflow(const struct profctl_cpu_counter *counter)
{
	if (current != counter->task || !in_hardirq())
		return NULL;
	return counter->was_in_user ? task_pt_regs(current) : profctl_arch_interrupted_regs();
}

static void follow_up(struct irq_work *work)
{
	struct profctl_cpu_counter *counter = container_of(work, struct profctl_cpu_counter,
							   follow_up);
	u64 start = ktime_get_mono_fast_ns();
	struct pt_regs *regs = regs_of_overflow(counter);

	if (regs)
		profctl_tick(counter->session, regs, counter->owed);
	else
		profctl_tick_miss(counter->session, counter->owed);
	book(start, ktime_get_mono_fast_ns());
	/* From here on, an NMI may use the session's room on this CPU. */
	barrier();
	WRITE_ONCE(counter->owed, 0);
	profctl_gauge_read(counter, profctl_scope_includes(counter->session, current));
}

static void decay_nmi_costs(void)
{
	u32 divisor = AVERAGED_OVERFLOWS * max(atomic_read(&nr_counting), 1);
	struct nmi_costs *costs = this_cpu_ptr(&nmi_costs);

	costs->whole_ns -= div_u64(costs->whole_ns, divisor);
	costs->brief_ns -= div_u64(costs->brief_ns, divisor);
}

static void tick_in_nmi(struct profctl_session *session, struct pt_regs *regs, u64 weight,
			u64 start)
{
	struct nmi_costs *costs = this_cpu_ptr(&nmi_costs);
	u64 *spent, end;

	/* A single walk of a greater depth could take all that perf allows. */
	if (costs->whole_ns < WHOLE_ALLOWANCE_NS &&
	    session->config.depth <= PROFCTL_DEFAULT_DEPTH) {
		spent = &costs->whole_ns;
		profctl_tick(session, regs, weight);
	} else if (costs->brief_ns < BRIEF_ALLOWANCE_NS) {
		spent = &costs->brief_ns;
		profctl_tick_briefly(session, regs, weight);
	} else {
		profctl_tick_miss(session, weight);
		return;
	}
	end = ktime_get_mono_fast_ns();
	book(start, end);
	*spent += min_t(u64, end - start, PROFCTL_MAX_COST_NS);
}

/* In an NMI or a hard interrupt. */
static void pmu_overflowed(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
	struct profctl_cpu_counter *counter = event->overflow_handler_context;
	bool in_scope = !READ_ONCE(counter->owed) &&
			profctl_scope_covers(counter->session, current);
	u64 now = ktime_get_mono_fast_ns();
	u64 weight = profctl_gauge_overflow(counter, event, now, in_scope);

	decay_nmi_costs();
	if (!weight)
		return;
	weight = profctl_counter_thin(counter, weight, now);
	if (!weight)
		return;
	if (in_nmi() && !profctl_arch_irqs_were_on(regs)) {
		tick_in_nmi(counter->session, regs, weight, now);
		return;
	}
	/* The events of the tick itself are not the program's. */
	counter->gauge.in_scope = false;
	counter->owed = weight;
	counter->task = current;
	counter->was_in_user = user_mode(regs);
	irq_work_queue(&counter->follow_up);
}

/* The counter is read only where the CPU enters or leaves the scope. */
static void follow(struct profctl_session *session, struct task_struct *task)
{
	struct profctl_cpu_counter *counter = profctl_counter_on(session, smp_processor_id());
	bool in_scope = profctl_scope_includes(session, task);

	if (in_scope != READ_ONCE(counter->gauge.in_scope))
		profctl_gauge_read(counter, in_scope);
}

static void pmu_on_switch(void *session, bool preempt, struct task_struct *prev,
			  struct task_struct *next, unsigned int prev_state)
{
	follow(session, next);
}

static void pmu_on_join(struct profctl_session *session)
{
	unsigned long flags;

	local_irq_save(flags);
	follow(session, current);
	local_irq_restore(flags);
}

static void settle(struct profctl_session *session, bool is_last)
{
	struct profctl_counters *counters = session->source_data;
	unsigned int cpu;

	lockdep_assert_held(&session->lock);

	mutex_lock(&counters->lock);
	for_each_possible_cpu(cpu)
		profctl_gauge_settle(profctl_counter_on(session, cpu), cpu, is_last);
	mutex_unlock(&counters->lock);
}

static void pmu_settle(struct profctl_session *session)
{
	settle(session, false);
}

static void wait_for_follow_ups(struct profctl_session *session)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&profctl_counter_on(session, cpu)->follow_up);
}

/* Settling also tells each gauge the time, and whether its CPU is in scope. */
static void pmu_turn(struct profctl_session *session, bool on)
{
	if (on) {
		atomic_inc(&nr_counting);
		settle(session, false);
		profctl_counters_turn(session, true);
	} else {
		profctl_counters_turn(session, false);
		wait_for_follow_ups(session);
		settle(session, true);
		atomic_dec(&nr_counting);
	}
}

static void pmu_clear(struct profctl_session *session)
{
	settle(session, true);
	profctl_counters_clear(session);
}

static int pmu_init(struct profctl_session *session)
{
	int err = profctl_counters_init(session, pmu_overflowed);
	unsigned int cpu;

	if (err)
		return err;
	/* On PREEMPT_RT any other kind would run in a thread. */
	for_each_possible_cpu(cpu)
		profctl_counter_on(session, cpu)->follow_up = IRQ_WORK_INIT_HARD(follow_up);
	return 0;
}

const struct profctl_source profctl_pmu_source = {
	.init = pmu_init,
	.open = profctl_counters_open,
	.destroy = profctl_counters_destroy,
	.turn = pmu_turn,
	.clear = pmu_clear,
	.settle = pmu_settle,
	.cpu_up = profctl_counters_cpu_up,
	.on_join = pmu_on_join,
	.on_switch = pmu_on_switch,
	.account = PROFCTL_ACCOUNT_EVENTS,
	.follows_cgroups = true,
	.in_hardirq = true,
};
