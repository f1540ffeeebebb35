// SPDX-License-Identifier: MIT
#include "unwind/decode_x86.h"

#include "unwind/encoding_x86.h"

/*
 * The general registers that each opcode writes. A capital stands for a register's byte.
 *   r  ModRM's reg	m  ModRM's r/m	x  both		o  the opcode's low bits
 *   a  rax		c  rcx		d  rdx		s  those of a string instruction
 *   ?  it depends: see written_by_case()
 */
static const char one_byte_writes[] = "MmRraa..MmRraa.." /* 00 */
				      "MmRraa..MmRraa.." /* 10 */
				      "MmRraa..MmRraa.." /* 20 */
				      "MmRraa.........." /* 30 */
				      "................" /* 40 */
				      "................" /* 50 */
				      "...r.....r.r...." /* 60 */
				      "................" /* 70 */
				      "??.?..XxMmRrmr.m" /* 80 */
				      "????????ad.....a" /* 90 */
				      "aa..ssss..ss??ss" /* a0 */
				      "OOOOOOOOoooooooo" /* b0 */
				      "Mm....Mm?....a.." /* c0 */
				      "MmMm...a.......?" /* d0 */
				      "ccc.aa......aa.." /* e0 */
				      "......??......M?"; /* f0 */

static const char two_byte_writes[] = "m?rr.?.........." /* 00 */
				      "..............?." /* 10 */
				      "............??.." /* 20 */
				      ".?.?............" /* 30 */
				      "rrrrrrrrrrrrrrrr" /* 40 */
				      "r..............." /* 50 */
				      "................" /* 60 */
				      "........??....?." /* 70 */
				      "................" /* 80 */
				      "MMMMMMMMMMMMMMMM" /* 90 */
				      "..?.mm.....mmm?r" /* a0 */
				      "??rmrrrrr.?mrrrr" /* b0 */
				      "Xx...r.?oooooooo" /* c0 */
				      ".......r........" /* d0 */
				      "................" /* e0 */
				      "................"; /* f0 */

static uint16_t bit(uint8_t reg)
{
	return reg == NO_REGISTER ? 0 : 1U << dwarf_number(reg);
}

/* Without REX, the bytes numbered 4 to 7 are ah, ch, dh and bh. */
static uint16_t byte_bit(const struct encoding *encoding, uint8_t reg)
{
	return bit(!encoding->rex && reg >= SP && reg <= DI ? reg - SP : reg);
}

static uint8_t register_in_opcode(const struct encoding *encoding)
{
	return (encoding->opcode & 7) | (encoding->rex & REX_B ? 8 : 0);
}

/* For the pairs of opcodes of which the even one works on bytes. */
static uint16_t sized_rm(const struct encoding *encoding)
{
	return encoding->opcode & 1 ? bit(encoding->rm) : byte_bit(encoding, encoding->rm);
}

