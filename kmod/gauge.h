/* SPDX-License-Identifier: GPL-2.0-only */
/* What a hardware counter has counted in scope, and what it would have while it stood still. */
#ifndef PROFCTL_GAUGE_H
#define PROFCTL_GAUGE_H

#include <linux/types.h>

struct perf_event;
struct profctl_config;
struct profctl_cpu_counter;

/**
 * struct profctl_gauge - one CPU's, and changed only there, with interrupts off
 * @untaken: events in scope that no tick stands for yet; below 0 if the last was rounded up
 * @count: the counter's value at the last reading
 * @read_at: the time of that
 * @pace_events: how many it has counted in scope lately, while it was not throttled
 * @pace_ns: and in how long
 * @unscaled: events in scope, counted or estimated, since the two times below were taken
 * @enabled_ns: for how long perf had been asked to count
 * @running_ns: for how much of that it had a counter to do so with
 * @unsampled: estimated events that do not make a whole period yet
 * @in_scope: since the last reading, the CPU has run tasks that are
 * @was_throttled: at the last reading
 * @is_busy: a reading is under way, which an NMI must leave alone
 */
struct profctl_gauge {
	s64 untaken;
	u64 count;
	u64 read_at;
	u64 pace_events;
	u64 pace_ns;
	u64 unscaled;
	u64 enabled_ns;
	u64 running_ns;
	u64 unsampled;
	bool in_scope;
	bool was_throttled;
	bool is_busy;
};

/* For a new counter, before its CPU can see that. */
void profctl_gauge_init(struct profctl_gauge *gauge, const struct profctl_config *config);

/* With both, @in_scope is of what runs from now on. The first returns the ticks that are due. */
u64 profctl_gauge_overflow(struct profctl_cpu_counter *counter, struct perf_event *event, u64 now,
			   bool in_scope);
void profctl_gauge_read(struct profctl_cpu_counter *counter, bool in_scope);

/* From any CPU, with session->lock and counters->lock. It sleeps. @is_last: before OFF or CLEAR. */
void profctl_gauge_settle(struct profctl_cpu_counter *counter, unsigned int cpu, bool is_last);

#endif
