/* SPDX-License-Identifier: MIT */
/*
 * Two threads. One does nothing but empty the rings, so that they do not overflow while the other,
 * the worker, compiles an unwind table. The worker is handed the records in the order of time.
 *
 * The drainer is a real-time thread where that is allowed. It must then not wait for a thread that
 * may be kept from running, so it shares no lock with them but those of queues, for a moment.
 * All calls below are for the one thread that started the pump.
 */
#ifndef PERF_PUMP_H
#define PERF_PUMP_H

#include "perf/description.h"
#include "perf/events.h"

struct pump_totals {
	struct event_totals events;
	/* Samples that were read from the rings, and those of them that found the queue full. */
	uint64_t samples;
	uint64_t unqueued;
	bool is_real_time;
};

typedef void (*pump_record_fn)(const struct record *record, void *data);
typedef void (*pump_call_fn)(void *data);

/* Any thread may write to @hurry_fd, an eventfd that does not block, to have a round at once. */
struct pump *pump_start(struct events *events, int hurry_fd, struct describer *describer,
			pump_record_fn handle, void *data, GError **error);

/* NULL is fine. */
void pump_stop(struct pump *pump);

/*
 * Waits until the worker has handled all that happened so far, and has then run @call. @totals,
 * which may be NULL, are those of the same moment.
 */
void pump_call(struct pump *pump, pump_call_fn call, struct pump_totals *totals);

uint64_t pump_samples(struct pump *pump);

/* Readable once the target and all its children are gone. */
int pump_exit_fd(const struct pump *pump);

#endif
