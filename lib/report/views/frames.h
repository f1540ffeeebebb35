/* SPDX-License-Identifier: MIT */
/* The half of a selection that names code: it fills in @modules, @frames and @table. */
#ifndef VIEWS_FRAMES_H
#define VIEWS_FRAMES_H

#include "views/selection.h"

/* The frames of each of a profile's locations. */
struct frame_lists {
	GPtrArray *frames; /* those of each location in turn, innermost first */
	unsigned int *first; /* by location, and one more: where in @frames */
};

struct frame_lists frame_lists_new(const struct profile *profile);

void frames_build(struct selection *selection);
void frames_free(struct selection *selection);

/* A frame of no module, with a copy of @name. */
struct frame *frames_add_mark(struct selection *selection, const char *name);

/* Takes over @lists, from which selection_location() answers from now on. */
void frames_show(struct selection *selection, struct frame_lists lists);

/* All frames of a location, whichever are shown. */
struct frames frames_recorded(const struct selection *selection, const struct location *location);

#endif
