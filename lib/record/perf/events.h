/* SPDX-License-Identifier: MIT */
/* The kernel's side: the events of a recording, and their rings. */
#ifndef PERF_EVENTS_H
#define PERF_EVENTS_H

#include "perf/attributes.h"
#include "perf/ring.h"

/*
 * Events of one kind: for each CPU, one for the system or one for each of the target's threads.
 * A kind that is not used, or is not allowed, has no rings.
 */
struct event_set {
	struct perf_event_attr attributes;
	GArray *fds;
	/* For each of @fds, the index of its ring. */
	GArray *ring_numbers;
	struct ring *rings;
	size_t nr_rings;
};

struct events {
	const struct perf_config *config;
	struct event_set sets[NR_EVENT_KINDS];
	/* Descriptors of events that add generated kernel code to the trackers' rings, or NULL. */
	GArray *announcers;
	/* Some threads started while the events were opened, and may have two for a CPU. */
	bool may_overlap;
	/* What the threads of a running target call for, or 0. */
	size_t nr_descriptors;
	/* The running process that events were last opened on, or 0. */
	pid_t last_pid;
};

struct event_totals {
	/* Nanoseconds or events, whether sampled or not. */
	uint64_t counted;
	/* For how long they were asked to count, and for how much of that they had a counter. */
	uint64_t enabled_ns, running_ns;
	/* Samples that were not taken because the kernel had throttled the event, by an estimate. */
	uint64_t throttled;
	/* Samples that found their ring full. */
	uint64_t lost;
	/* The same for the stacks of waits, and for their beginnings and ends. */
	uint64_t lost_stops;
	uint64_t lost_switches;
};

/* Whether this process may open events on itself, which is the least. */
bool events_probe(GError **error);

bool events_may_watch_cpus(void);

/* Tracking starts at once and sampling is off, but for a held target: its exec starts both. */
struct events *events_open(const struct perf_config *config, GError **error);

/* NULL is fine. */
void events_close(struct events *events);

/* Whether this user may take samples in the kernel. */
bool events_see_kernel(const struct events *events);

void events_set_sampling(struct events *events, bool on);

/* Since they were opened. Not while the rings are being drained. */
struct event_totals events_read_totals(const struct events *events);

#endif
