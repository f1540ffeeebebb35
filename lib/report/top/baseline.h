/* SPDX-License-Identifier: MIT */
/* What a session has counted between two dumps, for one that is not ours to clear. */
#ifndef TOP_BASELINE_H
#define TOP_BASELINE_H

#include "profile/profile.h"

/* The counts of the last dump. */
struct baseline;

struct baseline *baseline_new(void);

/* NULL is fine. */
void baseline_free(struct baseline *baseline);

/*
 * Returns what @dump, a profile of ticks, has beyond the baseline, and makes it the baseline. NULL
 * for the first dump, and if the session was cleared or any count went backwards.
 */
struct profile *baseline_advance(struct baseline *baseline, const struct profile *dump);

#endif
