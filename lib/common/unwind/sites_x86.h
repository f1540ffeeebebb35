/* SPDX-License-Identifier: MIT */
/* Code as an array of its instructions, linked by their jumps. */
#ifndef UNWIND_SITES_X86_H
#define UNWIND_SITES_X86_H

#include "unwind/flow.h"
#include "unwind/frame_x86.h"

enum x86_standing {
	SITE_OPEN,
	SITE_KNOWN, /* @frame holds */
	/* Nothing is concluded from these or for them. */
	SITE_UNKNOWABLE,
	SITE_FOREIGN, /* it does not keep to the ABI */
	SITE_STUB,
	SITE_ENTRY,
	SITE_BORDER, /* no instruction: there is one before and after each struct flow_code */
};

/* Sites refer to each other by index. Number 0 is a border, and so stands for none. */
struct x86_site {
	uint32_t place; /* from the first code's address */
	uint32_t target; /* of a direct jump */
	uint32_t first_jumper; /* the last, by address, of those whose target this is */
	uint32_t next_jumper; /* to the same target */
	struct x86_instruction instruction;
	struct x86_frame frame; /* before the instruction */
	uint8_t standing;
	uint8_t stub;
	bool is_called;
	bool may_be_data;
};

/* Fills @sites. The other arguments and the result are those of flow_find_rules(). */
bool x86_sites_read(struct vector *sites, const struct flow_code *codes, size_t count,
		    uint64_t entry);
bool x86_sites_write(const struct vector *sites, uint64_t address, struct vector *rows);

static inline bool x86_site_goes_on(const struct x86_site *site)
{
	return site->instruction.effect < EFFECT_JUMP;
}

#endif
