/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds frames to a sample, in the tick and in the worker alike. */
#ifndef PROFCTL_WALK_H
#define PROFCTL_WALK_H

#include "tick.h"

struct profctl_deferred;
struct profctl_space;

/* After either of the last two, calling again goes on from the same frame. */
enum profctl_walk_result {
	PROFCTL_WALK_DONE,
	PROFCTL_WALK_NEEDS_WORKER,
	PROFCTL_WALK_NEEDS_TABLE, /* that of space->last->code */
};

/* In the tick. @came_from_user: the CPU is known to be on current's page tables. */
enum profctl_walk_result profctl_walk_current(struct profctl_sample *sample,
					      struct profctl_space *space, bool came_from_user);

/* In the worker, which never needs more than a table. */
enum profctl_walk_result profctl_walk_deferred(struct profctl_deferred *tick,
					       struct profctl_space *space);

/* Returns false if the stack ends here. */
bool profctl_walk_add_kernel_caller(struct profctl_session *session, struct profctl_sample *sample,
				    unsigned long address, bool interrupted);

/* A call can be the last instruction of a mapping, so a return address may lie just outside. */
static inline unsigned long profctl_cursor_address(const struct profctl_unwind_cursor *cursor)
{
	return cursor->ip - !cursor->interrupted;
}

#endif
