/* SPDX-License-Identifier: MIT */
/*
 * One build of an executable or library: its bytes, functions and lines, from the file and from its
 * debug file. Tables are read when first needed. Addresses are those of the ELF file, as linked.
 */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include "profile/profile.h"
#include "symbols/debug_search.h"
#include "symbols/range_table.h"
#include "symbols/source_lines.h"

struct binary;
struct debug_info;

/* Takes over @file, and holds on to @search. */
struct binary *binary_new(struct elf_file *file, struct debug_search *search);

/*
 * The build with this ID, which once was at @path, or NULL. If there is only a debug file, the
 * result has no bytes.
 */
struct binary *binary_find(const char *build_id, const char *path, struct debug_search *search);

/* It then takes one more binary_free() to end it. */
struct binary *binary_ref(struct binary *binary);

/* NULL is fine. */
void binary_free(struct binary *binary);

typedef struct binary Binary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_free)

/* The file that has the code, or else the debug file. */
const struct elf_file *binary_file(const struct binary *binary);

enum mapping_names binary_names(struct binary *binary);

/* The separate debug file that binary_names() found, or NULL. */
const struct elf_file *binary_debug_file(const struct binary *binary);

/* Reads one split unit, if there are any, so that binary_trouble() knows if they are missing. */
void binary_try_split_unit(struct binary *binary);

/* Why some names or lines that there should be have not been found so far, or NULL. */
const GError *binary_trouble(const struct binary *binary);

/* A run of executable bytes. */
struct code_span {
	uint64_t offset;
	uint64_t address;
	uint64_t size;
};

/* The first executable bytes among the @size at this offset in the file. False if there are none. */
bool binary_span_at_offset(const struct binary *binary, uint64_t offset, uint64_t size,
			   struct code_span *span);

/* False if @address is not of executable bytes. */
bool binary_offset_of(const struct binary *binary, uint64_t address, uint64_t *offset);

/* The @size bytes at @address, which live as long as the binary. NULL if it has not all of them. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t size);

/* As function_table_find(). */
void binary_functions(struct binary *binary, uint64_t low, uint64_t high, GPtrArray *found);

/* As source_lines_unit(). It reads no symbols if the file has its own DWARF. */
bool binary_unit(struct binary *binary, uint64_t address, struct source_unit *unit);

/* As source_lines_find(). Without DWARF only Go code has frames. */
void binary_frames(struct binary *binary, uint64_t address, GArray *frames);

/*
 * Its DWARF once more, with the places of variables, for debug_info_close() before the binary ends.
 * NULL without an error if it has none.
 */
struct debug_info *binary_open_variables(struct binary *binary, GError **error);

#endif
