/* SPDX-License-Identifier: MIT */
/*
 * After -gsplit-dwarf a program has only a skeleton of each unit, with its lines and addresses. The
 * functions are in a split unit, in a .dwo file or a package. libdw can join the two only if it
 * opens the .dwo file itself, so they are joined here.
 */
#ifndef SYMBOLS_SPLIT_UNIT_H
#define SYMBOLS_SPLIT_UNIT_H

#include "symbols/dwp.h"

struct skeleton {
	Dwarf_Die die;
	Dwarf_Half version;
	uint64_t id; /* the compiler's hash of the unit, which both halves have */
	const struct debug_sections *sections;
};

struct split_unit;

/* These fail unless the file has the unit with the skeleton's ID. @dwp must outlive the result. */
struct split_unit *split_unit_from_dwo(struct skeleton *skeleton, const char *path, GError **error);
struct split_unit *split_unit_from_dwp(struct skeleton *skeleton, struct dwp *dwp, GError **error);

/* NULL is fine. */
void split_unit_free(struct split_unit *unit);

typedef struct split_unit SplitUnit;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SplitUnit, split_unit_free)

/* Numbers of files in its DIEs refer to the skeleton's table. */
Dwarf_Die split_unit_root(const struct split_unit *unit);

/* Takes the place of dwarf_ranges(). Start with a @next of 0; the result is 0 at the end. */
ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t next,
			    Dwarf_Addr *base, Dwarf_Addr *low, Dwarf_Addr *high);

#endif
