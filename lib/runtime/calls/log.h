/* SPDX-License-Identifier: MIT */
/* One thread's events for the timeline. Its signal handlers may interrupt any call, and log too. */
#ifndef CALLS_LOG_H
#define CALLS_LOG_H

#include <stdbool.h>

#include "calls/format.h"

/* All zero at first. */
struct log {
	struct calls_chunk *chunk;
	uint32_t thread; /* a JOURNAL_THREAD, or 0 for the one that logs */
	bool capped;
};

/* Call it once, before any other. Returns whether a timeline is wanted. */
bool log_setup(void);

/* False once the process has logged as many events as it may. */
bool log_add(struct log *log, struct calls_event event);

#endif
