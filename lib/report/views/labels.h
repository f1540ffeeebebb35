/* SPDX-License-Identifier: MIT */
/* The table of programs, which the default screens hold too. */
#ifndef VIEWS_LABELS_H
#define VIEWS_LABELS_H

#include "views/selection.h"

/* The name of a row for the samples that lack the label. */
#define UNLABELLED "[unlabelled]"

/* Adds nothing, and returns NULL, unless several processes share a name, as in a build. */
struct table *labels_add_crowded_programs(struct selection *selection, struct document *document);

#endif
