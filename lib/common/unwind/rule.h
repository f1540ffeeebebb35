/* SPDX-License-Identifier: MIT */
/* For those who make a struct profctl_unwind_rule. */
#ifndef UNWIND_RULE_H
#define UNWIND_RULE_H

#include <stdint.h>

#include <linux/profctl_unwind.h>

#include "arch/stack.h"

/* The rule at a function's first instruction. */
extern const struct profctl_unwind_rule unwind_rule_at_call;

/* A distance in bytes as a value for profctl_unwind_saves.slots. */
static inline int8_t unwind_slot_at(int64_t distance)
{
	if (distance % 8 || distance / 8 < INT8_MIN || distance / 8 >= PROFCTL_UNWIND_LOST)
		return PROFCTL_UNWIND_LOST;
	return (int8_t)(distance / 8);
}

#endif
