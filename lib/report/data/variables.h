/* SPDX-License-Identifier: MIT */
/* Where the compiler says that a function keeps its variables, and those of what it has inlined. */
#ifndef DATA_VARIABLES_H
#define DATA_VARIABLES_H

#include "arch/isa_operation.h"
#include "data/types.h"

/* For variable_place.reg: the canonical frame address. */
#define PLACE_FRAME ISA_NO_REGISTER

/* From @low up to @high, a part of a variable is @reg + @offset, or is in memory there. */
struct variable_place {
	uint64_t low, high;
	const char *name; /* may be NULL */
	struct data_type *type;
	uint64_t part_offset, part_size;
	uint8_t reg;
	int64_t offset;
	bool in_memory;
	bool is_home; /* it stays there through all its scope */
};

/* An array of struct variable_place, with the variables of outer scopes first. */
GArray *variables_of(struct catalog *catalog, Dwarf_Die *function, unsigned int nr_registers);

#endif
