/* SPDX-License-Identifier: MIT */
#ifndef PERF_WALK_H
#define PERF_WALK_H

#include "perf/sampler.h"
#include "perf/walker.h"

/* Adds the callers of the sample in @record to a tick, and says why there are no more. */
enum profctl_stack_end walk_callers(struct sampler *sampler, const struct record *record,
				    struct process *process, struct tick *tick);

/* For a scout. NULL unless the walk needed a recipe, and goes with the sample. */
struct scouted *walk_at_once(struct sampler *sampler, struct walker *walker,
			     const struct record *record, bool *lacks_table);

#endif
