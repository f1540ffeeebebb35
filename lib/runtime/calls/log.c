// SPDX-License-Identifier: MIT
#include "calls/log.h"

#include <stdlib.h>
#include <sys/param.h>

#include "events/events.h"

/* Chunks double, so that a short thread takes little of the cap. */
#define FIRST_CHUNK_EVENTS 4
#define MAX_CHUNK_EVENTS 4096

static uint64_t max_events;
/* Slots handed out. The child of a fork starts again from zero. */
static uint64_t *granted;

bool log_setup(void)
{
	const char *cap = getenv(CALLS_MAX_EVENTS_VARIABLE);

	if (!cap)
		return false;
	max_events = strtoull(cap, NULL, 10);
	granted = journal_map_private(sizeof(*granted));
	return granted;
}

static uint32_t take_slots(uint32_t wanted)
{
	uint64_t before = __atomic_fetch_add(granted, wanted, __ATOMIC_RELAXED);

	return before < max_events ? MIN(wanted, max_events - before) : 0;
}

static struct calls_chunk *add_chunk(const struct log *log, const struct calls_chunk *previous,
				     uint32_t capacity)
{
	struct calls_chunk *chunk = journal_add(sizeof(*chunk) + capacity * sizeof(*chunk->events));

	if (!chunk)
		return NULL;
	chunk->thread = log->thread ?: events_thread();
	chunk->first = previous ? previous->first ?: journal_ref(previous) : 0;
	chunk->capacity = capacity;
	journal_publish(chunk, CALLS_CHUNK);
	return chunk;
}

static bool close_log(struct log *log, uint64_t time_ns)
{
	struct calls_chunk *last = log->chunk ? add_chunk(log, log->chunk, 1) : NULL;

	log->capped = true;
	if (last)
		last->events[0] = (struct calls_event){ time_ns, .lane = CALLS_LANE_CAPPED };
	return false;
}

static bool grow(struct log *log, struct calls_chunk *full, uint64_t time_ns)
{
	uint32_t slots = take_slots(full ? MIN(2 * full->capacity, MAX_CHUNK_EVENTS) :
					   FIRST_CHUNK_EVENTS);
	struct calls_chunk *chunk = slots ? add_chunk(log, full, slots) : NULL;

	if (!chunk)
		return close_log(log, time_ns);
	/* If a signal handler got there first, this one stays empty. */
	__atomic_compare_exchange_n(&log->chunk, &full, chunk, false, __ATOMIC_RELAXED,
				    __ATOMIC_RELAXED);
	return true;
}

bool log_add(struct log *log, struct calls_event event)
{
	while (!log->capped) {
		struct calls_chunk *chunk = __atomic_load_n(&log->chunk, __ATOMIC_RELAXED);
		uint32_t slot = chunk ? __atomic_fetch_add(&chunk->used, 1, __ATOMIC_RELAXED) : 0;

		if (chunk && slot < chunk->capacity) {
			struct calls_event *place = &chunk->events[slot];

			place->node = event.node;
			place->depth = event.depth;
			place->lane = event.lane;
			__atomic_store_n(&place->time_ns, event.time_ns, __ATOMIC_RELEASE);
			return true;
		}
		if (!grow(log, chunk, event.time_ns))
			break;
	}
	return false;
}
