/* SPDX-License-Identifier: MIT */
/* What is known of the number in a register, and arithmetic on that. */
#ifndef DATA_CONTENT_H
#define DATA_CONTENT_H

#include "data/types.h"

/* The comments say what @offset counts from. */
enum content_kind {
	CONTENT_DEAD, /* a call has spoiled it, so no path that uses it comes this way */
	CONTENT_DISTANCE, /* between two objects; added to one, it leads to the other */
	CONTENT_NUMBER, /* 0 */
	CONTENT_POINTER, /* an object of @type */
	CONTENT_GLOBAL, /* the file's address 0 */
	CONTENT_STACK, /* the canonical frame address */
};

/* @offset + N * @stride, for some N. In a loop, N = 0 is the first round. */
struct content {
	enum content_kind kind;
	bool is_loose; /* N = 0 may never occur */
	bool in_array; /* the object has neighbours of its type */
	int64_t offset;
	uint64_t stride;
	uint64_t widest; /* of the strides of several indexes, which @stride divides */

	struct data_type *type;
	const char *name; /* of the variable or field that the pointer came from, or NULL */
	/* Another type that it has been cast from, or NULL, and what to add to @offset for that. */
	struct data_type *alias;
	int64_t alias_shift;

	/*
	 * Compilers multiply by adding and shifting. Numbers with the same @symbol, if that is not
	 * 0, are each @factor times one unknown, whose stride is @unit.
	 */
	uint32_t symbol;
	int64_t factor;
	uint64_t unit;
};

static inline struct content content_unknown(void)
{
	return (struct content){ CONTENT_NUMBER, .is_loose = true, .stride = 1 };
}

static inline struct content content_exact(enum content_kind kind, int64_t offset)
{
	return (struct content){ kind, .offset = offset };
}

static inline bool content_is_exact(const struct content *content, enum content_kind kind)
{
	return content->kind == kind && !content->stride;
}

static inline bool content_is_address(const struct content *content)
{
	return content->kind >= CONTENT_POINTER;
}

/* Unknown unless @target is something that has fields or elements. */
struct content content_pointer(struct data_type *target, const char *name);

/* @base + @index * @scale */
struct content content_add(struct content base, struct content index, int64_t scale);

struct content content_mask(int64_t mask);

/* Makes @content cover @other as well, which must count from the same kind of thing. */
void content_widen(struct content *content, const struct content *other);

/* Symbols do not count. */
bool content_equal(const struct content *a, const struct content *b);

/* @a - @b, without overflow being undefined. */
static inline int64_t offset_minus(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a - (uint64_t)b);
}

static inline int64_t offset_plus(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a + (uint64_t)b);
}

#endif
