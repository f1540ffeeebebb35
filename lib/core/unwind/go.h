/* SPDX-License-Identifier: MIT */
/*
 * A Go program has no .eh_frame for its Go code, and its .debug_frame, if it is not stripped, does
 * not say where stacks start or are switched. Its runtime's own table of functions tells it all.
 */
#ifndef UNWIND_GO_H
#define UNWIND_GO_H

#include <glib.h>
#include <libelf.h>

/*
 * If @elf is a Go program, puts a struct eh_frame_fde for each function in the place of those in
 * @fdes. Returns what they point into, or NULL.
 */
GByteArray *go_replace_fdes(Elf *elf, GArray *fdes);

#endif
