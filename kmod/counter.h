/* SPDX-License-Identifier: GPL-2.0-only */
/* A perf counter on each CPU: what the sources of software and hardware events have in common. */
#ifndef PROFCTL_COUNTER_H
#define PROFCTL_COUNTER_H

#include <linux/irq_work.h>
#include <linux/perf_event.h>

#include "gauge.h"
#include "session.h"

/**
 * struct profctl_cpu_counter - changed by its own CPU, unless the session is off
 * @session: the session
 * @event: NULL while the CPU has none. It changes under counters->lock, and is released only after
 *	a grace period, so its own CPU may use it with interrupts off.
 * @passed_over: overflows since the last that was sampled; CLEAR zeroes it from any CPU
 * @random: its high half is where, in two strides, the next sample falls
 * @gauge: of a hardware event, as is the rest
 * @follow_up: takes the tick that an overflow has left to it
 * @owed: that tick's weight, until it is over; else 0
 * @task: whose tick that is. It is only compared.
 * @was_in_user: the overflow came in user code
 */
struct profctl_cpu_counter {
	struct profctl_session *session;
	struct perf_event *event;
	u64 passed_over;
	u64 random;
	struct profctl_gauge gauge;
	struct irq_work follow_up;
	u64 owed;
	const struct task_struct *task;
	bool was_in_user;
};

/*
 * A counter stays dead once its CPU has been offline, and perf cannot be called from a hotplug
 * callback. So @renew replaces the counters of the CPUs in @stale. @lock nests inside the hotplug
 * lock; counters are made and released outside both.
 */
struct profctl_counters {
	struct profctl_session *session;
	struct profctl_cpu_counter __percpu *cpus;
	perf_overflow_handler_t overflowed;
	struct work_struct renew;
	struct mutex lock; /* see above */
	struct cpumask stale;
};

static inline struct profctl_cpu_counter *profctl_counter_on(const struct profctl_session *session,
							     unsigned int cpu)
{
	const struct profctl_counters *counters = session->source_data;

	return per_cpu_ptr(counters->cpus, cpu);
}

/* The context of @overflowed is its CPU's struct profctl_cpu_counter. */
int profctl_counters_init(struct profctl_session *session, perf_overflow_handler_t overflowed);
int profctl_counters_open(struct profctl_session *session);
void profctl_counters_destroy(struct profctl_session *session);
void profctl_counters_turn(struct profctl_session *session, bool on);
void profctl_counters_clear(struct profctl_session *session);
void profctl_counters_cpu_up(struct profctl_session *session);

u64 profctl_counter_thin(struct profctl_cpu_counter *counter, u64 periods, u64 now);

#endif
