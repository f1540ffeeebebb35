/* SPDX-License-Identifier: MIT */
/* How timers and marks reach the calls collector, in a program that record has loaded it into. */
#ifndef LIBPROFCTL_TRACER_H
#define LIBPROFCTL_TRACER_H

#include <stdbool.h>

/* Set for a program that has the collector. Its value is the collector's business. */
#define TRACER_VARIABLE "PROFCTL_CALLS"

/* What the collector exports under this name. Programs outlive releases, so it never changes. */
#define TRACER_SYMBOL "profctl_tracer_1"

/* Each copies @name, keeps errno, and acts on the calling thread. */
struct tracer {
	void (*begin_block)(const char *name);
	void (*end_block)(const char *name);
	void (*mark)(const char *name);
};

/* NULL without the collector. Set before the program's own constructors run. */
extern const struct tracer *profctl_active_tracer __attribute__((visibility("hidden")));

static inline bool tracer_present(void)
{
	return __builtin_expect(!!profctl_active_tracer, 0);
}

static inline void tracer_block_begin(const char *name)
{
	if (tracer_present())
		profctl_active_tracer->begin_block(name);
}

static inline void tracer_block_end(const char *name)
{
	if (tracer_present())
		profctl_active_tracer->end_block(name);
}

#endif
