/* SPDX-License-Identifier: MIT */
/* The machine code of one function, and the ways from one instruction to another. */
#ifndef DATA_ROUTINE_H
#define DATA_ROUTINE_H

#include "arch/isa.h"

#define ROUTINE_NONE UINT32_MAX

/* How control gets to an instruction. Numbers are those of instructions, or ROUTINE_NONE. */
struct routine_links {
	uint32_t target; /* of its own jump or branch, if that stays in the function */
	uint32_t first_source; /* of those that jump or branch to it */
	uint32_t next_source; /* the next that has the same @target */
	bool follows; /* the one before may go on to it */
	bool is_padding; /* it never runs */
	/* There is no known way to it: it is a case of a switch, or handles an exception. */
	bool is_orphan;
};

struct routine {
	const struct isa *isa;
	uint64_t low, high;
	uint32_t count;
	struct operation *operations;
	struct routine_links *links;
	bool has_indirect_jump;
	/* They stand for the instruction, wherever it is, that has brought control here. */
	struct operation call, jump, back, elsewhere;
};

/* @capstone is from isa_open_capstone(), and @size at least 1. */
struct routine *routine_decode(const struct isa *isa, csh capstone, const uint8_t *code,
			       size_t size, uint64_t address);

/* NULL is fine. */
void routine_free(struct routine *routine);

typedef struct routine Routine;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Routine, routine_free)

/* The first instruction that starts at or after @address, or @routine->count. */
uint32_t routine_find(const struct routine *routine, uint64_t address);

/* ROUTINE_NONE for one of the four that stand in for others. */
uint32_t routine_index_of(const struct routine *routine, const struct operation *operation);

/* Whether control can get to it other than from the one before. */
bool routine_is_entered_at(const struct routine *routine, uint32_t index);

/* Whether every way from the entry to @index passes @gate. */
bool routine_dominates(const struct routine *routine, uint32_t gate, uint32_t index);

#endif
