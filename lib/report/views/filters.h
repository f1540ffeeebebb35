/* SPDX-License-Identifier: MIT */
/* The user's patterns, applied to the modules, frames and labels of a selection. */
#ifndef VIEWS_FILTERS_H
#define VIEWS_FILTERS_H

#include "views/selection.h"

/* Sets @listed in every module and frame, and @detail in every module. */
void filters_mark_code(struct selection *selection);

/* Returns whether each label set passes, by its index, or NULL. The caller frees the array. */
bool *filters_pick_labels(struct selection *selection, GError **error);

#endif
