/* SPDX-License-Identifier: MIT */
/* What the halves of the parser share: pprof_head.c for the head, pprof_read.c for the rest. */
#ifndef PROFILE_PARSER_H
#define PROFILE_PARSER_H

#include "profile/profile.h"
#include "profile/wire.h"

/* Another tool may give only half of what a tick has; the period then gives the other. */
enum parser_values {
	VALUES_AS_GIVEN,
	VALUES_ONLY_TICKS,
	VALUES_ONLY_TIME
};

struct parser {
	struct profile *profile;
	struct wire_index index;
	struct wire_arena head_arena;
	const Wire__Extension *extension; /* NULL in another tool's file */

	const char **strings;
	bool string_missing; /* set by parser_string(), so that its callers need not check */

	size_t nr_values; /* in the file */
	enum parser_values values;
};

const char *parser_string(struct parser *parser, uint64_t index);

/* Those of the extension, after the strings. */
bool parser_read_timers(struct parser *parser, GError **error);
bool parser_read_ranks(struct parser *parser, GError **error);

/* That of the extension, after the locations, which @find gives by their ids in the file. */
bool parser_read_timeline(struct parser *parser, struct location *(*find)(void *data, uint64_t id),
			  void *data, GError **error);

/* Reads the strings and all that is said of the profile as a whole. */
bool parser_read_head(struct parser *parser, GError **error);

#endif
