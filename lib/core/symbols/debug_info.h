/* SPDX-License-Identifier: MIT */
/* A file's DWARF, opened together with the parts of it that are in other files. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "symbols/debug_search.h"
#include "symbols/split_unit.h"

struct debug_info {
	const struct elf_file *file;
	const char *code_path;
	struct debug_search *search;
	struct debug_sections own;
	/* What dwz moved out, if it did. */
	struct elf_file *shared_file;
	struct debug_sections shared;
	/* The package that had the first split unit to be found in one, or NULL. */
	struct dwp *dwp;
};

/*
 * Fails if the DWARF is damaged, or its shared part cannot be found. @code_path is where the file
 * that ran is or was. All arguments must outlive the result.
 */
struct debug_info *debug_info_open(const struct elf_file *file, const char *code_path,
				   struct debug_search *search, enum debug_extent extent,
				   GError **error);

void debug_info_close(struct debug_info *info);

/* Whether the unit's functions are in another file, after -gsplit-dwarf. */
bool debug_info_is_skeleton(Dwarf_Die *unit);

/* Of that file, as the compiler gave it; NULL for any other unit. */
const char *debug_info_dwo_name(Dwarf_Die *unit);

/* Free the result before @info. */
struct split_unit *debug_info_find_split(struct debug_info *info, Dwarf_Die *unit, GError **error);

#endif
