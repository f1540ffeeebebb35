// SPDX-License-Identifier: MIT
/*
 * Every frame of V8's has a frame pointer. Below that a JavaScript function has its context and itself,
 * and any other frame a small number. Small built-in code has no frame, and counts for the function at FP.
 */
#include "languages/v8/v8.h"

#define CONTEXT (-8)
#define OWN_FUNCTION (-16)
/* Unless the function is optimised. */
#define BYTECODE (-32)

/* Sets SHARED from the frame at FP. */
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
static void write_optimized(struct v8_writer *writer, const struct v8_exits *exits,
			    struct mark unread)
{
	struct assembler *as = &writer->as;
	struct mark unoptimized = as_mark(as), unknown = as_mark(as), unsure = as_mark(as);

	as->on_fault = unknown;
	v8_find_code(writer, unoptimized);
	as->on_fault = unread;
	v8_add_code(writer);
	as_if(as, INTERRUPTED, EQUAL, NUM(0), exits->by_fp);
	as->on_fault = exits->by_fp;
	v8_leave_if_frameless(as, exits);
	as_if(as, FP, BELOW, AT(SP, -OWN_FUNCTION), exits->by_fp);
	/* Before its prologue and after its epilogue, FP is still that of another function. */
	find_own_function(writer, exits->bare);
	as_set(as, INDEX, REG(SHARED));
	v8_find_shared_of_code(writer);
	as_if(as, SHARED, EQUAL, REG(INDEX), exits->by_fp);
	as_jump(as, exits->bare);

	/* Something may be inlined there, and the function at FP must not pass for its callee's caller. */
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
	struct v8_exits exits = v8_write_exits(as);
	struct mark unread = as_here(as), entry;

	as_frame(as, ZERO, NUM(LANGUAGE_JAVASCRIPT));
	as_jump(as, exits.by_fp);

	entry = as_here(as);
	if (is_generated)
		write_optimized(writer, &exits, unread);
	as->on_fault = unread;
	v8_leave_if_frameless(as, &exits);
	find_own_function(writer, exits.by_fp);
	v8_add_function(writer);
	as_jump(as, exits.by_fp);
	return entry;
}
