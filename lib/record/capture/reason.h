/* SPDX-License-Identifier: MIT */
/* What a wait was for, in the program's terms. It takes stacks that have their names. */
#ifndef CAPTURE_REASON_H
#define CAPTURE_REASON_H

#include "profile/waits.h"

struct wait_reading {
	/* Without the scheduler's own frames, in which every wait ends. */
	const struct stack *stack;
	/* NULL if it is not known, or there is none. */
	const char *call;
	const char *reason;
};

/* @details are the PROFCTL_WAIT_* of a thread in @state, which is not running. */
struct wait_reading reason_read(struct profile *profile, const struct stack *stack,
				enum profctl_thread_state state, uint64_t details);

/* The innermost function of the program's own in @locations, or NULL. */
const char *reason_own_function(struct location *const *locations, size_t count);

#endif
