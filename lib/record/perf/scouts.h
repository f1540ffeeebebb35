/* SPDX-License-Identifier: MIT */
/*
 * A sample has a thread's registers and stack, but a recipe also reads its heap, which has changed by
 * the time that the worker gets there. So once a runtime has been seen, each CPU gets a thread, its
 * scout. Every sample wakes it, and it takes that CPU from the sampled thread for as long as a walk
 * takes. If the stack is then still the sample's, the worker uses that walk in place of its own.
 *
 * A scout reads the sampler's tasks under their lock, which it never waits for. The calls below are
 * the worker's.
 */
#ifndef PERF_SCOUTS_H
#define PERF_SCOUTS_H

#include "kmod/unwind_walk.h"
#include "perf/events.h"
#include "perf/tick_table.h"

struct sampler;

/* The callers in user code, for one sample. The frames' code modules may be gone. */
struct scouted {
	uint64_t time;
	uint32_t tid;
	enum profctl_stack_end end;
	/* It stopped at this frame, whose code the worker has yet to find or to compile a table for. */
	bool is_unfinished;
	struct profctl_unwind_cursor cursor;
	uint32_t nr_frames;
	struct tick_frame frames[];
};

struct scouts *scouts_start(struct sampler *sampler, const struct events *events);

/* NULL is fine. */
void scouts_stop(struct scouts *scouts);

/* For g_free(), or NULL. It is asked for each CPU's samples in order. @scouts may be NULL. */
struct scouted *scouts_take(struct scouts *scouts, const struct record *record);

#endif
