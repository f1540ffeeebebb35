/* SPDX-License-Identifier: MIT */
/* Which labels a profile has, and how to get those that it lacks. */
#ifndef VIEWS_LABEL_KEYS_H
#define VIEWS_LABEL_KEYS_H

#include "profile/profile.h"

/* The profile's own strings, sorted. The caller unrefs the array. */
GPtrArray *label_keys_of(const struct profile *profile);

/* Fails, with the remedy, if no sample has @key. @use is what it was wanted for: "filter by". */
bool label_keys_check(const struct profile *profile, const char *key, const char *use,
		      GError **error);

#endif
