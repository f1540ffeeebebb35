/* SPDX-License-Identifier: MIT */
/* What the views of timers share. Their selection is of a profile from timers_as_samples(). */
#ifndef VIEWS_TIMERS_H
#define VIEWS_TIMERS_H

#include "profile/timers.h"
#include "views/views.h"

/* The timers whose samples are selected, as a set for the caller to unref. */
GHashTable *timers_select(const struct selection *selection);

/* "rank 3", or "pid 1234" with the host if there are several. */
const char *timers_name_process(struct document *document, const struct profile *profile,
				const struct timer_tree *tree);

/* The tables that compare threads and processes, where there are several. */
void timers_add_summaries(const struct selection *selection, GHashTable *selected,
			  struct document *document, bool alone);

#endif
