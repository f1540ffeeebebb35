/* SPDX-License-Identifier: MIT */
/* Lines and inline frames from the table that Go's runtime needs, and so no stripping removes. */
#ifndef SYMBOLS_GO_LINES_H
#define SYMBOLS_GO_LINES_H

#include "symbols/source_lines.h"
#include "unwind/go_table.h"

/* Points into the Elf. */
struct go_lines {
	struct go_table table;
	struct scanner data; /* empty unless inline frames have been found in it */
};

/* False if @elf is not a Go program that can be read. */
bool go_lines_open(struct go_lines *lines, Elf *elf);

/* As source_lines_find(). */
void go_lines_find(const struct go_lines *lines, uint64_t address, GArray *frames);

#endif
