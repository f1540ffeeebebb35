/* SPDX-License-Identifier: MIT */
#ifndef PERF_WALK_H
#define PERF_WALK_H

#include "perf/sampler.h"

/* Adds the callers to a tick that has its leaf, and says why there are no more. */
enum profctl_stack_end walk_callers(struct sampler *sampler, const struct record *record,
				    struct process *process, struct tick *tick);

#endif
