/* SPDX-License-Identifier: MIT */
/*
 * The kernel stops a counter that overflows too often, until the scheduler's next tick. The samples
 * that this costs are estimated from the pace of those just before.
 */
#ifndef PERF_THROTTLE_H
#define PERF_THROTTLE_H

#include <stdint.h>

/* One CPU's. It starts as zeros. */
struct throttle {
	/* The samples since @burst_start, which is at most one tick of the scheduler back. */
	uint64_t burst_start, burst;
	/* Since when it has stood still, or 0, and the time between its samples until then. */
	uint64_t stopped_at;
	double gap_ns;
	double missed;
};

/* In the order of the ring. */
void throttle_sample(struct throttle *throttle, uint64_t time);
void throttle_stop(struct throttle *throttle, uint64_t time);
void throttle_resume(struct throttle *throttle, uint64_t time);

#endif
