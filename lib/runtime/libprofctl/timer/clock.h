/* SPDX-License-Identifier: MIT */
/* The clock of timers: the cycle counter where the kernel trusts it, or else CLOCK_MONOTONIC. */
#ifndef LIBPROFCTL_TIMER_CLOCK_H
#define LIBPROFCTL_TIMER_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "arch/cpu.h"
#include "libprofctl/timer/compiler.h"

enum timer_source {
	TIMER_SOURCE_NONE, /* always 0 */
	TIMER_SOURCE_MONOTONIC,
	TIMER_SOURCE_CYCLES,
};

struct timer_clock {
	enum timer_source source;
	double unit_ns;
	/* One moment on both clocks, and over how long from then on @unit_ns was measured. */
	uint64_t origin;
	uint64_t origin_ns;
	uint64_t span_ns;
};

void profctl_timer_clock_init(struct timer_clock *clock);

/* Makes @unit_ns more exact, now that more time has passed. */
void profctl_timer_clock_refine(struct timer_clock *clock);

uint64_t profctl_timer_clock_ns(clockid_t id);

/*
 * The counter is read without a fence, which is most of what clock_gettime() costs. So the CPU may
 * move a few dozen instructions across the edge of a timer.
 */
static __always_inline uint64_t timer_now(enum timer_source source)
{
	if (likely(source == TIMER_SOURCE_CYCLES))
		return arch_cycles();
	return source == TIMER_SOURCE_NONE ? 0 : profctl_timer_clock_ns(CLOCK_MONOTONIC);
}

#endif
