/* SPDX-License-Identifier: MIT */
/* Copying samples between profiles. */
#ifndef PROFILE_MERGE_H
#define PROFILE_MERGE_H

#include "profile/profile.h"

/* Fails, with the reason, unless the two measure the same thing. Their rates may differ. */
bool profile_check_alike(const struct profile *a, const struct profile *b, GError **error);

/*
 * Adds @other to @profile, or fails and changes nothing. Time labels still count from the start of
 * their own recording. There is a ledger afterwards only if both had one.
 */
bool profile_merge(struct profile *profile, const struct profile *other, GError **error);

/* Adds the ticks of another event of the same recording; see "profile/event_counts.h". */
void profile_join_event(struct profile *profile, const struct profile *other);

/* Recordings on one axis of time. It starts as zeros, and @profile is the caller's to free. */
struct sequence {
	struct profile *profile;
	uint64_t sums[PROFILE_MAX_VALUES];
};

/*
 * As profile_merge(), but time labels count from the start of the first, which must be the earliest.
 * A recording without slices becomes one, whose width the caller sets. No more follow a failure.
 */
bool sequence_add(struct sequence *sequence, const struct profile *next, GError **error);

/* A new profile with just these of its samples, and no ledger or timers, which would not fit. */
struct profile *profile_extract(const struct profile *profile, const GPtrArray *samples);

/* Adds the size of each value to its sum. False once some sum of the values could overflow. */
bool magnitudes_add(uint64_t *sums, const int64_t *values, size_t count);

#endif
