/* SPDX-License-Identifier: MIT */
/* The two kinds of entry in .eh_frame, whether they are read from a file or from loaded code. */
#ifndef UNWIND_ENTRIES_H
#define UNWIND_ENTRIES_H

#include "unwind/scanner.h"

/* What several FDEs have in common. */
struct eh_frame_cie {
	struct scanner instructions;
	uint64_t code_alignment;
	int64_t data_alignment;
	uint64_t return_register;
	uint8_t address_encoding;
	bool has_augmentation_data;
	bool signal_frame;
};

/* The call frame information of about one function. */
struct eh_frame_fde {
	/* Virtual addresses as linked, like a symbol's value; @start is less than @end. */
	uint64_t start;
	uint64_t end;
	const struct eh_frame_cie *cie;
	struct scanner instructions;
};

/*
 * Fills in what a CIE's augmentation says: @letters is its string, and @data what follows the
 * length that a leading 'z' announces. False if the CIE's FDEs cannot be read.
 */
bool eh_frame_parse_augmentation(struct eh_frame_cie *cie, const char *letters, struct scanner data,
				 bool is_32_bit);

#endif
