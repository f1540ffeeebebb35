/* SPDX-License-Identifier: MIT */
/*
 * The kernel's side. Each CPU has one ring for samples and one that tracks processes and their
 * mappings, so that a flood of samples cannot cost the records by which they are named.
 */
#ifndef PERF_EVENTS_H
#define PERF_EVENTS_H

#include "perf/config.h"
#include "perf/ring.h"

/* Events of one kind: for each CPU, one for the system or one for each of the target's threads. */
struct event_set {
	struct perf_event_attr attributes;
	GArray *fds;
	struct ring *rings;
	size_t nr_rings;
};

struct events {
	const struct perf_config *config;
	struct event_set samplers;
	struct event_set trackers;
	/* Some threads started while the events were opened, and may have two for a CPU. */
	bool may_overlap;
};

struct event_totals {
	/* Nanoseconds or events, whether sampled or not. */
	uint64_t counted;
	/* Samples that found their ring full. */
	uint64_t lost;
};

/* Whether this process may open events on itself, which is the least. */
bool events_probe(GError **error);

/* Tracking starts at once and sampling is off, but for a held target: its exec starts both. */
struct events *events_open(const struct perf_config *config, GError **error);

/* NULL is fine. */
void events_close(struct events *events);

void events_set_sampling(struct events *events, bool on);

/* Since they were opened. Not while the rings are being drained. */
struct event_totals events_read_totals(const struct events *events);

#endif
