// SPDX-License-Identifier: MIT
#include "perf/ring.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf/config.h"

/* A mapping with the longest path, behind a report of losses. */
#define MAX_TRACKING_RECORD (PATH_MAX + 256)

struct raw_lost {
	struct perf_event_header header;
	uint64_t id, count;
};

struct raw_throttle {
	struct perf_event_header header;
	uint64_t time;
};

bool ring_map(struct ring *ring, int fd)
{
	void *page = mmap(NULL, getpagesize() + ring->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			  0);

	if (page == MAP_FAILED)
		return false;
	ring->page = page;
	ring->fd = fd;
	return true;
}

void ring_unmap(struct ring *ring)
{
	if (ring->page)
		munmap(ring->page, getpagesize() + ring->size);
	ring->page = NULL;
}

static void take(struct ring *ring, const struct perf_event_header *header, GPtrArray *records)
{
	struct record *record = record_decode(header, &ring->layout);

	if (header->type == PERF_RECORD_LOST)
		ring->lost += ((const struct raw_lost *)header)->count;
	else if (header->type == PERF_RECORD_THROTTLE)
		throttle_stop(&ring->throttle, ((const struct raw_throttle *)header)->time);
	else if (header->type == PERF_RECORD_UNTHROTTLE)
		throttle_resume(&ring->throttle, ((const struct raw_throttle *)header)->time);
	if (!record)
		return;
	if (record->type == RECORD_SAMPLE)
		throttle_sample(&ring->throttle, record->time);
	record->cpu = ring->cpu;
	ring->time = record->time;
	g_ptr_array_add(records, record);
}

/* Returns the record's size. */
static size_t take_at(struct ring *ring, uint64_t position, GPtrArray *records)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t before_end = ring->size - position % ring->size;
	const struct perf_event_header *header = (const void *)(data + ring->size - before_end);
	g_autofree void *joined = NULL;

	if (header->size > before_end) {
		joined = g_malloc(header->size);
		memcpy(mempcpy(joined, header, before_end), data, header->size - before_end);
	}
	take(ring, joined ?: header, records);
	return header->size;
}

static uint64_t read_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_SEQ_CST);
}

static bool is_nearly_full(const struct ring *ring, uint64_t used)
{
	return used + MAX_TRACKING_RECORD > ring->size;
}

void ring_drain(struct ring *ring, GPtrArray *records)
{
	uint64_t start = ring->page->data_tail, head = read_head(ring);
	/* Not the last record's time: a short one can still fit after long ones were lost. */
	uint64_t whole_until = ring->time;

	for (uint64_t position = start; position != head;) {
		bool had_room = !is_nearly_full(ring, position - start);

		position += take_at(ring, position, records);
		if (had_room)
			whole_until = ring->time;
	}
	__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_SEQ_CST);

	/*
	 * The kernel's own word of a loss would come too late for the samples that depend on it. So
	 * a ring that came near to being full, at any time until it was given back, has a gap.
	 */
	if (ring->is_tracking && is_nearly_full(ring, read_head(ring) - start)) {
		struct record *gap = record_new(RECORD_GAP, whole_until, 0);

		gap->gap_end = clock_ns(CLOCK_MONOTONIC);
		g_ptr_array_add(records, gap);
	}
}

static void copy_out(const struct ring *ring, void *to, uint64_t position, size_t size)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t start = position % ring->size, before_end = MIN(size, ring->size - start);

	memcpy(mempcpy(to, data + start, before_end), data, size - before_end);
}

/* Whatever the drainer has given back, the kernel cannot have come round to @position yet. */
static bool is_intact(const struct ring *ring, uint64_t position)
{
	return read_head(ring) - position <= ring->size / 2;
}

struct record *ring_peek(const struct ring *ring, uint64_t *position,
			 struct perf_event_header *buffer)
{
	uint64_t start = *position, head = read_head(ring), newest = 0, filled;
	struct perf_event_header header;
	size_t size = 0;

	*position = head;
	for (uint64_t at = start; at < head && is_intact(ring, start); at += header.size ?: 1) {
		copy_out(ring, &header, at, sizeof(header));
		if (header.type == PERF_RECORD_SAMPLE) {
			newest = at;
			size = header.size;
		}
	}
	if (size < sizeof(filled) || size > ring->size)
		return NULL;
	/* Most of the room for the stack is empty. The last word says how much is not. */
	copy_out(ring, &filled, newest + size - sizeof(filled), sizeof(filled));
	copy_out(ring, buffer, newest, MIN(size, RECORD_START_SIZE));
	copy_out(ring, buffer, newest, MIN(size, record_size_before_stack(buffer) + filled));
	memcpy((char *)buffer + size - sizeof(filled), &filled, sizeof(filled));
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (!is_intact(ring, start))
		return NULL;
	return record_decode(buffer, &ring->layout);
}
