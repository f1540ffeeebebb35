// SPDX-License-Identifier: MIT
/*
 * From a frame to its caller. At a return address every frame is whole. An interrupted one may be half
 * built or half gone, and then the instructions say how far; where they do not, the stack is broken.
 */
#include "languages/code_arm64.h"
#include "languages/hotspot/hotspot.h"

/* In an interpreted frame, from x29. */
#define SENDER_SP (-8)
#define LAST_SP (-16)
#define FRAME_METHOD (-24)
#define FRAME_BYTECODE (-72)
#define FIXED_FRAME_SIZE 80
#define BYTECODE_REGISTER 22

#define MAX_STUB_FRAME 512
/* From a loop's record to its last jump. */
#define MAX_LOOP_END (16 * INSTRUCTION)
/* From the start of a prologue to where it saves x29 and x30. */
#define BEFORE_SAVE (3 * INSTRUCTION)
/* From where an epilogue restores those to its return; or from a push to its call. */
#define MAX_LOOK_BACK (6 * INSTRUCTION)
/* A stub that looks for a method in the tables of interfaces. */
#define MAX_DISPATCH (48 * INSTRUCTION)

#define SAVE_SENDER_SP 0xa90437ff /* stp xzr, x13, [sp, #64] */
#define DROP_PAIR 0x910043ff /* add sp, sp, #16 */
#define POP_AFTER_LEAF 0xa8c133e8 /* ldp x8, x12, [sp], #16 */
#define CALL_X8 0xd63f0100
#define JUMP_TO_X8 0xd61f0100
#define LOAD_FROM_METHOD(offset) (0xf9400188 | (offset) / 8 << 10) /* ldr x8, [x12, #offset] */

/* The instructions that have @bits where @mask has any. */
struct kind {
	uint32_t mask, bits;
};

static const struct kind saves_record = { 0xffc07fff, 0xa9007bfd }; /* stp x29, x30, [sp, #N] */
static const struct kind restores_record = { 0xffc07fff, 0xa9407bfd }; /* ldp, the same */
static const struct kind pushes_pair = { 0xfbc003e0, 0xa98003e0 }; /* stp A, B, [sp, #-N]! */
static const struct kind pops_pair = { 0xfbc003e0, 0xa8c003e0 }; /* ldp A, B, [sp], #N */
static const struct kind lowers_sp = { 0xe50003ff, 0xc10003ff }; /* sub sp, sp, N or xN */
static const struct kind raises_sp = { 0xe50003ff, 0x810003ff }; /* add, the same */
static const struct kind jumps = { 0xfc000000, 0x14000000 };
static const struct kind jumps_by_register = { 0xffbffc1f, 0xd61f0000 }; /* br, ret */
static const struct kind calls = { 0xfc000000, 0x94000000 };
static const struct kind calls_by_register = { 0xfffffc1f, 0xd63f0000 };
static const struct kind branches_by_flags = { 0xff000000, 0x54000000 };
static const struct kind branches_by_zero = { 0x7e000000, 0x34000000 };

const struct hotspot_cpu hotspot_cpu = { "-aarch64 JRE (", 17, 17, "17 is known on arm64" };

/* The instruction is in POOL. */
static void if_kind(struct assembler *as, struct kind wanted, struct mark target)
{
	as_and(as, SCRATCH, POOL, NUM(wanted.mask));
	as_if(as, SCRATCH, EQUAL, NUM(wanted.bits), target);
}

static void unless_after_call(struct assembler *as, struct mark target)
{
	struct mark called = as_mark(as);

	as_instruction(as, POOL, AT(IP, -INSTRUCTION));
	if_kind(as, calls, called);
	if_kind(as, calls_by_register, called);
	as_jump(as, target);
	as_place(as, called);
}

static void if_in_interpreter(struct assembler *as, int address, struct mark target)
{
	struct mark outside = as_mark(as);

	as_if(as, address, BELOW, REG(INTERPRETER_START), outside);
	as_if(as, address, BELOW, REG(INTERPRETER_END), target);
	as_place(as, outside);
}

