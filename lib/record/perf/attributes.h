/* SPDX-License-Identifier: MIT */
/* What the kernel is asked for. */
#ifndef PERF_ATTRIBUTES_H
#define PERF_ATTRIBUTES_H

#include "perf/config.h"
#include "perf/record.h"

/* Each kind has a ring for each CPU, so that a flood of one cannot cost the records of another. */
enum event_kind {
	/* Processes and their mappings, by which all else is named. */
	EVENTS_TRACKERS,
	EVENTS_SAMPLERS,
	/* The rest are for waits: the stack of a thread that leaves a CPU, and that of its waker. */
	EVENTS_STOPS,
	EVENTS_WAKINGS,
	/* Events on threads see only what those do. These are on whole CPUs, and copy no stacks. */
	EVENTS_OUTSIDE_WAKINGS,
	/* When threads leave a CPU and come back. */
	EVENTS_SWITCHES,
	NR_EVENT_KINDS,
};

/* False if the recording has no use for that kind, or the kernel has none. */
bool attributes_of(enum event_kind kind, const struct perf_config *config,
		   struct perf_event_attr *attributes, struct record_layout *layout);

/* Of an event on a whole CPU that tells of generated kernel code. */
struct perf_event_attr attributes_of_announcer(void);

#endif
