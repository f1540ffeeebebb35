/* SPDX-License-Identifier: MIT */
/* One CPU's buffer, which the kernel fills and one thread at a time empties. */
#ifndef PERF_RING_H
#define PERF_RING_H

#include <glib.h>

#include "perf/record.h"
#include "perf/throttle.h"

struct ring {
	/* NULL until it is mapped. */
	struct perf_event_mmap_page *page;
	/* Of the data: a power of two. */
	size_t size;
	/* The event that it was mapped from; not the ring's to close. */
	int fd;
	uint32_t cpu;
	struct record_layout layout;
	/* A record missing from this ring would make others mislead. */
	bool is_tracking;
	/* The time of the last record. */
	uint64_t time;
	/* All that the kernel has reported as lost. It does so with the next record that fits. */
	uint64_t lost;
	struct throttle throttle;
};

/* False with errno. */
bool ring_map(struct ring *ring, int fd);
void ring_unmap(struct ring *ring);

/* Appends a struct record for each that is there. */
void ring_drain(struct ring *ring, GPtrArray *records);

/*
 * For another thread: the newest sample with a stack after *@position, which it moves on, or NULL. The
 * ring keeps it. @buffer has room for any record.
 */
struct record *ring_peek(const struct ring *ring, uint64_t *position,
			 struct perf_event_header *buffer);

#endif
