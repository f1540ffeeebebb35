/* SPDX-License-Identifier: MIT */
/* Reads .gopclntab, the table of functions of a 64-bit program built by Go 1.18 or later. */
#ifndef UNWIND_GO_TABLE_H
#define UNWIND_GO_TABLE_H

#include <libelf.h>

#include "unwind/scanner.h"

/* Points into the Elf. */
struct go_table {
	struct scanner names, units, files, changes, functions;
	uint64_t text;
	uint64_t data; /* the address that functions' data is relative to */
	uint32_t count;
	uint8_t quantum; /* instructions are multiples of this many bytes */
	bool is_since_1_20;
};

#define GO_NO_DATA UINT32_MAX

/* Each scanner has the runs of one value over the function's code, or has failed. */
struct go_function {
	uint64_t start, end; /* with the padding behind it */
	const char *name;
	uint32_t first_line; /* 0 before Go 1.20 */
	bool is_assembly;
	bool starts_stack;
	bool sets_sp; /* to something that @heights cannot express */
	struct scanner heights; /* of its frame, without the return address */
	struct scanner files, lines;
	uint32_t unit; /* what the numbers of its files are relative to */
	struct scanner inlines; /* an index into the array at @inline_tree, or -1 */
	uint32_t inline_tree; /* an offset in the functions' data, or GO_NO_DATA */
};

bool go_table_open(struct go_table *table, Elf *elf);
bool go_table_read(const struct go_table *table, uint32_t number, struct go_function *function);
bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *function);

/* NULL unless one starts exactly there. */
const char *go_table_name(const struct go_table *table, uint32_t offset);
const char *go_table_file(const struct go_table *table, const struct go_function *function,
			  uint32_t number);

/* A run of code with one value. Start with zeros. */
struct go_run {
	uint64_t length;
	int64_t value;
};

bool go_table_next_run(const struct go_table *table, struct scanner *runs, struct go_run *run);

/* The value at @offset in the function, or -1. */
int64_t go_table_value(const struct go_table *table, struct scanner runs, uint64_t offset);

#endif
