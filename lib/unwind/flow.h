/* SPDX-License-Identifier: MIT */
/* Works out rules for functions that have no FDE, from their instructions. */
#ifndef UNWIND_FLOW_H
#define UNWIND_FLOW_H

#include "unwind/builder.h"
#include "unwind/decode.h"

struct code {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
};

/*
 * Adds rows for all of @code, with frame pointers wherever it is not understood. @entry is the
 * file's entry address. Each instruction decoded takes one from @budget, and work stops at 0.
 */
void flow_compile(struct builder *builder, struct decoder *decoder, const struct code *code,
		  uint64_t entry, size_t *budget);

#endif
