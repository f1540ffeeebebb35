/* SPDX-License-Identifier: MIT */
/* For those who make a struct profctl_unwind_rule. */
#ifndef UNWIND_RULE_H
#define UNWIND_RULE_H

#include <stdint.h>

#include <linux/profctl_unwind.h>

#include "arch/stack.h"

/* The rule at a function's first instruction. */
extern const struct profctl_unwind_rule unwind_rule_at_call;

typedef __typeof__(((struct profctl_unwind_saves *)NULL)->slots[0]) unwind_slot;

/* A distance in bytes as such a value. */
static inline unwind_slot unwind_slot_at(int64_t distance)
{
	if (distance % 8 || distance / 8 < -PROFCTL_UNWIND_UNCHANGED - 1 ||
	    distance / 8 >= PROFCTL_UNWIND_LOST)
		return PROFCTL_UNWIND_LOST;
	return (unwind_slot)(distance / 8);
}

#endif