void hotspot_unless_loop_ends(struct hotspot_writer *writer, struct mark target)
{
	struct assembler *as = &writer->as;
	struct mark next, branch = as_mark(as);

	as_set(as, STREAM, REG(IP));
	next = as_here(as);
	as_if(as, STREAM, NOT_BELOW, REG(HIGH), target);
	as_if(as, STREAM, NOT_BELOW, AT(IP, MAX_LOOP_END), target);
	as_instruction(as, POOL, REG(STREAM));
	as_set(as, STREAM, AT(STREAM, INSTRUCTION));
	if_kind(as, branches_by_flags, branch);
	if_kind(as, branches_by_zero, branch);
	as_jump(as, next);

	/* Bits 5 to 23 have the distance, in instructions. */
	as_place(as, branch);
	as_left(as, SCRATCH, POOL, NUM(40));
	as_op(as, PROFCTL_OP_SHIFT_SIGNED, SCRATCH, SCRATCH, NUM(45));
	as_left(as, SCRATCH, SCRATCH, NUM(2));
	as_add(as, SCRATCH, SCRATCH, AT(STREAM, -INSTRUCTION));
	as_if(as, SCRATCH, BELOW, REG(CODE_START), next);
	as_if(as, SCRATCH, NOT_BELOW, AT(LOW, 1), next);
}

/*
 * Until a method has set x29, and once it has restored that, the frame there may be one far out, with
 * compiled ones between. So if that frame is in a call, x30 must show that the call is the interpreter's.
 */
static void place_interrupted(struct hotspot_writer *writer, struct mark saved,
			      struct mark no_place, struct mark unsure)
{
	struct assembler *as = &writer->as;
	struct mark own = as_mark(as), elsewhere = as_mark(as);

	as_instruction(as, POOL, REG(IP));
	as_if(as, POOL, EQUAL, NUM(SAVE_SENDER_SP), unsure);
	as_word(as, SCRATCH, AT(FP, LAST_SP));
	as_if(as, SCRATCH, EQUAL, NUM(0), own);
	as_link_register(as, LOW);
	if_in_interpreter(as, LOW, saved);
	as_jump(as, unsure);

	as_place(as, own);
	as_op(as, PROFCTL_OP_CPU_REGISTER, LOW, BYTECODE_REGISTER, REG(ZERO));
	hotspot_find_bytecode(writer, LOW, elsewhere);
	as_jump(as, writer->add_interpreted);
	/* A native method has no bytecode, and x22 is 0 or where that would start. */
	as_place(as, elsewhere);
	as_if(as, SCRATCH, UNEQUAL, NUM(0), unsure);
	as_if(as, LOW, EQUAL, NUM(0), no_place);
	as_if(as, PLACE, EQUAL, NUM(0), no_place);
	as_jump(as, unsure);
}

void hotspot_write_interpreter_step(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark saved = as_mark(as), no_place = as_mark(as), unsure = as_mark(as);

	as->on_fault = unsure;
	as_if(as, FP, BELOW, AT(SP, FIXED_FRAME_SIZE), unsure);
	as_word(as, METHOD, AT(FP, FRAME_METHOD));
	hotspot_load(writer, CONST_METHOD, METHOD, "Method::_constMethod");
	as_if(as, INTERRUPTED, EQUAL, NUM(0), saved);
	place_interrupted(writer, saved, no_place, unsure);
	as_place(as, saved);
	as_word(as, LOW, AT(FP, FRAME_BYTECODE));
	hotspot_find_bytecode(writer, LOW, no_place);
	as_jump(as, writer->add_interpreted);
	as_place(as, no_place);
	as_set(as, PLACE, NUM(UINT32_MAX));
	as_jump(as, writer->add_interpreted);

	as_place(as, unsure);
	as_frame(as, ZERO, NUM(LANGUAGE_JAVA));
	as_end(as, PROFCTL_RECIPE_BROKEN);

	as->on_fault = writer->broken;
	as_place(as, writer->added_interpreted);
	as_word(as, SP, AT(FP, SENDER_SP));
	as_word(as, IP, AT(FP, 8));
	as_word(as, FP, REG(FP));
	hotspot_go_on(writer);
}

/* At a return address, with the frame's size in words in SCRATCH. A call of C has 16 bytes more. */
static void leave_after_call(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark pushed = as_mark(as), placed = as_mark(as);

	as_and(as, POOL, SP, NUM(1));
	as_if(as, POOL, UNEQUAL, NUM(0), writer->broken);
	as_instruction(as, POOL, REG(IP));
	as_if(as, POOL, EQUAL, NUM(POP_AFTER_LEAF), pushed);
	as_if(as, POOL, UNEQUAL, NUM(DROP_PAIR), placed);
	as_instruction(as, POOL, AT(IP, -INSTRUCTION));
	as_if(as, POOL, UNEQUAL, NUM(CALL_X8), placed);
	as_place(as, pushed);
	as_set(as, SP, AT(SP, 16));
	as_place(as, placed);
	hotspot_leave_whole_frame(writer);
}

