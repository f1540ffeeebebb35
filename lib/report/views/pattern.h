/* SPDX-License-Identifier: MIT */
/*
 * How a user's pattern picks among names. It matches a whole name, with '*' and '?' as wildcards,
 * or a name's stem. If there is no such name, it may match any part of a name, in either case.
 */
#ifndef VIEWS_PATTERN_H
#define VIEWS_PATTERN_H

#include "base/error.h"

/* One of the things to pick among. */
struct candidate {
	const char *name; /* NULL is never picked */
	const char *alias; /* a path or a linkage name, matched only as a whole; may be NULL */
	bool has_id;
	long long id; /* a pid, or any other number that it goes by */
};

/* The characters that can follow a stem: "libc" in "libc.so.6", and "f" in "f(int)". */
#define STEM_OF_MODULE ".-:"
#define STEM_OF_FUNCTION "(."
#define STEM_NONE ""

/* Sets the element of @picked for each candidate that matches, and says whether there was any. */
bool pattern_pick(const char *pattern, const char *stem_ends, bool whole_only,
		  const struct candidate *candidates, size_t count, bool *picked);

#endif
