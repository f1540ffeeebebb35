// SPDX-License-Identifier: MIT
/*
 * From a frame to its caller. At a return address every frame is whole. An interrupted one may be half
 * built or half gone, and then the instructions say how far; where they do not, the stack is broken.
 */
#include <string.h>

#include "languages/hotspot/hotspot.h"

/* In an interpreted frame, from rbp. */
#define SENDER_SP (-8)
#define LAST_SP (-16)
#define FRAME_METHOD (-24)
#define FRAME_BYTECODE (-64)
#define FIXED_FRAME_SIZE 72
/* r13 has the place in the bytecode, and the caller's stack pointer during a call. */
#define BYTECODE_REGISTER 13

#define MAX_STUB_FRAME 512
/* From a loop's record to its last jump. */
#define MAX_LOOP_END 48

#define PUSH_RBP "\x55"
#define POP_RBP "\x5d"
#define RETURN "\xc3"
#define COPY_RSP_TO_RBP "\x48\x8b\xec"
#define TOUCH_STACK "\x89\x84\x24"
#define SUBTRACT_BYTE "\x48\x83\xec"
#define SUBTRACT_LONG "\x48\x81\xec"
#define POLL_BY_RSP "\x49\x3b"
#define JUMP_IF_ABOVE "\x0f\x87"
#define LOAD_POLL_PAGE "\x4d\x8b\x97"
#define POLL_AND_RETURN "\x41\x85\x02\xc3"

const struct hotspot_cpu hotspot_cpu = { "-amd64 JRE (", 11, 25, "11 to 25 are known" };

/* The return address is on top, or below the saved rbp. Returns the former; the latter comes first. */
static struct mark pop_frame(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark bare;

	as_word(as, FP, REG(SP));
	as_set(as, SP, AT(SP, 8));
	bare = as_here(as);
	as_word(as, IP, REG(SP));
	as_set(as, SP, AT(SP, 8));
	hotspot_go_on(writer);
	return bare;
}

static void if_bytes(struct assembler *as, struct operand at, const char *bytes, struct mark target)
{
	struct mark other = as_mark(as);

	as_unless_memory(as, SCRATCH, at, bytes, strlen(bytes), other);
	as_jump(as, target);
	as_place(as, other);
}

/* It does not know where instructions start, so it can be misled, but only to a neighbouring record. */
void hotspot_unless_loop_ends(struct hotspot_writer *writer, struct mark target)
{
	struct assembler *as = &writer->as;
	struct mark next, is_short = as_mark(as), is_long = as_mark(as), aimed = as_mark(as);

	as_set(as, STREAM, REG(IP));
	next = as_here(as);
	as_if(as, STREAM, NOT_BELOW, REG(HIGH), target);
	as_if(as, STREAM, NOT_BELOW, AT(IP, MAX_LOOP_END), target);
	as_load(as, POOL, REG(STREAM), 2);
	as_set(as, STREAM, AT(STREAM, 1));
	as_and(as, SCRATCH, POOL, NUM(0x80f0));
	as_if(as, SCRATCH, EQUAL, NUM(0x8070), is_short); /* jcc, backwards */
	as_and(as, SCRATCH, POOL, NUM(0xf0ff));
	as_if(as, SCRATCH, EQUAL, NUM(0x800f), is_long); /* jcc */
	as_jump(as, next);

	as_place(as, is_short);
	as_load_signed(as, SCRATCH, REG(STREAM), 1);
	as_add(as, SCRATCH, SCRATCH, AT(STREAM, 1));
	as_jump(as, aimed);
	as_place(as, is_long);
	as_load_signed(as, SCRATCH, AT(STREAM, 1), 4);
	as_add(as, SCRATCH, SCRATCH, AT(STREAM, 5));
	as_place(as, aimed);
	as_if(as, SCRATCH, BELOW, REG(CODE_START), next);
	as_if(as, SCRATCH, NOT_BELOW, AT(LOW, 1), next);
}

/*
 * The interpreter was interrupted outside the bytecode of the frame at rbp. If that frame is in a call,
 * and nothing but the callee's beginnings lies between, the tick is the caller's.
 */
static void unless_in_call(struct hotspot_writer *writer, struct mark target)
{
	struct assembler *as = &writer->as;
	struct mark absolute = as_mark(as), proven = as_mark(as);

	as_word(as, HIGH, AT(FP, LAST_SP));
	as_if(as, HIGH, EQUAL, NUM(0), target);
	/* From Java 22 on, it is a number of words from rbp. */
	as_if(as, HIGH, BELOW, NUM(INT64_MAX), absolute);
	as_left(as, HIGH, HIGH, NUM(3));
	as_add(as, HIGH, HIGH, REG(FP));
	as_place(as, absolute);
	as_if(as, HIGH, EQUAL, REG(LOW), proven);
	as_if(as, SP, BELOW, AT(HIGH, -8), target);
	as_place(as, proven);
}

