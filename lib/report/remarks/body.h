/* SPDX-License-Identifier: MIT */
/* One function as it is in a binary: its instructions, and its loops. */
#ifndef REMARKS_BODY_H
#define REMARKS_BODY_H

#include "remarks/loops.h"

struct body {
	struct binary *binary;
	uint64_t address;
	uint64_t size;
	const char *name; /* its symbol, or "" */
	/* What the compiler may have called it. The second, for an alias, may be NULL. */
	char *symbols[2];
	const char *file; /* where it is defined, or NULL */
	/* Set by body_decode(). */
	GArray *instructions;
	struct loops *loops;
};

/* The bounds and the symbol of the function at @address, or NULL. */
const struct range *body_locate(struct binary *binary, uint64_t address);

/* @binary must outlive the result. */
struct body *body_new(struct binary *binary, const struct range *function);
void body_free(struct body *body);

/* A repeat does nothing. */
bool body_decode(struct body *body, GError **error);

static inline const struct instruction *body_instruction(const struct body *body, uint32_t index)
{
	return &g_array_index(body->instructions, struct instruction, index);
}

#endif
