/* SPDX-License-Identifier: MIT */
/* Machine code as text. */
#ifndef LISTING_INSTRUCTIONS_H
#define LISTING_INSTRUCTIONS_H

#include "arch/isa.h"
#include "symbols/binary.h"

struct instruction {
	uint64_t address;
	uint32_t size;
	/* Not even its length is known, so what follows may be decoded from the wrong byte. */
	bool lost;
	char *text;
	enum isa_flow flow;
	uint64_t target; /* of a call, branch or jump; 0 if that is computed */
};

/* An array of struct instruction that covers the @size bytes at @address without a gap. */
GArray *instructions_decode(struct binary *binary, uint64_t address, size_t size, bool intel,
			    GError **error);

#endif