void hotspot_write_interpreter_step(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark saved = as_mark(as), no_place = as_mark(as), elsewhere = as_mark(as);
	struct mark unfinished = as_mark(as), unsure = as_mark(as);

	as->on_fault = writer->broken;
	as_if(as, FP, BELOW, AT(SP, FIXED_FRAME_SIZE), unfinished);
	as_word(as, METHOD, AT(FP, FRAME_METHOD));
	hotspot_load(writer, CONST_METHOD, METHOD, "Method::_constMethod");
	as_if(as, INTERRUPTED, EQUAL, NUM(0), saved);
	as_op(as, PROFCTL_OP_CPU_REGISTER, LOW, BYTECODE_REGISTER, REG(ZERO));
	hotspot_find_bytecode(writer, LOW, elsewhere);
	as_jump(as, writer->add_interpreted);

	as_place(as, elsewhere);
	/* A native method has no bytecode, and r13 is where that would start. */
	as_if(as, PLACE, EQUAL, NUM(0), no_place);
	unless_in_call(writer, unsure);
	as_place(as, saved);
	as_word(as, LOW, AT(FP, FRAME_BYTECODE));
	hotspot_find_bytecode(writer, LOW, no_place);
	as_jump(as, writer->add_interpreted);
	as_place(as, no_place);
	as_set(as, PLACE, NUM(UINT32_MAX));
	as_jump(as, writer->add_interpreted);

	as_place(as, unfinished);
	as_if(as, FP, BELOW, REG(SP), unsure);
	as_if(as, FP, UNEQUAL, REG(SP), writer->added_interpreted);
	as_op(as, PROFCTL_OP_CPU_REGISTER, SP, BYTECODE_REGISTER, REG(ZERO));
	as_word(as, IP, AT(FP, 8));
	as_word(as, FP, REG(FP));
	hotspot_go_on(writer);
	as_place(as, unsure);
	as_frame(as, ZERO, NUM(LANGUAGE_JAVA));
	as_end(as, PROFCTL_RECIPE_BROKEN);

	as_place(as, writer->added_interpreted);
	as_word(as, SP, AT(FP, SENDER_SP));
	as_word(as, IP, AT(FP, 8));
	as_word(as, FP, REG(FP));
	hotspot_go_on(writer);
}

/* Follows the prologue from LOW up to IP. HIGH counts the pushes. */
static void read_prologue(struct hotspot_writer *writer, struct mark bare, struct mark pushed,
			  struct mark whole)
{
	static const struct {
		const char *bytes;
		int size, pushes;
	} instructions[] = { { TOUCH_STACK, 7, 0 }, { PUSH_RBP, 1, 1 }, { COPY_RSP_TO_RBP, 3, 0 } };
	struct assembler *as = &writer->as;
	struct mark next, reached = as_mark(as);

	as_set(as, HIGH, NUM(0));
	next = as_here(as);
	as_if(as, LOW, NOT_BELOW, REG(IP), reached);
	for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++) {
		struct mark other = as_mark(as);

		as_unless_memory(as, SCRATCH, REG(LOW), instructions[i].bytes,
				 strlen(instructions[i].bytes), other);
		as_set(as, LOW, AT(LOW, instructions[i].size));
		as_set(as, HIGH, AT(HIGH, instructions[i].pushes));
		as_jump(as, next);
		as_place(as, other);
	}
	if_bytes(as, REG(LOW), SUBTRACT_BYTE, whole);
	as_unless_bytes(as, SCRATCH, REG(LOW), SUBTRACT_LONG, writer->broken);
	as_if(as, HIGH, UNEQUAL, NUM(0), whole);
	as_if(as, IP, UNEQUAL, AT(LOW, 7), whole);
	/* It has made room without pushing rbp, and stores that next. */
	as_load(as, SCRATCH, AT(LOW, 3), 4);
	as_add(as, SP, SP, REG(SCRATCH));
	as_place(as, reached);
	as_if(as, HIGH, EQUAL, NUM(0), bare);
	as_jump(as, pushed);
}

