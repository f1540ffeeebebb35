/* SPDX-License-Identifier: MIT */
/* The fields of an x86-64 instruction, whatever it does. */
#ifndef UNWIND_ENCODING_X86_H
#define UNWIND_ENCODING_X86_H

#include <stdbool.h>

#include "unwind/decode_x86.h"

/* Registers as instructions number them. */
enum {
	AX,
	CX,
	DX,
	BX,
	SP,
	BP,
	SI,
	DI,
	R11 = 11
};

enum {
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8,
	REX = 0x40
};

enum {
	MAP_ONE_BYTE,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A,
	MAP_HALF = 5,
	MAP_XOP_8 = 8,
	MAP_XOP_10 = 10
};

#define IN_0F(opcode) (MAP_0F << 8 | (opcode))
#define IN_0F38(opcode) (MAP_0F38 << 8 | (opcode))
#define IN_0F3A(opcode) (MAP_0F3A << 8 | (opcode))

struct encoding {
	const uint8_t *next; /* only while it is being read */
	uint8_t length; /* 0 if it is no instruction */
	bool is_vector; /* VEX, EVEX or XOP */
	bool is_evex;
	bool has_short_operand;
	bool has_short_address;
	bool has_segment; /* fs or gs */
	uint8_t repeat; /* 0xf2, 0xf3 or 0 */
	uint8_t rex;
	uint8_t map;
	uint8_t opcode;
	uint8_t extra_reg; /* a vector prefix's own */
	uint8_t reg;
	uint8_t rm; /* NO_REGISTER if that operand is in memory */
	uint8_t base; /* NO_REGISTER unless it is at just a register plus @displacement */
	int32_t displacement;
	/* The whole of an operand in memory. Either register may be NO_REGISTER. */
	struct {
		bool is_present;
		bool is_relative; /* to the next instruction */
		bool is_scaled; /* EVEX multiplies @displacement by a size that only the opcode tells */
		uint8_t base, index, shift;
	} memory;
	int32_t immediate; /* if it has 1, 2 or 4 bytes */
};

/* What else ModRM's reg stands for in some opcodes. */
static inline unsigned int operation(const struct encoding *encoding)
{
	return encoding->reg & 7;
}

static inline uint8_t dwarf_number(uint8_t reg)
{
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	return reg < sizeof(numbers) ? numbers[reg] : reg;
}

/* Reads at most @size bytes, which is at least 1. */
void x86_read_encoding(struct encoding *encoding, const uint8_t *code, size_t size);

#endif
