/* SPDX-License-Identifier: MIT */
/* What a timer can measure. The numbers are saved in files, so new ones go at the end. */
#ifndef TIMERS_MEASURES_H
#define TIMERS_MEASURES_H

enum timer_measure {
	MEASURE_WALL,
	MEASURE_USER,
	MEASURE_SYSTEM,
	MEASURE_CYCLES,
	MEASURE_INSTRUCTIONS,
	MEASURE_CACHE_REFERENCES,
	MEASURE_CACHE_MISSES,
	MEASURE_BRANCHES,
	MEASURE_BRANCH_MISSES,
	MEASURE_PAGE_FAULTS,
	MEASURE_CONTEXT_SWITCHES,
	MEASURE_CPU_MIGRATIONS,
	NR_MEASURES
};

/* Those before it are nanoseconds. */
#define FIRST_COUNTER MEASURE_CYCLES

#define MEASURE_BIT(measure) (1ULL << (measure))
#define MEASURES_CPU (MEASURE_BIT(MEASURE_USER) | MEASURE_BIT(MEASURE_SYSTEM))
#define MEASURES_ALL (MEASURE_BIT(NR_MEASURES) - 1)

static inline const char *measure_name(enum timer_measure measure)
{
	static const char *const names[NR_MEASURES] = {
		"wall",
		"user",
		"system",
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"page-faults",
		"context-switches",
		"cpu-migrations",
	};

	return names[measure];
}

#endif
