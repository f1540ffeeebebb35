/* SPDX-License-Identifier: MIT */
#ifndef PERF_WALK_H
#define PERF_WALK_H

#include "perf/sampler.h"
#include "perf/walker.h"

/* Adds the callers of the sample in @record to a tick, and says why there are no more. */
enum profctl_stack_end walk_callers(struct sampler *sampler, const struct record *record,
				    struct process *process, struct tick *tick);

/* The same for those in user code, from nothing but the sample's copy of the stack. */
enum profctl_stack_end walk_copy(struct tasks *tasks, const struct record *record,
				 struct process *process, struct tick *tick);

/* Adds a frame of the kernel's own call chain. False if the stack is as deep as it may be. */
bool walk_add_kernel_caller(struct tick *tick, struct code *code, uint64_t address);

/* For a scout. NULL unless the walk needed a recipe, and goes with the sample. */
struct scouted *walk_at_once(struct sampler *sampler, struct walker *walker,
			     const struct record *record, bool *lacks_table);

#endif
