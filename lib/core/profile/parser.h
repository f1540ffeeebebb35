/* SPDX-License-Identifier: MIT */
/* What the halves of the reader share: pprof_head.c for the head, pprof_read.c for the rest. */
#ifndef PROFILE_READER_H
#define PROFILE_READER_H

#include "profile/profile.h"
#include "profile/wire.h"

/* Another tool may give only half of what a tick has; the period then gives the other. */
enum reader_values {
	VALUES_AS_GIVEN,
	VALUES_ONLY_TICKS,
	VALUES_ONLY_TIME
};

struct reader {
	struct profile *profile;
	struct wire_index index;
	struct wire_arena head_arena;
	const Wire__Extension *extension; /* NULL in another tool's file */

	const char **strings;
	bool string_missing; /* set by reader_string(), so that its callers need not check */

	size_t nr_values; /* in the file */
	enum reader_values values;
};

const char *reader_string(struct reader *reader, uint64_t index);

/* Those of the extension, after the strings. */
bool reader_read_timers(struct reader *reader, GError **error);

/* Reads the strings and all that is said of the profile as a whole. */
bool reader_read_head(struct reader *reader, GError **error);

#endif
