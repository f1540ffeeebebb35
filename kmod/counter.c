// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ticks after a number of events, from a perf counter on each CPU.
 *
 * The counters see every task, and what is out of scope is left out. Per-task counters would
 * never get to a period in a short process.
 *
 * Events can come faster than ticks can be afforded. Once a CPU is booked ahead, only one overflow in a
 * stride is sampled, and weighs those since the last. They are picked by a random count and not by the
 * clock, which would favour the overflows that follow a pause.
 */

#include <linux/random.h>

#include "counter.h"
#include "tick.h"

/* The stride is 1 while the CPU is booked less far ahead than this, and then doubles every step. */
#define BURST_NS (15 * NSEC_PER_MSEC)
#define STEP_SHIFT 20

/* This many of the cheapest events outlast the longest tick; more would only leave longer gaps. */
#define MAX_STRIDE_SHIFT 11

/* While a storm goes on, its stride does not fall this far between two samples. */
#define MAX_STRIDES 16

static u32 stride_at(u64 now)
{
	u64 ahead = profctl_cost_booked_ahead(PROFCTL_ACCOUNT_EVENTS, now);

	if (ahead < BURST_NS)
		return 1;
	return 1U << min_t(u64, 1 + ((ahead - BURST_NS) >> STEP_SHIFT), MAX_STRIDE_SHIFT);
}

/* For an overflow that stands for @periods. Returns the weight of its tick, or 0 for none. */
u64 profctl_counter_thin(struct profctl_cpu_counter *counter, u64 periods, u64 now)
{
	u64 passed_over = counter->passed_over;
	u32 stride = stride_at(now);

	if (passed_over < reciprocal_scale(upper_32_bits(counter->random), 2 * stride - 1)) {
		counter->passed_over += periods;
		return 0;
	}
	profctl_next_random(&counter->random);
	counter->passed_over = 0;
	if (passed_over < (u64)stride * MAX_STRIDES)
		return passed_over + periods;
	/* They are the tail of a storm that is over, and this overflow is no sample of it. */
	profctl_tick_miss(counter->session, passed_over);
	return periods;
}

/*
 * Any other PMU would call the handler in contexts that it is not written for. AMD's IBS passes for one
 * of the core's, but hands over registers whose address and mode are of an earlier moment.
 */
static bool is_of_core(const struct pmu *pmu)
{
	return pmu->task_ctx_nr == perf_hw_context && !(pmu->name && strstarts(pmu->name, "ibs_"));
}

static struct perf_event *create_event(struct profctl_counters *counters, unsigned int cpu)
{
	const struct profctl_config *config = &counters->session->config;
	struct profctl_cpu_counter *counter = per_cpu_ptr(counters->cpus, cpu);
	/* It is not pinned, so it takes turns with other users of a PMU that is too small for all. */
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.sample_period = config->period,
		.disabled = true,
	};
	struct perf_event *event;

	profctl_policy_name_event(&attr, config->event, &config->pmu_event);
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, counters->overflowed, counter);
	/* Apple's PMUs cannot count in KVM guests, and refuse an event that would. */
	if (event == ERR_PTR(-EOPNOTSUPP)) {
		attr.exclude_guest = true;
		event = perf_event_create_kernel_counter(&attr, cpu, NULL, counters->overflowed,
							 counter);
	}
	if (!IS_ERR(event) && profctl_policy_is_hardware(config->event) &&
	    !is_of_core(event->pmu)) {
		perf_event_release_kernel(event);
		return ERR_PTR(-EOPNOTSUPP);
	}
	return event;
}

static int replace_counter(struct profctl_counters *counters, unsigned int cpu)
{
	struct profctl_cpu_counter *counter = per_cpu_ptr(counters->cpus, cpu);
	struct perf_event *old, *event = create_event(counters, cpu);

	if (IS_ERR(event))
		return PTR_ERR(event);

	mutex_lock(&counters->lock);
	old = counter->event;
	if (old) {
		perf_event_disable(old);
		WRITE_ONCE(counter->event, NULL);
		synchronize_rcu();
	}
	profctl_gauge_init(&counter->gauge, &counters->session->config);
	/* Pairs with the load in profctl_gauge_read(). */
	smp_store_release(&counter->event, event);
	if (READ_ONCE(counters->session->on))
		perf_event_enable(event);
	mutex_unlock(&counters->lock);

	if (old)
		perf_event_release_kernel(old);
	return 0;
}

/* A CPU that has gone again gives ENODEV, and is marked again when it returns. */
static void renew_counters(struct work_struct *work)
{
	struct profctl_counters *counters = container_of(work, struct profctl_counters, renew);
	unsigned int cpu;
	int err;

	for_each_possible_cpu(cpu) {
		if (!cpumask_test_and_clear_cpu(cpu, &counters->stale))
			continue;
		err = replace_counter(counters, cpu);
		if (err && err != -ENODEV)
			pr_notice_ratelimited("profctl: CPU %u goes uncounted: %d\n", cpu, err);
	}
}

