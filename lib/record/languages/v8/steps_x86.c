// SPDX-License-Identifier: MIT
/*
 * Every frame of V8's has rbp. Below that a JavaScript function has its context and itself, and any
 * other frame a small number. Small built-in code has no frame, and counts for the function at rbp.
 */
#include "languages/v8/v8.h"

#define CONTEXT (-8)
#define OWN_FUNCTION (-16)
/* Unless the function is optimised. */
#define BYTECODE (-32)

#define PUSH_RBP 0x55
#define RETURN 0xc3
#define RETURN_AND_POP 0xc2
#define COPY_RSP_TO_RBP "\x48\x89\xe5"

struct exits {
	/* The return address is on top of the stack, or below the saved rbp there, or at rbp. */
	struct mark bare, pushed, by_rbp;
};

static struct exits write_exits(struct assembler *as)
{
	struct exits exits;

	exits.by_rbp = as_here(as);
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

/* Takes an exit if the instruction at IP shows that there is no frame just now. */
static void leave_if_frameless(struct assembler *as, const struct exits *exits)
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

/* Sets SHARED from the frame at rbp. */
static void find_own_function(struct v8_writer *writer, struct mark none)
{
	struct assembler *as = &writer->as;

	as_if(as, FP, BELOW, AT(SP, -OWN_FUNCTION), none);
	as_word(as, SCRATCH, AT(FP, CONTEXT));
	as_and(as, SCRATCH, SCRATCH, NUM(1));
	as_if(as, SCRATCH, EQUAL, NUM(0), none);
	as_word(as, FUNCTION, AT(FP, OWN_FUNCTION));
	v8_find_shared(writer, none);
}

/* Optimised code says itself whose it is, and what is inlined into it. */
static void write_optimized(struct v8_writer *writer, const struct exits *exits, struct mark unread)
{
	struct assembler *as = &writer->as;
	struct mark unoptimized = as_mark(as), unknown = as_mark(as), unsure = as_mark(as);

	as->on_fault = unknown;
	v8_find_code(writer, unoptimized);
	as->on_fault = unread;
	v8_add_code(writer);
	as_if(as, INTERRUPTED, EQUAL, NUM(0), exits->by_rbp);
	as->on_fault = exits->by_rbp;
	leave_if_frameless(as, exits);
	as_if(as, FP, BELOW, AT(SP, -OWN_FUNCTION), exits->by_rbp);
	/* Before its prologue and after its epilogue, rbp is still that of another function. */
	find_own_function(writer, exits->bare);
	as_set(as, INDEX, REG(SHARED));
	v8_find_shared_of_code(writer);
	as_if(as, SHARED, EQUAL, REG(INDEX), exits->by_rbp);
	as_jump(as, exits->bare);

	/* Something may be inlined there, and the function at rbp must not pass for its callee's caller. */
	as_place(as, unknown);
	as->on_fault = unsure;
	as_word(as, OBJECT, AT(FP, BYTECODE));
	v8_unless_bytecode(writer, OBJECT, unsure);
	as_jump(as, unoptimized);
	as_place(as, unsure);
	as_frame(as, ZERO, NUM(LANGUAGE_JAVASCRIPT));
	as_place(as, unoptimized);
}

struct mark v8_write_run(struct v8_writer *writer, bool is_generated)
{
	struct assembler *as = &writer->as;
	struct exits exits = write_exits(as);
	struct mark unread = as_here(as), entry;

	as_frame(as, ZERO, NUM(LANGUAGE_JAVASCRIPT));
	as_jump(as, exits.by_rbp);

	entry = as_here(as);
	if (is_generated)
		write_optimized(writer, &exits, unread);
	as->on_fault = unread;
	leave_if_frameless(as, &exits);
	find_own_function(writer, exits.by_rbp);
	v8_add_function(writer);
	as_jump(as, exits.by_rbp);
	return entry;
}
