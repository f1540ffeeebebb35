/* SPDX-License-Identifier: MIT */
/* Go's FDEs do not say where stacks start or are switched. Its symbols do. */
#ifndef UNWIND_GO_H
#define UNWIND_GO_H

#include <glib.h>
#include <libelf.h>

/* If @elf is a Go program, appends a struct eh_frame_fde for each such function of its runtime. */
void go_add_fdes(Elf *elf, GArray *fdes);

#endif
