/* SPDX-License-Identifier: MIT */
/* A stack that has frames of a script is shown without the runtime's code that runs them. */
#ifndef PROFILE_SCRIPTS_H
#define PROFILE_SCRIPTS_H

#include "profile/profile.h"

static inline bool location_is_script(const struct location *location)
{
	return location->mapping->kind == MAPPING_SCRIPT;
}

static inline bool profile_has_scripts(const struct profile *profile)
{
	for (guint i = 0; i < profile->mappings->len; i++) {
		if (((const struct mapping *)profile->mappings->pdata[i])->kind == MAPPING_SCRIPT)
			return true;
	}
	return false;
}

static inline bool stack_has_script(const struct stack *stack)
{
	for (uint32_t i = 0; i < stack->depth; i++) {
		if (location_is_script(stack->locations[i]))
			return true;
	}
	return false;
}

/* The innermost location that is shown. */
static inline const struct location *stack_shown_leaf(const struct stack *stack)
{
	uint32_t level = 0;

	if (!stack->locations[0]->is_machinery || !stack_has_script(stack))
		return stack->locations[0];
	while (stack->locations[level]->is_machinery)
		level++;
	return stack->locations[level];
}

#endif
