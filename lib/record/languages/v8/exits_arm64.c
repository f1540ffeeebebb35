// SPDX-License-Identifier: MIT
/*
 * A frame may have saved registers above its record, as that of JSEntry has, and a function takes its
 * arguments off the stack as it returns. So every exit knows only a bound of the caller's SP.
 */
#include "languages/code_arm64.h"
#include "languages/v8/v8.h"

/* stp xA, xB, [sp, #16], the second half of a push of four registers. */
#define PUSH_REST_MASK 0xffff83e0
#define PUSH_REST 0xa90103e0

/* JSEntry saves the registers of C in ten instructions, and restores them in as many. */
#define SAVES_OF_ENTRY 10
#define AFTER_SAVES 0x9e6703ef /* fmov d15, xzr */
#define LAST_RESTORE 0x6cc13fee /* ldp d14, d15, [sp], #16 */

const struct v8_cpu v8_cpu = {
	.newest = 10,
	.known = "that of Node 18 is known on arm64",
	.lowest_map = 1ULL << 16,
	.address_limit = 1ULL << 48,
};

static void end_with_bound(struct assembler *as)
{
	as_set(as, SP, AT(SP, -1));
	as_end(as, PROFCTL_RECIPE_CALLER);
}

struct v8_exits v8_write_exits(struct assembler *as)
{
	struct v8_exits exits;

	exits.by_fp = as_here(as);
	as_if(as, FP, BELOW, REG(SP), as->on_fault);
	as_pop_record(as, FP);
	end_with_bound(as);
	/* To save x29 and x30 changes neither. */
	exits.bare = exits.pushed = as_here(as);
	as_link_register(as, IP);
	end_with_bound(as);
	return exits;
}

/* Goes to @target if @instruction is one of those from @first to @last, counted from IP. */
static void if_near(struct assembler *as, uint32_t instruction, int first, int last,
		    struct mark target)
{
	struct mark next;

	as_set(as, INDEX, AT(IP, first * INSTRUCTION));
	next = as_here(as);
	as_instruction(as, SCRATCH, REG(INDEX));
	as_if(as, SCRATCH, EQUAL, NUM(instruction), target);
	as_set(as, INDEX, AT(INDEX, INSTRUCTION));
	as_if(as, INDEX, BELOW, AT(IP, last * INSTRUCTION + 1), next);
}

void v8_leave_if_frameless(struct assembler *as, const struct v8_exits *exits)
{
	struct mark framed = as_mark(as), filled = as_mark(as);

	as_if(as, INTERRUPTED, EQUAL, NUM(0), framed);
	as_instruction(as, SCRATCH, REG(IP));
	as_if(as, SCRATCH, EQUAL, NUM(PUSH_RECORD), exits->bare);
	as_if(as, SCRATCH, EQUAL, NUM(COPY_SP_TO_FP), exits->pushed);
	as_if(as, SCRATCH, EQUAL, NUM(RETURN), exits->bare);
	/* The places of the context and the function still have those of an earlier call. */
	as_if(as, FP, UNEQUAL, AT(SP, 32), filled);
	as_and(as, SCRATCH, SCRATCH, NUM(PUSH_REST_MASK));
	as_if(as, SCRATCH, EQUAL, NUM(PUSH_REST), exits->by_fp);
	as_place(as, filled);
	/* At the edges of JSEntry, x29 is that of the C++ that called it. */
	if_near(as, AFTER_SAVES, -1, SAVES_OF_ENTRY, exits->bare);
	if_near(as, LAST_RESTORE, 0, SAVES_OF_ENTRY - 2, exits->bare);
	as_place(as, framed);
}
