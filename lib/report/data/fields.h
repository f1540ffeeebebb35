/* SPDX-License-Identifier: MIT */
/* From a type and an offset to the name of a field. */
#ifndef DATA_FIELDS_H
#define DATA_FIELDS_H

#include "data/types.h"

#define FIELD_SEVERAL "[several]"
#define FIELD_MAX_LEVELS 8

/* An access to @size bytes at @offset + N * @stride in an object, for any N. */
struct field_query {
	struct data_type *type;
	const char *name; /* of the variable, or of the pointer that leads to it; may be NULL */
	bool is_variable; /* so its bounds are certain, unlike those of what a pointer points to */
	bool in_array; /* a pointer's object is known to have neighbours of its type */
	bool is_loose; /* N = 0 may never occur, as in a[i - 1] */
	int64_t offset;
	uint64_t stride;
	uint64_t widest; /* if it is the sum of several indexes, the largest of their strides */
	uint32_t size;
	uint64_t mask; /* the only bits that matter, or 0 */
};

/* A struct that an access goes through, and the first and last of its members that it touches. */
struct field_level {
	struct data_type *record;
	const struct data_member *first, *last;
};

struct field {
	/* The catalog's copies. */
	const char *type;
	const char *path; /* "next", "position.x", "table[]", "first|second" */
	bool is_member; /* of @type; else @path is that of a variable, which has that type */
	bool is_several;
	bool is_element; /* of an array */
	bool is_raw; /* a byte of an array, which may hold anything */
	struct data_type *target; /* if it is a whole pointer, what that points to; else NULL */
	struct field_level levels[FIELD_MAX_LEVELS];
	unsigned int depth;
};

/* False if the access does not fit the type. */
bool field_find(struct catalog *catalog, const struct field_query *query, struct field *field);

/* Adds the names in @path to those in @names, as "first|second", or makes that FIELD_SEVERAL. */
void field_join_names(GString *names, const char *path);

#endif
