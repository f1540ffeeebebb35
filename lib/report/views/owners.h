/* SPDX-License-Identifier: MIT */
/* Whose code each frame is: by the rule of "profile/own_code.h", and the user's exceptions to it. */
#ifndef VIEWS_OWNERS_H
#define VIEWS_OWNERS_H

#include "views/selection.h"

/* Once the selection has all its frames. Sets @owner in every module. */
void owners_mark(struct selection *selection);

/* @frame must be in a module. */
enum code_owner owners_of(const struct selection *selection, const struct frame *frame);

/* The innermost frame of the user's own, to which --own would charge the stack; or NULL. */
const struct frame *owners_nearest(const struct selection *selection, struct frames stack);

/* Misses and drops are nobody's code, and are never charged to anyone. */
static inline bool module_is_code(const struct module *module)
{
	return module->mapping->kind != MAPPING_MISS && module->mapping->kind != MAPPING_DROPPED;
}

#endif
