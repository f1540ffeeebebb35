// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ticks after a number of events, from a perf counter on each CPU.
 *
 * The counters see every task, and the tick drops those out of scope. Per-task counters would
 * never get to a period in a short process.
 */

#include <linux/perf_event.h>

#include "session.h"
#include "tick.h"

/*
 * A counter stays dead once its CPU has been offline, and perf cannot be called from a hotplug
 * callback. So @renew replaces the counters of the CPUs in @stale. @lock guards @events and nests
 * inside the hotplug lock; counters are made and released outside both.
 */
struct counters {
	struct profctl_session *session;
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

/* In NMI, under the runqueue lock, or in a page fault with interrupts on. */
static void counter_overflowed(struct perf_event *event, struct perf_sample_data *data,
			       struct pt_regs *regs)
{
	unsigned long flags;

	local_irq_save(flags);
	profctl_tick(event->overflow_handler_context, regs, 1);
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
	/* A page fault's handler runs with interrupts on, so disabling did not wait for it. */
	if (!on)
		synchronize_rcu();
}

static int counter_init(struct profctl_session *session)
{
	struct counters *counters = profctl_budget_alloc(&session->budget, counters_size());

	if (IS_ERR(counters))
		return PTR_ERR(counters);
	counters->session = session;
	INIT_WORK(&counters->renew, renew_counters);
	mutex_init(&counters->lock);
	session->source_data = counters;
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
	profctl_budget_free(&session->budget, counters, counters_size());
}

const struct profctl_source profctl_counter_source = {
	.init = counter_init,
	.open = counter_open,
	.destroy = counter_destroy,
	.turn = counter_turn,
	.cpu_up = counter_cpu_up,
};
