/* SPDX-License-Identifier: MIT */
/* record --trace: the collectors fill the profile's timeline as journals are read. */
#ifndef COLLECT_TIMELINE_H
#define COLLECT_TIMELINE_H

#include "collect/collector.h"
#include "profile/timeline.h"

/* The file that the user wants the timeline written to as well; NULL if there is to be none. */
const char *trace_path(void);

/* For a collector's prepare(): asks for a timeline, and a default file if the user named none. */
void trace_request(void);

/* The rest is for a collector's read(), and only if the profile has a timeline. */

/* Gives a thread of the journal a better name than the kernel's, before it has a row. Once. */
void trace_name_thread(struct journal_reader *journal, uint32_t tid, const char *name);

struct timeline_row *trace_row(struct journal_reader *journal, enum timeline_lane lane,
			       uint32_t tid, const char *thread_name);

/* Times are CLOCK_MONOTONIC, and equal for an instant. Events may come in any order. */
void trace_add(struct timeline_row *row, uint32_t subject, uint64_t start_ns, uint64_t end_ns);

#endif
