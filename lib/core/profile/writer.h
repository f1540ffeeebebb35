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

	/* In the file's order, in which the main program is first. That may be @placeholder. */
	GPtrArray *mappings;
	struct mapping placeholder;
	uint64_t *mapping_ids; /* by mapping */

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

/* The parts of the extension last as long as @parts, which frees them. */
void *writer_new_part(GPtrArray *parts, size_t count, size_t size);
void *writer_new_message(GPtrArray *parts, const ProtobufCMessageDescriptor *type);

#define WRITER_NEW_REPEATED(parts, message, field, count)                                    \
	do {                                                                                 \
		(message)->n_##field = count;                                                \
		(message)->field = writer_new_part(parts, count, sizeof(*(message)->field)); \
	} while (0)

Wire__Sample *writer_pack_sample(struct writer *writer, const struct sample *sample,
				 GPtrArray *parts);

/* NULL if there is none to save. */
Wire__Timeline *writer_pack_timeline(struct writer *writer, GPtrArray *parts);
void writer_pack_timers(struct writer *writer, Wire__Extension *packed, GPtrArray *parts);
void writer_pack_ranks(struct writer *writer, Wire__Extension *extension, GPtrArray *parts);

/* After all functions, and before the strings. */
void writer_add_extension(struct writer *writer);

#endif
