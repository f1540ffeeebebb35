/* SPDX-License-Identifier: MIT */
/* What the halves of the writer share: pprof_write.c and pprof_extension.c. */
#ifndef PROFILE_WRITER_H
#define PROFILE_WRITER_H

#include <stdio.h>

#include <zlib.h>

#include "profile/profile.h"
#include "profile/wire.h"

struct writer {
	const struct profile *profile;
	FILE *stream;
	z_stream zlib;
	GByteArray *pending; /* not yet compressed */

	GPtrArray *strings;
	GHashTable *string_indexes;
	GHashTable *function_ids; /* by struct line, whose number does not count */
	GArray *function_files; /* uint64_t */
	GArray *function_flags; /* uint32_t */
	uint64_t *stand_ins; /* by mapping: a function id, or 0 */
	uint64_t *biases; /* by mapping: an address less its offset */
};

/* Appends the fields that are set in @part. */
void writer_emit(struct writer *writer, const Wire__Profile *part);

/* The index of @text, which must outlive the writer, in the table of strings. */
uint64_t writer_string(struct writer *writer, const char *text);

/* What it allocates is added to @parts. */
void writer_pack_timers(struct writer *writer, Wire__Extension *packed, GPtrArray *parts);

/* After all functions, and before the strings. */
void writer_add_extension(struct writer *writer);

#endif
