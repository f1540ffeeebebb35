/* SPDX-License-Identifier: MIT */
/*
 * Cutting a profile from slim_profile() into parts that Pyroscope admits, each a profile in its own
 * right. The same arguments give the same part in every run.
 */
#ifndef WATCH_PART_H
#define WATCH_PART_H

#include "profile/profile.h"

struct part {
	struct profile *profile;
	unsigned int samples; /* how many it took */
	size_t bytes; /* the most that it comes to, uncompressed */
};

/* The samples in the order in which to send them. They stay the profile's. */
GPtrArray *part_order(const struct profile *profile);

/*
 * Takes as many of the @count @samples as fit, and at least one if there is any. A stack that is
 * too deep or too large for any part keeps its innermost frames, under "[stack cut]"; that stack is
 * added to @profile. The caller frees the part's profile.
 */
struct part part_cut(struct profile *profile, const struct sample *const *samples,
		     unsigned int count);

#endif
