/* SPDX-License-Identifier: MIT */
/* The file of record --trace, in Chrome's trace event format. It is written as journals are read. */
#ifndef COLLECT_TIMELINE_H
#define COLLECT_TIMELINE_H

#include "collect/collector.h"

/* A thread has a row of each kind, if it has anything to show there. */
enum timeline_lane {
	TIMELINE_CALLS,
	TIMELINE_TIMERS,
	TIMELINE_GC, /* one for the whole process */
};

struct timeline_row {
	uint32_t pid;
	uint32_t tid;
};

/* For a collector's prepare(): whether the user gave --trace. */
bool timeline_requested(void);

/* The same: has the timeline written, to its default file if the user named none. */
void timeline_request(void);

/* For a collector's read(): whether there is a timeline, without which the rest is not called. */
bool timeline_open(struct journal_reader *journal);

/* Gives a thread of the journal a better name than the kernel's, before it has a row. Once. */
void timeline_name_thread(struct journal_reader *journal, uint32_t tid, const char *name);

struct timeline_row timeline_row(struct journal_reader *journal, enum timeline_lane lane,
				 uint32_t tid, const char *thread_name);

/* What a slice or an instant is called, as JSON that the timeline keeps. @detail may be NULL. */
const char *timeline_label(const char *name, const char *category, const char *detail);

/* Times are CLOCK_MONOTONIC. A row's slices may come in any order, but must nest without ties. */
void timeline_slice(struct timeline_row row, const char *label, uint64_t start_ns, uint64_t end_ns);
void timeline_instant(struct timeline_row row, const char *label, uint64_t ns);

#endif
