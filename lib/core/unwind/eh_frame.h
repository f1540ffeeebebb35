/* SPDX-License-Identifier: MIT */
/* The frame description entries (FDEs) of an ELF file: about one for each function. */
#ifndef UNWIND_EH_FRAME_H
#define UNWIND_EH_FRAME_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>
#include <libelf.h>

#include "unwind/reader.h"

/* On x86-64, the number that stands for the return address among the registers. */
#define EH_FRAME_RETURN_COLUMN 16

/* What several FDEs have in common. */
struct eh_frame_cie {
	struct reader instructions;
	uint64_t code_alignment;
	int64_t data_alignment;
	uint64_t return_register;
	uint8_t address_encoding;
	bool has_augmentation_data;
	bool signal_frame;
};

/* Its pointers last as long as the struct eh_frame. */
struct eh_frame_fde {
	/* Virtual addresses as linked, like a symbol's value; @start is less than @end. */
	uint64_t start;
	uint64_t end;
	const struct eh_frame_cie *cie;
	struct reader instructions;
};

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

/* Gives the FDEs in the file's order, which is not sorted, and passes over malformed ones. */
bool eh_frame_next(struct eh_frame *frames, struct eh_frame_fde *fde);

#endif