void profctl_counters_cpu_up(struct profctl_session *session)
{
	struct profctl_counters *counters = session->source_data;

	cpumask_set_cpu(smp_processor_id(), &counters->stale);
	queue_work(profctl_workqueue, &counters->renew);
}

void profctl_counters_turn(struct profctl_session *session, bool on)
{
	struct profctl_counters *counters = session->source_data;
	unsigned int cpu;

	mutex_lock(&counters->lock);
	for_each_possible_cpu(cpu) {
		struct perf_event *event = profctl_counter_on(session, cpu)->event;

		if (event && on)
			perf_event_enable(event);
		else if (event)
			perf_event_disable(event);
	}
	mutex_unlock(&counters->lock);
	if (on)
		return;

	/* A page fault's handler runs with interrupts on, so disabling did not wait for it. */
	synchronize_rcu();
	for_each_possible_cpu(cpu) {
		struct profctl_cpu_counter *counter = profctl_counter_on(session, cpu);

		profctl_tick_miss(session, counter->passed_over);
		counter->passed_over = 0;
	}
}

/* An overflow at this very moment may keep its CPU's count, which is at most two strides. */
void profctl_counters_clear(struct profctl_session *session)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		WRITE_ONCE(profctl_counter_on(session, cpu)->passed_over, 0);
}

int profctl_counters_init(struct profctl_session *session, perf_overflow_handler_t overflowed)
{
	struct profctl_counters *counters = profctl_budget_alloc(&session->budget,
								 sizeof(*counters));
	unsigned int cpu;
	int err;

	if (IS_ERR(counters))
		return PTR_ERR(counters);
	counters->cpus = profctl_budget_alloc_percpu(&session->budget, sizeof(*counters->cpus));
	err = profctl_percpu_error(counters->cpus);
	if (err) {
		profctl_budget_free(&session->budget, counters, sizeof(*counters));
		return err;
	}
	counters->session = session;
	counters->overflowed = overflowed;
	INIT_WORK(&counters->renew, renew_counters);
	mutex_init(&counters->lock);
	session->source_data = counters;

	for_each_possible_cpu(cpu) {
		profctl_counter_on(session, cpu)->session = session;
		profctl_counter_on(session, cpu)->random = get_random_u64();
	}
	return 0;
}

int profctl_counters_open(struct profctl_session *session)
{
	unsigned int cpu;
	int err;

	for_each_cpu_and(cpu, session->config.cpus, cpu_online_mask) {
		err = replace_counter(session->source_data, cpu);
		if (err && err != -ENODEV)
			return err == -ENOMEM ? err : -EOPNOTSUPP;
	}
	return 0;
}

void profctl_counters_destroy(struct profctl_session *session)
{
	struct profctl_counters *counters = session->source_data;
	unsigned int cpu;

	if (!counters)
		return;
	cancel_work_sync(&counters->renew);
	for_each_possible_cpu(cpu) {
		if (profctl_counter_on(session, cpu)->event)
			perf_event_release_kernel(profctl_counter_on(session, cpu)->event);
	}
	mutex_destroy(&counters->lock);
	profctl_budget_free_percpu(&session->budget, counters->cpus, sizeof(*counters->cpus));
	profctl_budget_free(&session->budget, counters, sizeof(*counters));
}

static void sample_software_event(struct profctl_cpu_counter *counter, struct pt_regs *regs)
{
	u64 start = ktime_get_mono_fast_ns(), end;
	u64 weight = profctl_counter_thin(counter, 1, start);

	if (!weight)
		return;
	profctl_tick(counter->session, regs, weight);
	end = ktime_get_mono_fast_ns();
	profctl_cost_book(PROFCTL_ACCOUNT_EVENTS, end, end - start);
}

/* Under the runqueue lock, or in a page fault with interrupts on. */
static void software_overflowed(struct perf_event *event, struct perf_sample_data *data,
				struct pt_regs *regs)
{
	struct profctl_cpu_counter *counter = event->overflow_handler_context;
	unsigned long flags;

	local_irq_save(flags);
	if (profctl_scope_covers(counter->session, current))
		sample_software_event(counter, regs);
	local_irq_restore(flags);
}

static int software_init(struct profctl_session *session)
{
	return profctl_counters_init(session, software_overflowed);
}

const struct profctl_source profctl_software_source = {
	.init = software_init,
	.open = profctl_counters_open,
	.destroy = profctl_counters_destroy,
	.turn = profctl_counters_turn,
	.clear = profctl_counters_clear,
	.cpu_up = profctl_counters_cpu_up,
	.account = PROFCTL_ACCOUNT_EVENTS,
};
