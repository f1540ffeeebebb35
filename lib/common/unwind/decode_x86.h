/* SPDX-License-Identifier: MIT */
/* What an x86-64 instruction does to the general registers, the stack and the flow of control. */
#ifndef UNWIND_DECODE_X86_H
#define UNWIND_DECODE_X86_H

#include <stddef.h>
#include <stdint.h>

enum x86_effect {
	EFFECT_OTHER,
	EFFECT_PADDING,
	EFFECT_MOVE, /* @reg = @base + @value */
	EFFECT_LOAD, /* @reg = *(@base + @value) */
	EFFECT_STORE, /* *(@base + @value) = @reg */
	EFFECT_PUSH, /* of @reg, or NO_REGISTER for anything else */
	EFFECT_POP, /* likewise */
	EFFECT_LEAVE,
	EFFECT_SYSCALL,
	EFFECT_CALL, /* of what is @value bytes past the instruction's end, if it is direct */
	EFFECT_BRANCH, /* to @value likewise, or on to the next instruction */
	/* The rest do not go on to the next instruction. */
	EFFECT_JUMP, /* to @value likewise */
	EFFECT_JUMP_INDIRECT,
	EFFECT_RETURN, /* which takes @value bytes more off the stack */
	EFFECT_TRAP,
	EFFECT_INVALID,
};

#define NO_REGISTER UINT8_MAX

/* Registers are numbered as in DWARF. */
struct x86_instruction {
	int32_t value;
	uint16_t
		written; /* a bit for each register that it may change, besides what @effect says */
	uint8_t effect;
	uint8_t length; /* at least 1 */
	uint8_t reg;
	uint8_t base;
};

/* Reads at most @size bytes, which is at least 1. */
struct x86_instruction x86_decode(const uint8_t *code, size_t size);

struct encoding;

struct x86_instruction x86_instruction_of(const struct encoding *encoding);

#endif
