/* SPDX-License-Identifier: MIT */
/* The loops in a function's machine code. Neither a record nor DWARF says where a loop ends. */
#ifndef REMARKS_LOOPS_H
#define REMARKS_LOOPS_H

#include "listing/instructions.h"

#define NO_LOOP UINT32_MAX

/* What an instruction does for the innermost loop that it is in, in rising order. */
enum loop_role {
	ROLE_BODY,
	ROLE_LATCH, /* it may begin the next round */
	ROLE_EXIT, /* it may leave the loop */
	ROLE_TEST, /* it does the one or the other */
};

struct loops {
	GArray *parents; /* uint32_t, by loop: the one around it, which comes earlier, or NO_LOOP */
	/* By instruction. */
	uint32_t *innermost;
	uint8_t *roles;
};

/* @instructions are those of instructions_decode(), and at least one. */
struct loops *loops_find(const GArray *instructions);

/* NULL is fine. */
void loops_free(struct loops *loops);

static inline uint32_t loops_parent(const struct loops *loops, uint32_t loop)
{
	return g_array_index(loops->parents, uint32_t, loop);
}

/* Whether @inner, which may be NO_LOOP, is @outer or lies in it. */
bool loops_contain(const struct loops *loops, uint32_t outer, uint32_t inner);

/* The index of the instruction that has this address among its bytes, or UINT32_MAX. */
uint32_t instruction_index(const GArray *instructions, uint64_t address);

#endif
