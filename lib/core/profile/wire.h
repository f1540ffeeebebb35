/* SPDX-License-Identifier: MIT */
/*
 * The outermost level of a pprof file. Unpacking a whole file at once would take ten times its
 * size in memory, and could neither apply limits first nor say what is wrong. So its fields are
 * found here, and protobuf-c unpacks them one at a time.
 */
#ifndef PROFILE_WIRE_H
#define PROFILE_WIRE_H

#include "base/error.h"
#include "profile/arena.h"
#include "profile/pprof.pb-c.h"

#define WIRE_VERSION 1

/* Extension.function_flags */
#define WIRE_FUNCTION_UNNAMED 1
#define WIRE_FUNCTION_STRADDLES 2
#define WIRE_FUNCTION_NO_FILE 4 /* the file of its definition is not known */
#define WIRE_FUNCTION_STAND_IN 8 /* names a mapping's unnamed code, for other tools only */

/* The limits of the reader, which Documentation/file-format.md states. */
#define WIRE_MAX_SIZE (512U << 20)
#define WIRE_MAX_MESSAGE_SIZE (1U << 20)
#define WIRE_MAX_UNPACKED_SIZE (1U << 30)
#define WIRE_MAX_SAMPLES 16000000
#define WIRE_MAX_CALL_COSTS 2000000
#define WIRE_MAX_MAPPINGS 1000000
#define WIRE_MAX_LOCATIONS 8000000
#define WIRE_MAX_FUNCTIONS 4000000
#define WIRE_MAX_STRINGS 16000000
#define WIRE_MAX_HEAD_FIELDS 10000
#define WIRE_MAX_DEPTH 65536
#define WIRE_MAX_FRAMES 200000000
#define WIRE_MAX_LABELS 64
#define WIRE_MAX_COUNTERS 256
#define WIRE_MAX_NOTES 10000

/* The fields of Profile that are read one at a time. All others are its head. */
enum wire_field {
	WIRE_HEAD = 0,
	WIRE_SAMPLES = 2,
	WIRE_MAPPINGS = 3,
	WIRE_LOCATIONS = 4,
	WIRE_FUNCTIONS = 5,
	WIRE_STRINGS = 6,
	NR_WIRE_FIELDS
};

struct wire_span {
	const uint8_t *data;
	size_t size;
};

struct wire_index {
	size_t counts[NR_WIRE_FIELDS];
	struct wire_span extents[NR_WIRE_FIELDS]; /* from the first of each kind to the last */
};

/* Whether a file that starts with @start looks like text. */
bool wire_is_text(struct wire_span start);

/* Fails if a file that starts with @start cannot be a profile, saying what it is instead. */
bool wire_check_start(struct wire_span start, GError **error);

/* Checks the framing and the counts of a whole file. */
bool wire_scan(struct wire_span file, struct wire_index *index, GError **error);

/*
 * Takes the next field of one kind from an extent that wire_scan() found. @content is its
 * payload, or for WIRE_HEAD the field as a whole.
 */
bool wire_next(struct wire_span *extent, enum wire_field kind, struct wire_span *content);

/* Memory for unpacked messages, which is given back all at once. */
struct wire_arena {
	struct obstack stack;
	void *bottom;
	size_t used;
};

void wire_arena_init(struct wire_arena *arena);
void wire_arena_empty(struct wire_arena *arena);
void wire_arena_destroy(struct wire_arena *arena);

void *wire_unpack(struct wire_arena *arena, const ProtobufCMessageDescriptor *type,
		  struct wire_span content, GError **error);

/* These return false. */
bool wire_cut_short(GError **error);
bool wire_damaged(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool wire_too_large(GError **error, size_t limit, const char *things);

#endif
