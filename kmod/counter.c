// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ticks after a number of events, from a perf counter on each CPU.
 *
 * The counters see every task, and the tick drops those out of scope. Per-task counters would
 * never get to a period in a short process.
 *
 * Nothing bounds how fast software events come. Once a CPU is booked ahead, only one overflow in a
 * stride is sampled, and weighs those since the last. They are picked by a random count and not by the
 * clock, which would favour the overflows that follow a pause.
 */

#include <linux/perf_event.h>
#include <linux/random.h>

#include "session.h"
#include "tick.h"

/* The stride is 1 while the CPU is booked less far ahead than this, and then doubles every step. */
#define BURST_NS (15 * NSEC_PER_MSEC)
#define STEP_SHIFT 20

/* This many of the cheapest events outlast the longest tick; more would only leave longer gaps. */
#define MAX_STRIDE_SHIFT 11

/* While a storm goes on, its stride does not fall this far between two samples. */
#define MAX_STRIDES 16

/* Touched only by its own CPU's overflows, and by CLEAR and OFF. */
struct cpu_thinning {
	u64 passed_over;
	u64 random; /* its high half is where, in two strides, the next sample falls */
};

/*
 * A counter stays dead once its CPU has been offline, and perf cannot be called from a hotplug
 * callback. So @renew replaces the counters of the CPUs in @stale. @lock guards @events and nests
 * inside the hotplug lock; counters are made and released outside both.
 */
struct counters {
	struct profctl_session *session;
	struct cpu_thinning __percpu *thinning;
	struct work_struct renew;
	struct mutex lock;
	struct cpumask stale;
	struct perf_event *events[];
};

