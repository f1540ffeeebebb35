/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds frames to a sample, in the tick and in the worker alike. */
#ifndef PROFCTL_WALK_H
#define PROFCTL_WALK_H

#include "tick.h"

struct profctl_copy;
struct profctl_space;

/* After either of the last two, calling again goes on from the same frame. */
enum profctl_walk_result {
	PROFCTL_WALK_DONE,
	PROFCTL_WALK_NEEDS_WORKER,
	PROFCTL_WALK_NEEDS_TABLE, /* that of space->last.code */
};

/* Reads the stack from @copy, or from current if that is NULL. */
enum profctl_walk_result profctl_walk_user(struct profctl_sample *sample,
					   struct profctl_space *space,
					   const struct profctl_copy *copy);

/* Returns false if the stack ends here. */
bool profctl_walk_add_kernel_caller(struct profctl_session *session, struct profctl_sample *sample,
				    unsigned long address, bool interrupted);

/* A call can be the last instruction of a mapping, so a return address may lie just outside. */
static inline unsigned long profctl_cursor_address(const struct profctl_unwind_cursor *cursor)
{
	return cursor->ip - !cursor->interrupted;
}

#endif
