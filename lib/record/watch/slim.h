/* SPDX-License-Identifier: MIT */
/* A profile with only what Pyroscope would keep of it, in the form that it admits. */
#ifndef WATCH_SLIM_H
#define WATCH_SLIM_H

#include "profile/profile.h"

/*
 * A new profile with the same totals. It has no addresses, mangled names or ledger, and no labels
 * but those of @series, from series_admit(); samples that differed only in those are one. All text
 * is valid UTF-8 and short enough.
 */
struct profile *slim_profile(const struct profile *profile, char *const *series);

#endif
