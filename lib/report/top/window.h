/* SPDX-License-Identifier: MIT */
/* The intervals of the last few seconds. */
#ifndef TOP_WINDOW_H
#define TOP_WINDOW_H

#include "profile/profile.h"

struct window {
	GQueue intervals; /* struct profile, the oldest first */
	uint64_t duration_ns; /* of them all */
	uint64_t length_ns; /* the oldest go once the others last this long */
};

/* Takes over @interval. */
void window_add(struct window *window, struct profile *interval);

/* All intervals as one recording. There must be one. */
struct profile *window_profile(const struct window *window, GError **error);

void window_clear(struct window *window);

#endif
