/* SPDX-License-Identifier: MIT */
/*
 * An optimisation record: the file that -fsave-optimization-record writes. Of all that a compiler
 * says there, only its verdicts on loops and its failures to inline are kept, in the same terms for
 * GCC and Clang. Whether they hold for the code that ran is for "remarks/verdicts.h" to tell.
 */
#ifndef REMARKS_RECORD_H
#define REMARKS_RECORD_H

#include <stdint.h>

#include "base/error.h"

enum compiler {
	COMPILER_OTHER,
	COMPILER_GCC,
	COMPILER_CLANG,
};

enum remark_kind {
	REMARK_VECTORIZE,
	REMARK_INLINE,
	REMARK_UNROLL, /* in part, so there still is a loop */
	REMARK_REMOVE, /* a loop was unrolled completely, or became a call such as memset() */
	REMARK_PACK, /* neighbouring statements were vectorised, whether in a loop or not */
};

struct source_place {
	const char *file; /* NULL if the place is not known */
	uint32_t line;
	uint32_t column;
};

/* Its texts are on one line, in UTF-8, and belong to the record. */
struct remark {
	enum remark_kind kind;
	bool missed;
	struct source_place at; /* with the file as the compiler spelled it */
	const char *symbol; /* of the function that was being compiled; may be NULL for a call */
	const char *callee; /* Clang gives its symbol, and GCC its declaration */
	const char *detail; /* of a failure, the reason; may be NULL */
	struct source_place cause; /* of that reason */
	uint32_t copy; /* see remark_copy_through(); 0 if the compiler does not say */
};

/* What a record has on one function that the compiler worked on. */
struct record_function {
	GPtrArray *remarks; /* all but those on calls, in the compiler's order */
	GHashTable *files; /* the set of those that anything was said of */
};

struct record {
	char *path;
	uint64_t modified_ns;
	enum compiler compiler; /* COMPILER_OTHER if the file is empty */
	const char *version; /* these two only GCC records; else NULL */
	const char *target;
	/* Clang went on to machine code, as it does not before link-time optimisation. */
	bool reaches_code;

	GHashTable *functions; /* symbol -> struct record_function */
	GHashTable *files; /* the set of those that anything was said of */
	/* Line -> array of remarks. A call may have been inlined elsewhere since it was judged. */
	GHashTable *calls;
	GStringChunk *strings;
	size_t nr_items;
};

/* The kind of file is told by its content. An error's message starts with @path. */
struct record *record_read(const char *path, GError **error);

/* NULL is fine. */
void record_free(struct record *record);

typedef struct record Record;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/*
 * Whether a file as a record spells it can be the one at @path. Records do not say what their paths
 * are relative to, so this is no proof: "util.c" can be any file of that name.
 */
bool record_path_fits(const char *spelled, const char *path);

/*
 * A function that is inlined twice has two copies of its loops, which may fare differently. A copy
 * is known by the lines of the calls that were inlined, from the innermost out.
 */
#define REMARK_OWN_COPY 1

static inline uint32_t remark_copy_through(uint32_t copy, uint32_t call_line)
{
	return (copy * 1000003 + call_line) ?: REMARK_OWN_COPY;
}

#endif
