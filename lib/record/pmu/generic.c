// SPDX-License-Identifier: MIT
#include "pmu/generic.h"

#include <glib.h>

#include "kmod/policy.h"

/* Those that the module has numbers for come first, and get their periods from it. */
#define NR_NUMBERED 4

#define HARDWARE(title, pace, what)                                                             \
	{                                                                                       \
		title, PROFCTL_EVENT_##pace, PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##what \
	}
#define CACHE(title, pace, cache, operation, result)                        \
	{                                                                   \
		title, PROFCTL_EVENT_##pace, PERF_TYPE_HW_CACHE,            \
			.config = PERF_COUNT_HW_CACHE_##cache |             \
				  PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
				  PERF_COUNT_HW_CACHE_RESULT_##result << 16 \
	}

static const struct {
	const char *name;
	/* It comes about as often as this one does, or is this one. */
	enum profctl_event like;
	uint32_t type, config;
	const char *synonym;
} events[] = {
	{ "cycles", PROFCTL_EVENT_CYCLES, .synonym = "cpu-cycles" },
	{ "instructions", .like = PROFCTL_EVENT_INSTRUCTIONS },
	{ "cache-misses", .like = PROFCTL_EVENT_CACHE_MISSES },
	{ "branch-misses", .like = PROFCTL_EVENT_BRANCH_MISSES },
	{ "branches", PROFCTL_EVENT_PMU, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
	  "branch-instructions" },
	HARDWARE("cache-references", PMU, CACHE_REFERENCES),
	HARDWARE("bus-cycles", PMU, BUS_CYCLES),
	HARDWARE("ref-cycles", CYCLES, REF_CPU_CYCLES),
	HARDWARE("stalled-cycles-frontend", CYCLES, STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", CYCLES, STALLED_CYCLES_BACKEND),
	CACHE("L1-dcache-loads", INSTRUCTIONS, L1D, READ, ACCESS),
	CACHE("L1-dcache-load-misses", PMU, L1D, READ, MISS),
	CACHE("L1-dcache-stores", INSTRUCTIONS, L1D, WRITE, ACCESS),
	CACHE("L1-icache-load-misses", PMU, L1I, READ, MISS),
	CACHE("LLC-loads", CACHE_MISSES, LL, READ, ACCESS),
	CACHE("LLC-load-misses", CACHE_MISSES, LL, READ, MISS),
	CACHE("LLC-stores", CACHE_MISSES, LL, WRITE, ACCESS),
	CACHE("LLC-store-misses", CACHE_MISSES, LL, WRITE, MISS),
	CACHE("dTLB-loads", INSTRUCTIONS, DTLB, READ, ACCESS),
	CACHE("dTLB-load-misses", CACHE_MISSES, DTLB, READ, MISS),
	CACHE("dTLB-store-misses", CACHE_MISSES, DTLB, WRITE, MISS),
	CACHE("iTLB-load-misses", CACHE_MISSES, ITLB, READ, MISS),
};

bool generic_event(size_t index, struct profctl_event_choice *choice)
{
	if (index >= G_N_ELEMENTS(events))
		return false;
	*choice = (struct profctl_event_choice){ .event = events[index].like };
	if (index < NR_NUMBERED)
		return true;
	choice->period = profctl_policy_period(&(struct profctl_init){ .event = choice->event });
	choice->event = PROFCTL_EVENT_PMU;
	choice->pmu_event.type = events[index].type;
	choice->pmu_event.config[0] = events[index].config;
	g_strlcpy(choice->pmu_event.name, events[index].name, sizeof(choice->pmu_event.name));
	return true;
}

bool generic_find(const char *name, struct profctl_event_choice *choice)
{
	for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
		if (!g_ascii_strcasecmp(name, events[i].name) ||
		    (events[i].synonym && !g_ascii_strcasecmp(name, events[i].synonym)))
			return generic_event(i, choice);
	}
	return false;
}
