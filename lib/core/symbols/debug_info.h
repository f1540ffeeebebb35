/* SPDX-License-Identifier: MIT */
/* A file's DWARF, opened together with the parts of it that are in other files. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "symbols/debug_search.h"

struct debug_info {
	Dwarf *dwarf;
	const struct elf_file *file;
	/* What dwz moved out, or NULL. */
	Dwarf *shared_dwarf;
	struct elf_file *shared_file;
};

/* NULL if the file has no DWARF, it is damaged, or its shared part cannot be found. */
struct debug_info *debug_info_open(const struct elf_file *file, struct debug_search *search);

/* Call it before closing the file. */
void debug_info_close(struct debug_info *info);

/* The DIE that has the unit's functions: its own or, after -gsplit-dwarf, that in the .dwo file. */
Dwarf_Die debug_info_unit_root(const struct debug_info *info, Dwarf_Die *unit);

/* An attribute of the DIE, or of the declaration that it refers to. NULL or 0 if there is none. */
const char *die_string(Dwarf_Die *die, unsigned int name);
uint32_t die_number(Dwarf_Die *die, unsigned int name);

#endif
