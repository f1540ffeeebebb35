/* SPDX-License-Identifier: MIT */
/*
 * Finds where the runtime of a 64-bit Go program has its tables. Sections cannot tell: a C linker
 * merges them with others, and since Go 1.26 the table does not say where its code is.
 */
#ifndef UNWIND_GO_MODULE_H
#define UNWIND_GO_MODULE_H

#include <stdbool.h>
#include <stdint.h>

#include <libelf.h>

/* Virtual addresses, as linked. */
struct go_module {
	uint64_t table, table_end;
	uint64_t text;
	/* What functions' data is relative to. Go 1.20 moved that field. */
	uint64_t data_1_18, data_1_20;
};

bool go_is_program(Elf *elf);
bool go_find_module(Elf *elf, struct go_module *module);

#endif
