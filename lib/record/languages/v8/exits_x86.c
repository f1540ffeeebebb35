// SPDX-License-Identifier: MIT
#include "languages/v8/v8.h"

#define PUSH_RBP 0x55
#define RETURN 0xc3
#define RETURN_AND_POP 0xc2
#define COPY_RSP_TO_RBP "\x48\x89\xe5"

const struct v8_cpu v8_cpu = {
	.newest = 13,
	.known = "those of Node 18, 20, 22 and 24 are known",
	.lowest_map = 1ULL << 32,
	.address_limit = 1ULL << 47,
};

struct v8_exits v8_write_exits(struct assembler *as)
{
	struct v8_exits exits;

	exits.by_fp = as_here(as);
	as_if(as, FP, BELOW, REG(SP), as->on_fault);
	as_set(as, SP, REG(FP));
	exits.pushed = as_here(as);
	as_word(as, FP, REG(SP));
	as_set(as, SP, AT(SP, 8));
	exits.bare = as_here(as);
	as_word(as, IP, REG(SP));
	as_set(as, SP, AT(SP, 8));
	as_end(as, PROFCTL_RECIPE_CALLER);
	return exits;
}

void v8_leave_if_frameless(struct assembler *as, const struct v8_exits *exits)
{
	struct mark framed = as_mark(as);

	as_if(as, INTERRUPTED, EQUAL, NUM(0), framed);
	as_load(as, SCRATCH, REG(IP), 1);
	as_if(as, SCRATCH, EQUAL, NUM(PUSH_RBP), exits->bare);
	as_if(as, SCRATCH, EQUAL, NUM(RETURN), exits->bare);
	as_if(as, SCRATCH, EQUAL, NUM(RETURN_AND_POP), exits->bare);
	as_unless_bytes(as, SCRATCH, REG(IP), COPY_RSP_TO_RBP, framed);
	as_jump(as, exits->pushed);
	as_place(as, framed);
}
