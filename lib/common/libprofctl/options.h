/* SPDX-License-Identifier: MIT */
/* The inside of struct profctl_options, for the library and the profctl program. */
#ifndef LIBPROFCTL_OPTIONS_H
#define LIBPROFCTL_OPTIONS_H

#include <stdbool.h>

#include <linux/profctl.h>
#include <profctl.h>

#define PROFCTL_MAX_EVENTS 8

/* The fields of struct profctl_init that say what is counted. */
struct profctl_event_choice {
	uint32_t event;
	uint32_t rate;
	uint64_t period;
	struct profctl_pmu_event pmu_event;
};

struct profctl_options {
	/* All but the descriptor and the pointers, which profctl_device_init() fills in. */
	struct profctl_init init;
	/* With PROFCTL_USER: the first of any @targets. Without those or @names, 0 is the caller. */
	pid_t pid;
	struct profctl_target targets[PROFCTL_MAX_TARGETS];
	char names[PROFCTL_MAX_NAMES_SIZE];
	/* With PROFCTL_CGROUP. */
	char *cgroup;
	struct profctl_range ranges[PROFCTL_MAX_RANGES];
	uint8_t cpus[PROFCTL_MAX_CPUS_SIZE];
	char only[PROFCTL_MAX_ONLY_SIZE];
	/* From the command line. @init has the first, and each other takes a session of its own. */
	struct profctl_event_choice events[PROFCTL_MAX_EVENTS];
	unsigned int nr_events;
};

bool profctl_name_is_valid(const char *name);

/* The name of an enum profctl_event, or NULL. Only PROFCTL_EVENT_PMU needs @pmu_event. */
const char *profctl_event_name(unsigned int event, const struct profctl_pmu_event *pmu_event);

static inline void profctl_options_choose_event(struct profctl_options *options,
						const struct profctl_event_choice *choice)
{
	options->init.event = choice->event;
	options->init.rate = choice->rate;
	options->init.period = choice->period;
	options->init.pmu_event = choice->pmu_event;
}

/* Whether @targets and @names take the place of @pid. */
static inline bool profctl_options_list_targets(const struct profctl_options *options)
{
	return options->init.nr_targets || options->init.names_size;
}

#endif
