/* SPDX-License-Identifier: MIT */
/* The frame description entries (FDEs) of an ELF file: about one for each function. */
#ifndef UNWIND_EH_FRAME_H
#define UNWIND_EH_FRAME_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>
#include <libelf.h>

#include "unwind/entries.h"

typedef struct eh_frame EhFrame;

/*
 * Opens .eh_frame, through the program headers if there are no section headers. Returns NULL if
 * the file has none. @elf must outlive the result.
 */
struct eh_frame *eh_frame_open(Elf *elf);
/* The same for .debug_frame. */
struct eh_frame *eh_frame_open_debug(Elf *elf);
void eh_frame_free(struct eh_frame *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EhFrame, eh_frame_free)

/*
 * Gives the FDEs in the file's order, which is not sorted, and passes over malformed ones. Their
 * pointers last as long as @frames.
 */
bool eh_frame_next(struct eh_frame *frames, struct eh_frame_fde *fde);

#endif