static uint16_t written_by_case(const struct encoding *encoding, unsigned int map)
{
	switch (map << 8 | encoding->opcode) {
	case 0x80 ... 0x83: /* all but cmp */
		return operation(encoding) == 7 ? 0 : sized_rm(encoding);
	case 0x90 ... 0x97: /* xchg, and nop */
		return register_in_opcode(encoding) ? bit(AX) | bit(register_in_opcode(encoding)) :
						      0;
	case 0xac ... 0xad: /* lods */
		return bit(AX) | bit(CX) | bit(SI);
	case 0xc8: /* enter */
		return bit(SP) | bit(BP);
	case 0xdf: /* fnstsw */
		return encoding->rm == AX && operation(encoding) == 4 ? bit(AX) : 0;
	case 0xf6 ... 0xf7: /* test; not and neg; mul and div */
		if (operation(encoding) > 3)
			return bit(AX) | bit(DX);
		return operation(encoding) > 1 ? sized_rm(encoding) : 0;
	case 0xff: /* inc and dec */
		return operation(encoding) > 1 ? 0 : bit(encoding->rm);
	case IN_0F(0x01): /* xgetbv, rdtscp */
	case IN_0F(0x31): /* rdtsc */
	case IN_0F(0x33): /* rdpmc */
		return bit(AX) | bit(CX) | bit(DX);
	case IN_0F(0x05): /* syscall */
		return bit(AX) | bit(CX) | bit(R11);
	case IN_0F(0x1e): /* rdssp */
		return operation(encoding) == 1 ? bit(encoding->rm) : 0;
	case IN_0F(0x2c)... IN_0F(0x2d): /* conversions of a scalar */
	case IN_0F(0x78)... IN_0F(0x79):
		return encoding->repeat ? bit(encoding->reg) : 0;
	case IN_0F(0x7e): /* movd and movq */
		return encoding->repeat ? 0 : bit(encoding->rm);
	case IN_0F(0xa2): /* cpuid */
		return bit(AX) | bit(BX) | bit(CX) | bit(DX);
	case IN_0F(0xae): /* rdfsbase */
		return encoding->repeat && operation(encoding) < 2 ? bit(encoding->rm) : 0;
	case IN_0F(0xb0)... IN_0F(0xb1): /* cmpxchg */
		return bit(AX) | sized_rm(encoding);
	case IN_0F(0xba): /* all but bt */
		return operation(encoding) == 4 ? 0 : bit(encoding->rm);
	case IN_0F(0xc7): /* cmpxchg16b; rdrand */
		return encoding->rm == NO_REGISTER ? bit(AX) | bit(DX) : bit(encoding->rm);
	case IN_0F38(0xf1): /* crc32; a movbe that stores */
		return encoding->repeat ? bit(encoding->reg) : 0;
	case IN_0F38(0xf3): /* blsr and its kin */
		return bit(encoding->extra_reg);
	case IN_0F38(0xf6): /* mulx; adcx */
		return bit(encoding->reg) | (encoding->is_vector ? bit(encoding->extra_reg) : 0);
	case IN_0F38(0xf0): /* crc32, movbe */
	case IN_0F38(0xf2): /* andn */
	case IN_0F38(0xf5): /* bzhi, pdep, pext */
	case IN_0F38(0xf7): /* bextr, shlx and its kin */
	case IN_0F3A(0xf0): /* rorx */
		return bit(encoding->reg);
	case IN_0F3A(0x14)... IN_0F3A(0x17): /* pextr */
		return bit(encoding->rm);
	case IN_0F3A(0x61): /* pcmpestri */
	case IN_0F3A(0x63): /* pcmpistri */
		return bit(CX);
	default:
		return 0;
	}
}

static char writes_of(const struct encoding *encoding, unsigned int map)
{
	unsigned int row = encoding->opcode >> 4;

	if (map == MAP_ONE_BYTE)
		return one_byte_writes[encoding->opcode];
	if (map != MAP_0F)
		return '?';
	/* Where cmov and set are, vector code has its mask registers. One kmov copies them out. */
	if (encoding->is_vector && (row == 4 || row == 9))
		return encoding->opcode == 0x93 ? 'r' : '.';
	return two_byte_writes[encoding->opcode];
}

static uint16_t written(const struct encoding *encoding)
{
	/* Half-precision instructions have the opcodes of their wider kin. */
	unsigned int map = encoding->map == MAP_HALF ? MAP_0F : encoding->map;

	switch (writes_of(encoding, map)) {
	case 'r':
		return bit(encoding->reg);
	case 'R':
		return byte_bit(encoding, encoding->reg);
	case 'm':
		return bit(encoding->rm);
	case 'M':
		return byte_bit(encoding, encoding->rm);
	case 'x':
		return bit(encoding->reg) | bit(encoding->rm);
	case 'X':
		return byte_bit(encoding, encoding->reg) | byte_bit(encoding, encoding->rm);
	case 'o':
		return bit(register_in_opcode(encoding));
	case 'O':
		return byte_bit(encoding, register_in_opcode(encoding));
	case 'a':
		return bit(AX);
	case 'c':
		return bit(CX);
	case 'd':
		return bit(DX);
	case 's':
		return bit(CX) | bit(SI) | bit(DI);
	case '?':
		return written_by_case(encoding, map);
	default:
		return 0;
	}
}

static struct x86_instruction with_registers(enum x86_effect effect, uint8_t reg, uint8_t base,
					     int32_t value)
{
	return (struct x86_instruction){ .effect = effect,
					 .reg = dwarf_number(reg),
					 .base = dwarf_number(base),
					 .value = value };
}

static struct x86_instruction with_effect(const struct encoding *encoding, enum x86_effect effect)
{
	struct x86_instruction instruction = with_registers(effect, NO_REGISTER, NO_REGISTER,
							    encoding->immediate);

