/* SPDX-License-Identifier: MIT */
/* What a sample tells of its thread's stack, as the memory that the walker reads. */
#ifndef PERF_STACK_MEMORY_H
#define PERF_STACK_MEMORY_H

#include <sys/types.h>

#include "kmod/unwind_walk.h"
#include "perf/record.h"

struct profctl_unwind_memory {
	const struct record_sample *sample;
	/* NULL unless the process is read too. */
	struct live_memory *live;
	/* Of the last read that failed, or 0. */
	uint64_t missed;
	/* One word that is not in the copy, unless its address is 0. */
	uint64_t extra_address;
	uint64_t extra_value;
};

/* From the sample's copy alone. */
bool stack_memory_read_copy(const struct record_sample *sample, uint64_t address, __u64 *value);

/* Whether the thread's stack is still as in the copy, so that its heap goes with the sample. */
bool stack_memory_is_current(const struct record_sample *sample, pid_t tid);

/* The copy starts at the stack pointer, but a function may use what is just below it. */
bool stack_memory_missed_red_zone(const struct profctl_unwind_memory *memory);

/* The copy ends at its limit, or at a page of a large frame that was never touched. */
bool stack_memory_missed_outer_frame(const struct profctl_unwind_memory *memory);

/* After a walk that missed an outer frame: lets the next copies of that stack reach it, if it can. */
void stack_memory_bridge_hole(const struct profctl_unwind_memory *memory, pid_t tid);

#endif