static const u64 perf_configs[] = {
	[PROFCTL_EVENT_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
	[PROFCTL_EVENT_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
	[PROFCTL_EVENT_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
	[PROFCTL_EVENT_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES,
	[PROFCTL_EVENT_PAGE_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
	[PROFCTL_EVENT_CONTEXT_SWITCHES] = PERF_COUNT_SW_CONTEXT_SWITCHES,
};

static size_t counters_size(void)
{
	return sizeof(struct counters) + nr_cpu_ids * sizeof(struct perf_event *);
}

static u32 stride_at(u64 now)
{
	u64 ahead = profctl_cost_booked_ahead(PROFCTL_ACCOUNT_EVENTS, now);

	if (ahead < BURST_NS)
		return 1;
	return 1U << min_t(u64, 1 + ((ahead - BURST_NS) >> STEP_SHIFT), MAX_STRIDE_SHIFT);
}

static void sample_or_pass_over(struct profctl_session *session, struct pt_regs *regs)
{
	struct counters *counters = session->source_data;
	struct cpu_thinning *thinning = this_cpu_ptr(counters->thinning);
	u64 start = ktime_get_mono_fast_ns(), weight, end;
	u32 stride = stride_at(start);

	if (thinning->passed_over <
	    reciprocal_scale(upper_32_bits(thinning->random), 2 * stride - 1)) {
		thinning->passed_over++;
		return;
	}
	profctl_next_random(&thinning->random);
	weight = thinning->passed_over + 1;
	thinning->passed_over = 0;
	/* They are the tail of a storm that is over, and this overflow is no sample of it. */
	if (weight > (u64)stride * MAX_STRIDES) {
		profctl_tick_miss(session, weight - 1);
		weight = 1;
	}
	profctl_tick(session, regs, weight);
	end = ktime_get_mono_fast_ns();
	profctl_cost_book(PROFCTL_ACCOUNT_EVENTS, end, end - start);
}

/* In NMI, under the runqueue lock, or in a page fault with interrupts on. */
static void counter_overflowed(struct perf_event *event, struct perf_sample_data *data,
			       struct pt_regs *regs)
{
	struct profctl_session *session = event->overflow_handler_context;
	unsigned long flags;

	local_irq_save(flags);
	if (profctl_scope_covers(session, current))
		sample_or_pass_over(session, regs);
	local_irq_restore(flags);
}

static int replace_counter(struct counters *counters, unsigned int cpu)
{
	struct profctl_session *session = counters->session;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = profctl_config_is_hardware(&session->config) ? PERF_TYPE_HARDWARE :
								       PERF_TYPE_SOFTWARE,
		.config = perf_configs[session->config.event],
		.sample_period = session->config.period,
		.pinned = true,
		.disabled = true,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, counter_overflowed, session);
	if (IS_ERR(event))
		return PTR_ERR(event);

	mutex_lock(&counters->lock);
	swap(event, counters->events[cpu]);
	if (event)
		perf_event_disable(event);
	if (READ_ONCE(session->on))
		perf_event_enable(counters->events[cpu]);
	mutex_unlock(&counters->lock);

	if (event)
		perf_event_release_kernel(event);
	return 0;
}

/* A CPU that has gone again gives ENODEV, and is marked again when it returns. */
static void renew_counters(struct work_struct *work)
{
	struct counters *counters = container_of(work, struct counters, renew);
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

static void counter_cpu_up(struct profctl_session *session)
{
	struct counters *counters = session->source_data;

	cpumask_set_cpu(smp_processor_id(), &counters->stale);
	queue_work(profctl_workqueue, &counters->renew);
}

static void counter_turn(struct profctl_session *session, bool on)
{
	struct counters *counters = session->source_data;
	unsigned int cpu;

	mutex_lock(&counters->lock);
	for_each_possible_cpu(cpu) {
		if (!counters->events[cpu])
			continue;
		if (on)
			perf_event_enable(counters->events[cpu]);
		else
			perf_event_disable(counters->events[cpu]);
	}
	mutex_unlock(&counters->lock);
	if (on)
		return;

	/* A page fault's handler runs with interrupts on, so disabling did not wait for it. */
	synchronize_rcu();
	for_each_possible_cpu(cpu) {
		struct cpu_thinning *thinning = per_cpu_ptr(counters->thinning, cpu);

		profctl_tick_miss(session, thinning->passed_over);
		thinning->passed_over = 0;
	}
}

/* An overflow at this very moment may keep its CPU's count, which is at most two strides. */
static void counter_clear(struct profctl_session *session)
{
	struct counters *counters = session->source_data;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		WRITE_ONCE(per_cpu_ptr(counters->thinning, cpu)->passed_over, 0);
}

static int counter_init(struct profctl_session *session)
{
	struct counters *counters = profctl_budget_alloc(&session->budget, counters_size());
	unsigned int cpu;

	if (IS_ERR(counters))
		return PTR_ERR(counters);
	counters->session = session;
	INIT_WORK(&counters->renew, renew_counters);
	mutex_init(&counters->lock);
	session->source_data = counters;

	counters->thinning = profctl_budget_alloc_percpu(&session->budget,
							 sizeof(*counters->thinning));
	if (profctl_percpu_error(counters->thinning))
		return profctl_percpu_error(counters->thinning);
	for_each_possible_cpu(cpu)
		per_cpu_ptr(counters->thinning, cpu)->random = get_random_u64();
	return 0;
}

static int counter_open(struct profctl_session *session)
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

static void counter_destroy(struct profctl_session *session)
{
	struct counters *counters = session->source_data;
	unsigned int cpu;

	if (!counters)
		return;
	cancel_work_sync(&counters->renew);
	for_each_possible_cpu(cpu) {
		if (counters->events[cpu])
			perf_event_release_kernel(counters->events[cpu]);
	}
	mutex_destroy(&counters->lock);
	profctl_budget_free_percpu(&session->budget, counters->thinning,
				   sizeof(*counters->thinning));
	profctl_budget_free(&session->budget, counters, counters_size());
}

const struct profctl_source profctl_counter_source = {
	.init = counter_init,
	.open = counter_open,
	.destroy = counter_destroy,
	.turn = counter_turn,
	.clear = counter_clear,
	.cpu_up = counter_cpu_up,
	.account = PROFCTL_ACCOUNT_EVENTS,
};
