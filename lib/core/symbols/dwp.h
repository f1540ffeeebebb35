/* SPDX-License-Identifier: MIT */
/*
 * A .dwp package: the .dwo files of a program with their sections joined, and an index of each
 * unit's share. Both GNU's version 2, for DWARF 4, and that of DWARF 5.
 */
#ifndef SYMBOLS_DWP_H
#define SYMBOLS_DWP_H

#include "symbols/debug_sections.h"

struct dwp;

/* Reads only the index. */
struct dwp *dwp_open(const char *path, GError **error);

/* NULL is fine. */
void dwp_close(struct dwp *dwp);

typedef struct dwp Dwp;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwp, dwp_close)

const struct elf_file *dwp_file(const struct dwp *dwp);

/* @version is that of the unit's DWARF. */
bool dwp_has_unit(const struct dwp *dwp, uint64_t id, unsigned int version, GError **error);

/* Fills empty @sections with what the unit's .dwo file had. */
bool dwp_read_unit(struct dwp *dwp, uint64_t id, struct debug_sections *sections, GError **error);

#endif