	instruction.written = written(encoding);
	return instruction;
}

/* mov, lea, add and sub are followed where they carry a whole address. */
static struct x86_instruction classify_move(const struct encoding *encoding)
{
	uint8_t opcode = encoding->opcode, reg = encoding->reg, rm = encoding->rm;

	if (!(encoding->rex & REX_W))
		return with_effect(encoding, EFFECT_OTHER);
	if (encoding->base != NO_REGISTER && opcode >= 0x89)
		return with_registers(opcode == 0x89 ? EFFECT_STORE :
				      opcode == 0x8b ? EFFECT_LOAD :
						       EFFECT_MOVE,
				      reg, encoding->base, encoding->displacement);
	if (rm == NO_REGISTER || opcode == 0x8d || encoding->immediate == INT32_MIN)
		return with_effect(encoding, EFFECT_OTHER);
	if (opcode == 0x89)
		return with_registers(EFFECT_MOVE, rm, reg, 0);
	if (opcode == 0x8b)
		return with_registers(EFFECT_MOVE, reg, rm, 0);
	if (operation(encoding) == 0)
		return with_registers(EFFECT_MOVE, rm, rm, encoding->immediate);
	if (operation(encoding) == 5)
		return with_registers(EFFECT_MOVE, rm, rm, -encoding->immediate);
	return with_effect(encoding, EFFECT_OTHER);
}

static enum x86_effect effect_of(const struct encoding *encoding)
{
	static const uint8_t of_ff[] = { EFFECT_OTHER,	 EFFECT_OTHER,	       EFFECT_CALL,
					 EFFECT_INVALID, EFFECT_JUMP_INDIRECT, EFFECT_INVALID,
					 EFFECT_PUSH,	 EFFECT_INVALID };

	switch (encoding->map << 8 | encoding->opcode) {
	case 0x90:
		return encoding->repeat || encoding->rex & REX_B ? EFFECT_OTHER : EFFECT_PADDING;
	case IN_0F(0x1f):
		return EFFECT_PADDING;
	case 0x68:
	case 0x6a:
	case 0x9c:
		return EFFECT_PUSH;
	case 0x8f:
	case 0x9d:
		return EFFECT_POP;
	case 0xc9:
		return EFFECT_LEAVE;
	case IN_0F(0x05):
		return EFFECT_SYSCALL;
	case 0xe8:
		/* A call of the next instruction only fetches its address. */
		return encoding->immediate ? EFFECT_CALL : EFFECT_PUSH;
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
	case IN_0F(0x80)... IN_0F(0x8f):
		return EFFECT_BRANCH;
	case 0xe9:
	case 0xeb:
		return EFFECT_JUMP;
	case 0xc2 ... 0xc3:
		return EFFECT_RETURN;
	case 0xcc:
	case 0xf4:
	case IN_0F(0x0b):
	case IN_0F(0xb9):
	case IN_0F(0xff):
		return EFFECT_TRAP;
	case 0xff:
		return of_ff[operation(encoding)];
	default:
		return EFFECT_OTHER;
	}
}

static struct x86_instruction classify(const struct encoding *encoding)
{
	if (encoding->is_vector)
		return with_effect(encoding, EFFECT_OTHER);
	switch (encoding->map << 8 | encoding->opcode) {
	case 0x50 ... 0x57:
		return with_registers(EFFECT_PUSH, register_in_opcode(encoding), NO_REGISTER, 0);
	case 0x58 ... 0x5f:
		return with_registers(EFFECT_POP, register_in_opcode(encoding), NO_REGISTER, 0);
	case 0x81:
	case 0x83:
	case 0x89:
	case 0x8b:
	case 0x8d:
		return classify_move(encoding);
	default:
		return with_effect(encoding, effect_of(encoding));
	}
}

struct x86_instruction x86_instruction_of(const struct encoding *encoding)
{
	struct x86_instruction instruction;

	if (!encoding->length)
		return (struct x86_instruction){ .effect = EFFECT_INVALID, .length = 1 };
	instruction = classify(encoding);
	instruction.length = encoding->length;
	return instruction;
}

struct x86_instruction x86_decode(const uint8_t *code, size_t size)
{
	struct encoding encoding;

	x86_read_encoding(&encoding, code, size);
	return x86_instruction_of(&encoding);
}
