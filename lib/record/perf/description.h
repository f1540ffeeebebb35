/* SPDX-License-Identifier: MIT */
/*
 * What the module notes of a process at its first tick, read from /proc. The worker may be seconds
 * behind and the drainer must not wait, so a thread of its own, the describer, reads it after exec.
 */
#ifndef PERF_DESCRIPTION_H
#define PERF_DESCRIPTION_H

#include <glib.h>

#include "perf/record.h"

/* Of one process, and the worker's alone. All zeros is a valid one. */
struct description {
	/* What the describer has made of its exec, or of its parent's. May be NULL. */
	struct exec_reading *reading;
	bool is_inherited;
	/* A struct profctl_description with its texts, or NULL. */
	GBytes *bytes;
	/* A tick has asked for @bytes since the process last took a name. */
	bool is_settled;
};

/* @flags are those of INIT. */
struct describer *describer_new(uint32_t flags);
void describer_free(struct describer *describer);

/* The drainer calls the first for each RECORD_EXEC, and the worker the second, in the same order. */
void describer_expect(struct describer *describer, const struct record *record);
struct description describer_take(struct describer *describer);

/* For a tick. The result has no reference of its own, and is NULL if nothing is known. */
GBytes *description_settle(struct description *description, uint32_t pid, const char *comm,
			   uint32_t flags);

struct description description_inherit(const struct description *parent);
void description_clear(struct description *description);

#endif
