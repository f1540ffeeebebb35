/* SPDX-License-Identifier: MIT */
/* What one thread needs to follow recipes. */
#ifndef PERF_WALKER_H
#define PERF_WALKER_H

#include "kmod/recipe.h"
#include "perf/stack_memory.h"
#include "perf/tasks.h"

struct walker {
	uint32_t depth;
	struct live_memory *live;
	/* A thread's number in its own PID namespace, by that in this one. */
	GHashTable *inner_tids;
	/* Room for @depth of each. */
	struct profctl_frame *added;
	struct tick_frame *frames;
	struct profctl_machine machine;
};

struct walker *walker_new(uint32_t depth);
void walker_free(struct walker *walker);

/* Before a walk's first recipe. With @excerpts, that and all that follows reads the live process. */
void walker_start(struct walker *walker, struct profctl_excerpts *excerpts,
		  const struct process *process, uint32_t tid,
		  struct profctl_unwind_memory *memory);

#endif