/* After the frame is gone, a method asks whether the thread is to stop, and then returns. */
static void read_epilogue(struct assembler *as, struct mark bare, struct mark pushed)
{
	struct mark no_jump = as_mark(as), no_load = as_mark(as), no_poll = as_mark(as);

	if_bytes(as, REG(IP), POP_RBP, pushed);
	if_bytes(as, REG(IP), RETURN, bare);
	if_bytes(as, REG(IP), POLL_AND_RETURN, bare);
	as_unless_bytes(as, SCRATCH, REG(IP), POLL_BY_RSP, no_poll);
	if_bytes(as, AT(IP, 2), "\xa7", bare);
	if_bytes(as, AT(IP, 2), "\x67", bare);
	as_place(as, no_poll);
	as_unless_bytes(as, SCRATCH, REG(IP), JUMP_IF_ABOVE, no_jump);
	if_bytes(as, AT(IP, 6), RETURN, bare);
	as_place(as, no_jump);
	as_unless_bytes(as, SCRATCH, REG(IP), LOAD_POLL_PAGE, no_load);
	if_bytes(as, AT(IP, 7), POLL_AND_RETURN, bare);
	as_place(as, no_load);
}

void hotspot_write_compiled_step(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark whole = as_mark(as), pushed = as_mark(as), interrupted = as_mark(as);
	struct mark in_body = as_mark(as), bare;

	hotspot_add_compiled(writer);
	as_if(as, INTERRUPTED, UNEQUAL, NUM(0), interrupted);
	as_place(as, whole);
	hotspot_load(writer, SCRATCH, BLOB, "CodeBlob::_frame_size");
	as_if(as, SCRATCH, EQUAL, NUM(0), writer->broken);
	hotspot_leave_whole_frame(writer);
	as_place(as, pushed);
	bare = pop_frame(writer);

	as_place(as, interrupted);
	hotspot_load(writer, SCRATCH, BLOB, "CodeBlob::_frame_size");
	as_if(as, SCRATCH, EQUAL, NUM(0), bare);
	hotspot_load(writer, SCRATCH, BLOB, "CodeBlob::_frame_complete_offset");
	as_if(as, SCRATCH, BELOW, REG(PLACE), in_body);
	hotspot_load_address(writer, LOW, "nmethod::_verified_entry_point", CODE_START,
			     "nmethod::_verified_entry_offset");
	read_prologue(writer, bare, pushed, whole);
	as_place(as, in_body);
	read_epilogue(as, bare, pushed);
	as_jump(as, whole);
}

/* Goes to @target if the top of the stack is where a call in the code cache returns to. */
static void if_returns_at_once(struct hotspot_writer *writer, struct mark target)
{
	struct assembler *as = &writer->as;
	struct mark no = as_mark(as), not_interpreter = as_mark(as);

	as_word(as, LOW, REG(SP));
	as_if(as, LOW, BELOW, REG(INTERPRETER_START), not_interpreter);
	as_if(as, LOW, BELOW, REG(INTERPRETER_END), target);
	as_place(as, not_interpreter);
	hotspot_load(writer, SCRATCH, ZERO, "CodeCache::_low_bound");
	as_if(as, LOW, BELOW, REG(SCRATCH), no);
	hotspot_load(writer, SCRATCH, ZERO, "CodeCache::_high_bound");
	as_if(as, LOW, NOT_BELOW, REG(SCRATCH), no);
	if_bytes(as, AT(LOW, -5), "\xe8", target);
	if_bytes(as, AT(LOW, -2), "\xff", target);
	as_place(as, no);
}

/* A stub has a frame of a known size, or one with rbp, or none. That which calls Java has rbp. */
void hotspot_write_stub_step(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark by_rbp = as_mark(as), unsized = as_mark(as), pushed = as_mark(as);
	struct mark interrupted = as_mark(as), bare;

	as->on_fault = writer->broken;
	as_if(as, INTERRUPTED, UNEQUAL, NUM(0), interrupted);
	hotspot_load(writer, SCRATCH, BLOB, "CodeBlob::_frame_size");
	as_if(as, SCRATCH, EQUAL, NUM(0), unsized);
	as_if(as, SCRATCH, NOT_BELOW, NUM(INT32_MAX), unsized);
	hotspot_leave_whole_frame(writer);
	as_place(as, pushed);
	bare = pop_frame(writer);

	as_place(as, interrupted);
	if_bytes(as, REG(IP), COPY_RSP_TO_RBP, pushed);
	if_returns_at_once(writer, bare);
	as_subtract(as, SCRATCH, FP, REG(SP));
	as_if(as, SCRATCH, BELOW, NUM(MAX_STUB_FRAME), by_rbp);
	as_jump(as, writer->broken);
	/* A virtual thread's outermost frame returns to a stub that no call leads from. */
	as_place(as, unsized);
	if_bytes(as, AT(IP, -2), "\xff", by_rbp);
	as_unless_bytes(as, SCRATCH, AT(IP, -5), "\xe8", writer->broken);
	as_place(as, by_rbp);
	as_if(as, FP, BELOW, REG(SP), writer->broken);
	as_set(as, SP, AT(FP, 16));
	as_word(as, IP, AT(FP, 8));
	as_word(as, FP, REG(FP));
	as_end(as, PROFCTL_RECIPE_CALLER);
}
