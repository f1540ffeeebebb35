/* SPDX-License-Identifier: MIT */
/*
 * libdw over sections that we hand it. Given a file, it would inflate sections that are of no use
 * here, without a limit, and pass over those in zstd in silence. Nor could it be given one unit's
 * share of a .dwp package.
 */
#ifndef SYMBOLS_DEBUG_SECTIONS_H
#define SYMBOLS_DEBUG_SECTIONS_H

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"

enum debug_section {
	DEBUG_INFO,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_RNGLISTS,
	/* Those from here on are never read from a .dwo or .dwp file. */
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_LINE,
	DEBUG_LINE_STR,
	DEBUG_ALTLINK,
	/* Only variables need those from here on. */
	DEBUG_LOC,
	DEBUG_LOCLISTS,
	DEBUG_TYPES,
	NR_DEBUG_SECTIONS,
};

/* Which sections to read: each is the first that is left out. */
enum debug_extent {
	DEBUG_FOR_SPLIT_UNIT = DEBUG_ADDR, /* their names end in ".dwo" */
	DEBUG_FOR_LINES = DEBUG_LOC,
	DEBUG_FOR_VARIABLES = NR_DEBUG_SECTIONS,
};

/* All zeros is an empty one. It must not outlive the files that its bytes are from. */
struct debug_sections {
	GBytes *bytes[NR_DEBUG_SECTIONS]; /* NULL where there is no such section */
	/* Set by debug_sections_open(). */
	Elf *elf;
	Dwarf *dwarf;
};

bool debug_sections_read(struct debug_sections *sections, const struct elf_file *file,
			 enum debug_extent extent, GError **error);

/* @file tells the size of addresses and the order of bytes, and is named in an error. */
bool debug_sections_open(struct debug_sections *sections, const struct elf_file *file,
			 GError **error);

void debug_sections_clear(struct debug_sections *sections);

typedef struct debug_sections DebugSections;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DebugSections, debug_sections_clear)

/* Sets @error for what libdw has just refused in @file, and returns false. */
bool debug_sections_fail(const struct elf_file *file, GError **error);

/* An attribute of the DIE, or of the declaration that it refers to. NULL or 0 if there is none. */
const char *die_string(Dwarf_Die *die, unsigned int name);
uint64_t die_number(Dwarf_Die *die, unsigned int name);

/* The same for an attribute that refers to another DIE. */
bool die_reference(Dwarf_Die *die, unsigned int name, Dwarf_Die *result);

#endif
