/* SPDX-License-Identifier: MIT */
/* Which races are new, which are gone, and --fail-on-new-race. */
#ifndef DIFF_RACES_H
#define DIFF_RACES_H

#include "diff/diff.h"

struct race_diff *race_diff_new(void);
void race_diff_free(struct race_diff *races);

/* Keeps nothing of @selection. */
void race_diff_add_run(struct race_diff *races, const struct diff_run *run,
		       struct selection *selection);

/* Sets the diff's @new_races. A gate on a run in which no race could be seen is an error. */
bool diff_judge_races(struct diff *diff, GError **error);

/* Nothing, unless races were looked for on both sides. */
void diff_add_races(const struct diff *diff, struct document *document);

#endif
