/* SPDX-License-Identifier: MIT */
/*
 * GCC's record is one JSON value, [generator, passes, entries], in which entries nest as "children".
 * It is hundreds of MB for a C++ file, and ten times that as a tree. So it is cut into its entries
 * as it is read, and the caller parses the few that matter.
 */
#ifndef REMARKS_GCC_ENTRIES_H
#define REMARKS_GCC_ENTRIES_H

#include "remarks/reader.h"

#define GCC_GENERATOR_LEVEL (-1)

/*
 * @text is one object without its children, which came before it. @level is 0 for an entry that is
 * nobody's child.
 */
typedef bool (*gcc_entry_fn)(const GString *text, int level, void *data, GError **error);

/* Visits the generator and each entry, but not the passes. */
bool gcc_entries_visit(const struct record *record, gzFile file, gcc_entry_fn visit, void *data,
		       GError **error);

#endif
