/* SPDX-License-Identifier: MIT */
#ifndef VIEWS_WAITS_H
#define VIEWS_WAITS_H

#include "views/selection.h"

/* For other views of a profile that has waits: the longest, but for those of idle threads. */
void waits_add_longest(struct selection *selection, struct document *document, uint64_t top);

#endif