/* How far an interrupted frame is built. */
struct stages {
	/* Not at all; room is made but nothing saved; only x29 and x30 are pushed; all of it. */
	struct mark bare, empty, pushed, whole;
};

/* Code that a running loop is moved to has a prologue of its own, so this goes by what is ahead. */
static void look_ahead(struct assembler *as, const struct stages *stages)
{
	as_instruction(as, POOL, REG(IP));
	as_if(as, POOL, EQUAL, NUM(POP_RECORD), stages->pushed);
	if_kind(as, saves_record, stages->empty);
	for (int64_t ahead = INSTRUCTION; ahead <= BEFORE_SAVE; ahead += INSTRUCTION) {
		as_instruction(as, POOL, AT(IP, ahead));
		if_kind(as, saves_record, stages->bare);
	}
}

/* Finds the last instruction of the prologue before IP that did anything to the frame. */
static void read_prologue(struct assembler *as, const struct stages *stages)
{
	struct mark next;

	as_set(as, STREAM, REG(IP));
	next = as_here(as);
	as_if(as, CODE_START, NOT_BELOW, REG(STREAM), stages->bare);
	as_set(as, STREAM, AT(STREAM, -INSTRUCTION));
	as_instruction(as, POOL, REG(STREAM));
	as_if(as, POOL, EQUAL, NUM(PUSH_RECORD), stages->pushed);
	if_kind(as, lowers_sp, stages->whole);
	as_jump(as, next);
}

/* The same past the prologue, whose last instruction ends at HIGH. A push there is of unknown size. */
static void look_back(struct hotspot_writer *writer, const struct stages *stages)
{
	struct assembler *as = &writer->as;
	struct mark next, raised = as_mark(as);

	as_set(as, STREAM, REG(IP));
	next = as_here(as);
	as_if(as, HIGH, NOT_BELOW, REG(STREAM), stages->whole);
	as_set(as, STREAM, AT(STREAM, -INSTRUCTION));
	as_if(as, STREAM, BELOW, AT(IP, -MAX_LOOK_BACK), stages->whole);
	as_instruction(as, POOL, REG(STREAM));
	as_if(as, POOL, EQUAL, NUM(POP_RECORD), stages->bare);
	if_kind(as, jumps, stages->whole);
	if_kind(as, jumps_by_register, stages->whole);
	if_kind(as, saves_record, stages->whole);
	if_kind(as, pops_pair, stages->whole);
	if_kind(as, pushes_pair, writer->broken);
	if_kind(as, lowers_sp, writer->broken);
	if_kind(as, raises_sp, raised);
	as_jump(as, next);

	as_place(as, raised);
	as_instruction(as, POOL, AT(STREAM, -INSTRUCTION));
	if_kind(as, restores_record, stages->bare);
	as_jump(as, stages->whole);
}

/* LOW has the size of the whole frame, in bytes. */
static void write_exits(struct hotspot_writer *writer, const struct stages *stages)
{
	struct assembler *as = &writer->as;
	struct mark check = as_mark(as), sound = as_mark(as);

	as_place(as, stages->empty);
	as_add(as, SP, SP, REG(LOW));
	as_place(as, stages->bare);
	as_link_register(as, IP);
	as_jump(as, check);
	as_place(as, stages->whole);
	as_add(as, SP, SP, AT(LOW, -16));
	as_place(as, stages->pushed);
	as_pop_record(as, SP);
	/* Code out of line may have moved the stack pointer in a way that was not seen. */
	as_place(as, check);
	if_in_interpreter(as, IP, sound);
	unless_after_call(as, writer->broken);
	as_place(as, sound);
	hotspot_go_on(writer);
}

