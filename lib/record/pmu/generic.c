// SPDX-License-Identifier: MIT
#include "pmu/generic.h"

#include <glib.h>

#include "kmod/policy.h"

#define CACHE(cache, operation, result)                                       \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache |                     \
				    PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
				    PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* Those that the module has numbers for come first, and get their periods from it. */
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
#define NR_NUMBERED 4
#define EVENT(name, like, ...)                                \
	{                                                     \
		name, PROFCTL_EVENT_##like, __VA_ARGS__, NULL \
	}
	{ "branches", PROFCTL_EVENT_PMU, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
	  "branch-instructions" },
	EVENT("cache-references", PMU, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES),
	EVENT("bus-cycles", PMU, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES),
	EVENT("ref-cycles", CYCLES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES),
	EVENT("stalled-cycles-frontend", CYCLES, PERF_TYPE_HARDWARE,
	      PERF_COUNT_HW_STALLED_CYCLES_FRONTEND),
	EVENT("stalled-cycles-backend", CYCLES, PERF_TYPE_HARDWARE,
	      PERF_COUNT_HW_STALLED_CYCLES_BACKEND),
	EVENT("L1-dcache-loads", INSTRUCTIONS, CACHE(L1D, READ, ACCESS)),
	EVENT("L1-dcache-load-misses", PMU, CACHE(L1D, READ, MISS)),
	EVENT("L1-dcache-stores", INSTRUCTIONS, CACHE(L1D, WRITE, ACCESS)),
	EVENT("L1-icache-load-misses", PMU, CACHE(L1I, READ, MISS)),
	EVENT("LLC-loads", CACHE_MISSES, CACHE(LL, READ, ACCESS)),
	EVENT("LLC-load-misses", CACHE_MISSES, CACHE(LL, READ, MISS)),
	EVENT("LLC-stores", CACHE_MISSES, CACHE(LL, WRITE, ACCESS)),
	EVENT("LLC-store-misses", CACHE_MISSES, CACHE(LL, WRITE, MISS)),
	EVENT("dTLB-loads", INSTRUCTIONS, CACHE(DTLB, READ, ACCESS)),
	EVENT("dTLB-load-misses", CACHE_MISSES, CACHE(DTLB, READ, MISS)),
	EVENT("dTLB-store-misses", CACHE_MISSES, CACHE(DTLB, WRITE, MISS)),
	EVENT("iTLB-load-misses", CACHE_MISSES, CACHE(ITLB, READ, MISS)),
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
