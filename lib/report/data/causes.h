/* SPDX-License-Identifier: MIT */
/* From the place of a tick back to the instructions that may have taken the time. */
#ifndef DATA_CAUSES_H
#define DATA_CAUSES_H

#include "data/routine.h"
#include "profile/skid.h"

/*
 * Replaces what is in @causes with the struct operation that may be behind a tick from @low up to
 * @high. It is empty if no instruction starts there. Returns whether any were ruled out only for
 * being much faster than the rest.
 */
bool causes_find(const struct routine *routine, uint64_t low, uint64_t high, enum skid skid,
		 GPtrArray *causes);

/* Rules out those that are much faster than the slowest; returns whether any were. */
bool causes_keep_slowest(const struct routine *routine, GPtrArray *causes);

#endif
