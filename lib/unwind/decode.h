/* SPDX-License-Identifier: MIT */
/* What an x86-64 instruction does to the stack and to the flow of control. */
#ifndef UNWIND_DECODE_H
#define UNWIND_DECODE_H

#include <stddef.h>
#include <stdint.h>

enum effect {
	EFFECT_INVALID,
	EFFECT_NONE,
	EFFECT_PADDING,
	EFFECT_WRITE, /* to @number, of a value that is not followed */
	EFFECT_PUSH,
	EFFECT_POP,
	EFFECT_ADD_TO_SP, /* rsp += @value */
	EFFECT_SP_FROM_BP, /* rsp = rbp + @value */
	EFFECT_BP_FROM_SP,
	EFFECT_LEAVE,
	EFFECT_CALL, /* of what is @value bytes past the instruction's start; 0 if indirect */
	EFFECT_BRANCH, /* to @value likewise, or on to the next */
	/* The rest do not go on to the next instruction. */
	EFFECT_JUMP, /* to @value, likewise */
	EFFECT_JUMP_INDIRECT,
	EFFECT_RETURN,
	EFFECT_TRAP,
};

#define NO_REGISTER UINT8_MAX

struct instruction {
	uint8_t effect;
	uint8_t length; /* at least 1 */
	uint8_t number; /* a DWARF register, if it is one that calls preserve; else NO_REGISTER */
	int32_t value;
};

struct decoder;

/* Returns NULL if capstone was built without x86. */
struct decoder *decoder_new(void);
void decoder_free(struct decoder *decoder);
struct instruction decoder_read(struct decoder *decoder, const uint8_t *code, size_t size);

#endif
