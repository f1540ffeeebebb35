// SPDX-License-Identifier: MIT
#include "libprofctl/timer/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Gives the rate to about one part in 10,000, in case the program dies before it is refined. */
#define FIRST_SPAN_NS 200000
#define PAIR_ATTEMPTS 8
/* A rate further than this from the last means that the machine was suspended in between. */
#define MAX_DRIFT 0.01

uint64_t profctl_timer_clock_ns(clockid_t id)
{
	struct timespec now;

	clock_gettime(id, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* The kernel takes the counter off its list once it finds that CPUs disagree. */
static bool can_use_cycles(void)
{
	const char *counter = arch_cycles_clocksource();
	bool listed = false;
	char name[32];
	FILE *list;

	if (!counter)
		return false;
	list = fopen("/sys/devices/system/clocksource/clocksource0/available_clocksource", "re");
	if (!list)
		return false;
	while (!listed && fscanf(list, "%31s", name) == 1)
		listed = !strcmp(name, counter);
	fclose(list);
	return listed;
}

/* Of several attempts, the quickest was not interrupted. */
static void read_pair(uint64_t *cycles, uint64_t *ns)
{
	uint64_t quickest = UINT64_MAX;

	for (int i = 0; i < PAIR_ATTEMPTS; i++) {
		uint64_t before = profctl_timer_clock_ns(CLOCK_MONOTONIC);
		uint64_t counter = timer_now(TIMER_SOURCE_CYCLES);
		uint64_t taken = profctl_timer_clock_ns(CLOCK_MONOTONIC) - before;

		if (!i || taken < quickest) {
			quickest = taken;
			*cycles = counter;
			*ns = before + taken / 2;
		}
	}
}

void profctl_timer_clock_refine(struct timer_clock *clock)
{
	uint64_t cycles = 0, ns = 0;
	double unit_ns;

	if (clock->source != TIMER_SOURCE_CYCLES ||
	    profctl_timer_clock_ns(CLOCK_MONOTONIC) - clock->origin_ns < 2 * clock->span_ns)
		return;
	read_pair(&cycles, &ns);
	unit_ns = (double)(ns - clock->origin_ns) / (double)(cycles - clock->origin);
	if (!clock->span_ns || __builtin_fabs(unit_ns / clock->unit_ns - 1) < MAX_DRIFT)
		clock->unit_ns = unit_ns;
	clock->span_ns = ns - clock->origin_ns;
}

void profctl_timer_clock_init(struct timer_clock *clock)
{
	*clock = (struct timer_clock){ .source = TIMER_SOURCE_MONOTONIC, .unit_ns = 1 };
	if (!can_use_cycles())
		return;
	clock->source = TIMER_SOURCE_CYCLES;
	read_pair(&clock->origin, &clock->origin_ns);
	while (profctl_timer_clock_ns(CLOCK_MONOTONIC) - clock->origin_ns < FIRST_SPAN_NS)
		;
	profctl_timer_clock_refine(clock);
}
