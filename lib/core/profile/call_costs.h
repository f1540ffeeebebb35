/* SPDX-License-Identifier: MIT */
/*
 * What a tool that keeps calls instead of stacks knows beyond its samples, whose stacks go only as
 * far out as the calls prove. A call cost has the shape of a sample, but its values include all
 * that was called, so call costs overlap and are no part of the profile's sum. Its stack is
 *
 *	one location	for all that ran in or under that function, or
 *	two locations	for what ran in or under the first when it was called from the second.
 */
#ifndef PROFILE_CALL_COSTS_H
#define PROFILE_CALL_COSTS_H

#include "profile/profile.h"

/* The topic of notes that hold only as long as the profile has its call costs. */
#define NOTE_TOPIC_CALL_COSTS "call costs"

void call_costs_add(struct profile *profile, const struct stack *stack,
		    const struct label_set *labels, const int64_t *values);

void call_costs_drop(struct profile *profile);

/*
 * Those with a stack of @depth that have the labels of any of @samples, and are not 0 in the value
 * with that index. The caller unrefs the array.
 */
GPtrArray *call_costs_select(const struct profile *profile, const GPtrArray *samples,
			     unsigned int value_index, uint32_t depth);

#endif
