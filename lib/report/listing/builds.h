/* SPDX-License-Identifier: MIT */
/*
 * The binaries that ran, found again when a report is made. No other build is ever handed out,
 * except that for an unidentified mapping there is only the file at its path to go by.
 */
#ifndef LISTING_BUILDS_H
#define LISTING_BUILDS_H

#include "symbols/binary.h"

struct builds;

/* @debug_paths, which may be NULL, are further files and folders to look in. */
struct builds *builds_new(char *const *debug_paths, GError **error);

/* NULL is fine. */
void builds_free(struct builds *builds);

typedef struct builds Builds;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builds, builds_free)

/* With its code. It lasts as long as @builds. */
struct binary *builds_find(struct builds *builds, const struct mapping *mapping, GError **error);

/*
 * When the binary was written, in nanoseconds since the epoch; 0 if it is gone. Fails if another
 * build has taken its place, and it is nowhere else to be found.
 */
bool builds_date(struct builds *builds, const struct mapping *mapping, uint64_t *ns,
		 GError **error);

#endif
