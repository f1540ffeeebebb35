/* SPDX-License-Identifier: MIT */
/* Where each function of a file starts and ends, from its symbols, its PLT and its .eh_frame. */
#ifndef SYMBOLS_FUNCTION_TABLE_H
#define SYMBOLS_FUNCTION_TABLE_H

#include "symbols/elf_file.h"
#include "symbols/range_table.h"

struct function_table;
struct go_table;

/*
 * The files may be the same, and must outlive the table. Only @symbols need have symbols.
 * @embedded, which may be NULL, has more of them, but like the exported ones not all. @go, which may
 * be NULL too, has those of Go code.
 */
struct function_table *function_table_new(const struct elf_file *code,
					  const struct elf_file *symbols,
					  const struct elf_file *embedded,
					  const struct go_table *go);

/* NULL is fine. */
void function_table_free(struct function_table *table);

/* Whether .eh_frame told of any function. */
bool function_table_has_frames(const struct function_table *table);

/* Whether any function has a symbol. */
bool function_table_has_symbols(const struct function_table *table);

/*
 * Replaces what is in @found with the functions that own bytes from @low up to @high, by address.
 * Each is a struct range whose item is its mangled name, or NULL if it has none.
 */
void function_table_find(const struct function_table *table, uint64_t low, uint64_t high,
			 GPtrArray *found);

#endif
