/* SPDX-License-Identifier: MIT */
/*
 * Two threads. One does nothing but empty the rings, so that they do not overflow while the other,
 * the worker, compiles an unwind table. The worker is handed the records in the order of time.
 */
#ifndef PERF_READER_H
#define PERF_READER_H

#include "perf/events.h"

struct reader_totals {
	struct event_totals events;
	/* Samples that were read from the rings, and those of them that found the queue full. */
	uint64_t samples;
	uint64_t unqueued;
};

typedef void (*reader_record_fn)(const struct record *record, void *data);
typedef void (*reader_call_fn)(void *data);

struct reader *reader_start(struct events *events, reader_record_fn handle, void *data,
			    GError **error);

/* NULL is fine. */
void reader_stop(struct reader *reader);

/*
 * Waits until the worker has handled all that happened so far, and has then run @call. @totals,
 * which may be NULL, are those of the same moment.
 */
void reader_call(struct reader *reader, reader_call_fn call, struct reader_totals *totals);

uint64_t reader_samples(struct reader *reader);

/* Readable once the target and all its children are gone. */
int reader_exit_fd(const struct reader *reader);

#endif
