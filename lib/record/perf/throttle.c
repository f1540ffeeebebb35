// SPDX-License-Identifier: MIT
#include "perf/throttle.h"

#include <time.h>

#include <glib.h>

static uint64_t scheduler_tick_ns(void)
{
	struct timespec step;

	clock_getres(CLOCK_MONOTONIC_COARSE, &step);
	return step.tv_nsec;
}

void throttle_sample(struct throttle *throttle, uint64_t time)
{
	/* The sample that was one too many is written after the word of that. */
	if (throttle->stopped_at)
		return;
	throttle->burst++;
	if (time - throttle->burst_start > scheduler_tick_ns()) {
		throttle->burst_start = time;
		throttle->burst = 0;
	}
}

/* A thread that sleeps while it is throttled is let go only when it wakes, so the wait has a limit. */
static void end_wait(struct throttle *throttle, uint64_t time)
{
	if (throttle->stopped_at && throttle->gap_ns > 0)
		throttle->missed += (double)MIN(time - throttle->stopped_at, scheduler_tick_ns()) /
				    throttle->gap_ns;
}

void throttle_stop(struct throttle *throttle, uint64_t time)
{
	end_wait(throttle, time);
	if (!throttle->stopped_at)
		throttle->gap_ns = (double)(time - throttle->burst_start) /
				   (double)(throttle->burst + 1);
	throttle->stopped_at = time;
}

void throttle_resume(struct throttle *throttle, uint64_t time)
{
	end_wait(throttle, time);
	throttle->stopped_at = 0;
	throttle->burst_start = time;
	throttle->burst = 0;
}