void hotspot_write_compiled_step(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct stages stages = { as_mark(as), as_mark(as), as_mark(as), as_mark(as) };
	struct mark interrupted = as_mark(as), in_body = as_mark(as);

	hotspot_add_compiled(writer);
	hotspot_load(writer, SCRATCH, BLOB, "CodeBlob::_frame_size");
	as_if(as, INTERRUPTED, UNEQUAL, NUM(0), interrupted);
	as_if(as, SCRATCH, EQUAL, NUM(0), writer->broken);
	leave_after_call(writer);

	as_place(as, interrupted);
	as_left(as, LOW, SCRATCH, NUM(3));
	as_if(as, LOW, EQUAL, NUM(0), stages.bare);
	look_ahead(as, &stages);
	hotspot_load(writer, HIGH, BLOB, "CodeBlob::_frame_complete_offset");
	as_add(as, HIGH, HIGH, REG(CODE_START));
	as_if(as, IP, NOT_BELOW, REG(HIGH), in_body);
	read_prologue(as, &stages);
	as_place(as, in_body);
	look_back(writer, &stages);
	write_exits(writer, &stages);
}

/* Goes to @target in a stub that finds the method of a virtual call, which leaves the stack alone. */
static void if_dispatching(struct hotspot_writer *writer, struct mark target)
{
	uint32_t load = LOAD_FROM_METHOD(vm_offset(&writer->vm, "Method::_from_compiled_entry"));
	struct assembler *as = &writer->as;
	struct mark next, jump = as_mark(as), other = as_mark(as);

	as_set(as, STREAM, AT(IP, -INSTRUCTION));
	next = as_here(as);
	as_set(as, STREAM, AT(STREAM, INSTRUCTION));
	as_instruction(as, POOL, REG(STREAM));
	if_kind(as, jumps_by_register, jump);
	as_if(as, STREAM, BELOW, AT(IP, MAX_DISPATCH), next);
	as_jump(as, other);
	as_place(as, jump);
	as_word(as, POOL, AT(STREAM, -INSTRUCTION));
	as_if(as, POOL, EQUAL, NUM(BOTH(load, JUMP_TO_X8)), target);
	as_place(as, other);
}

/* x30, which is in LOW, is still that which the stub saved, or leads back from a call of its own. */
static void if_framed(struct hotspot_writer *writer, struct mark target)
{
	struct assembler *as = &writer->as;
	struct mark no = as_mark(as);

	as_subtract(as, SCRATCH, FP, REG(SP));
	as_if(as, SCRATCH, NOT_BELOW, NUM(MAX_STUB_FRAME), no);
	as_word(as, SCRATCH, AT(FP, 8));
	as_if(as, SCRATCH, EQUAL, REG(LOW), target);
	hotspot_load(writer, HIGH, BLOB, "CodeBlob::_size");
	as_subtract(as, SCRATCH, LOW, REG(BLOB));
	as_if(as, SCRATCH, BELOW, REG(HIGH), target);
	as_place(as, no);
}

/* A stub has a frame of a known size, or one with x29, or none. That which calls Java has x29. */
void hotspot_write_stub_step(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark by_fp = as_mark(as), unsized = as_mark(as), interrupted = as_mark(as);
	struct mark bare = as_mark(as), from_interpreter = as_mark(as);

	as->on_fault = writer->broken;
	as_if(as, INTERRUPTED, UNEQUAL, NUM(0), interrupted);
	hotspot_load(writer, SCRATCH, BLOB, "CodeBlob::_frame_size");
	as_if(as, SCRATCH, EQUAL, NUM(0), unsized);
	as_if(as, SCRATCH, NOT_BELOW, NUM(INT32_MAX), unsized);
	leave_after_call(writer);

	as_place(as, interrupted);
	as_link_register(as, LOW);
	as_instruction(as, POOL, REG(IP));
	as_if(as, POOL, EQUAL, NUM(RETURN), bare);
	if_in_interpreter(as, LOW, from_interpreter);
	if_framed(writer, by_fp);
	if_dispatching(writer, bare);
	as_jump(as, writer->broken);
	/* Its frame is found by x29 alone. The record there is the stub's if no such frame has room. */
	as_place(as, from_interpreter);
	as_if(as, FP, NOT_BELOW, AT(SP, FIXED_FRAME_SIZE), bare);
	if_framed(writer, by_fp);
	as_jump(as, writer->broken);
	as_place(as, bare);
	as_set(as, IP, REG(LOW));
	as_end(as, PROFCTL_RECIPE_CALLER);

	as_place(as, unsized);
	unless_after_call(as, writer->broken);
	as_place(as, by_fp);
	as_if(as, FP, BELOW, REG(SP), writer->broken);
	as_pop_record(as, FP);
	as_end(as, PROFCTL_RECIPE_CALLER);
}
