// SPDX-License-Identifier: MIT
#include "operands/step.h"

#include "unwind/encoding_x86.h"

#define PREFIX_F3 0xf3

/* For each opcode of x87 from 0xd8 on, a bit for each of its operations that stores. */
static const uint8_t x87_stores[] = { 0x00, 0xcc, 0x00, 0x8e, 0x00, 0xce, 0x00, 0xce };

static enum step_access writes_if(bool condition)
{
	return condition ? STEP_WRITES : STEP_READS;
}

static enum step_access access_by_first_byte(const struct encoding *encoding)
{
	uint8_t opcode = encoding->opcode;

	switch (opcode) {
	case 0x00 ... 0x37: /* arithmetic, whose second bit tells the direction */
		return writes_if(!(opcode & 2));
	case 0x80 ... 0x83: /* all but cmp */
		return writes_if(operation(encoding) != 7);
	case 0x86 ... 0x89: /* xchg, mov */
	case 0x8c:
	case 0xc0 ... 0xc1: /* shifts */
	case 0xd0 ... 0xd3:
	case 0xc6 ... 0xc7: /* mov */
		return STEP_WRITES;
	case 0x8d: /* lea */
		return STEP_NO_ACCESS;
	case 0x8f: /* pop, which moves the stack pointer first */
		return STEP_HIDDEN_ACCESS;
	case 0xd8 ... 0xdf:
		return writes_if(x87_stores[opcode - 0xd8] >> operation(encoding) & 1);
	case 0xf6 ... 0xf7: /* not and neg */
		return writes_if(operation(encoding) == 2 || operation(encoding) == 3);
	case 0xfe ... 0xff: /* inc and dec */
		return writes_if(operation(encoding) < 2);
	default:
		return STEP_READS;
	}
}

static enum step_access access_by_later_byte(const struct encoding *encoding)
{
	/* Half-precision instructions have the opcodes of their wider kin. */
	unsigned int map = encoding->map == MAP_HALF ? MAP_0F : encoding->map;

	switch (map << 8 | encoding->opcode) {
	case IN_0F(0x0d): /* prefetches and nops */
	case IN_0F(0x18)... IN_0F(0x1f):
		return encoding->is_vector ? STEP_READS : STEP_NO_ACCESS;
	case IN_0F(0xa3): /* bt and its kin, which add the number of the bit */
	case IN_0F(0xab):
	case IN_0F(0xb3):
	case IN_0F(0xbb):
	case IN_0F(0x00)... IN_0F(0x01):
	case IN_0F(0xae): /* xsave, clflush and the like */
	case IN_0F38(0x4b): /* tiles */
	case IN_0F38(0x90)... IN_0F38(0x93): /* gathers and scatters */
	case IN_0F38(0xa0)... IN_0F38(0xa3):
	case IN_0F38(0xc6)... IN_0F38(0xc7):
		return STEP_HIDDEN_ACCESS;
	case IN_0F(0x11): /* the stores of SSE and AVX */
	case IN_0F(0x13):
	case IN_0F(0x17):
	case IN_0F(0x29):
	case IN_0F(0x2b):
	case IN_0F(0x7f):
	case IN_0F(0xd6):
	case IN_0F(0xe7):
	case IN_0F(0xa4)... IN_0F(0xa5): /* shld, shrd */
	case IN_0F(0xac)... IN_0F(0xad):
	case IN_0F(0xb0)... IN_0F(0xb1): /* cmpxchg */
	case IN_0F(0xc0)... IN_0F(0xc1): /* xadd */
	case IN_0F(0xc3): /* movnti */
	case IN_0F(0xc7): /* cmpxchg16b */
	case IN_0F38(0x2e)... IN_0F38(0x2f): /* masked and compressing stores */
	case IN_0F38(0x63):
	case IN_0F38(0x8a)... IN_0F38(0x8b):
	case IN_0F38(0x8e):
	case IN_0F38(0xf9): /* movdiri */
	case IN_0F3A(0x14)... IN_0F3A(0x17): /* extractions */
	case IN_0F3A(0x19):
	case IN_0F3A(0x1b):
	case IN_0F3A(0x1d):
	case IN_0F3A(0x39):
	case IN_0F3A(0x3b):
		return STEP_WRITES;
	case IN_0F(0x7e): /* movd and movq */
		return writes_if(encoding->repeat != PREFIX_F3);
	case IN_0F(0x90)... IN_0F(0x9f): /* set, where vector code has kmov */
		return writes_if(!encoding->is_vector || encoding->opcode == 0x91);
	case IN_0F(0xba): /* all but bt */
		return writes_if(operation(encoding) != 4);
	case IN_0F38(0x10)... IN_0F38(0x15): /* vpmov to a narrower type */
	case IN_0F38(0x20)... IN_0F38(0x25):
	case IN_0F38(0x30)... IN_0F38(0x35):
		return writes_if(encoding->repeat == PREFIX_F3);
	case IN_0F38(0xf1): /* movbe; crc32 */
		return writes_if(!encoding->repeat);
	default:
		return STEP_READS;
	}
}

static uint8_t operand_register(uint8_t reg)
{
	return reg == NO_REGISTER ? PROFCTL_OPERAND_NONE : dwarf_number(reg);
}

static void read_operand(struct step *step, const struct encoding *encoding, uint64_t next)
{
	bool is_relative = encoding->memory.is_relative;

	step->access = encoding->map == MAP_ONE_BYTE ? access_by_first_byte(encoding) :
						       access_by_later_byte(encoding);
	step->address = (struct step_address){
		.displacement = (int64_t)((is_relative ? next : 0) + encoding->displacement),
		.base = is_relative ? PROFCTL_OPERAND_START :
				      operand_register(encoding->memory.base),
		.index = operand_register(encoding->memory.index),
		.shift = encoding->memory.index == NO_REGISTER ? 0 : encoding->memory.shift,
	};
	if (step->access != STEP_NO_ACCESS &&
	    (encoding->has_segment || encoding->has_short_address ||
	     (encoding->memory.is_scaled && encoding->displacement)))
		step->access = STEP_HIDDEN_ACCESS;
}

/* Of a copy, the place that is written stands for both. */
static void read_string_operand(struct step *step, const struct encoding *encoding)
{
	switch (encoding->opcode & ~1) {
	case 0xa4: /* movs */
	case 0xaa: /* stos */
		step->access = STEP_WRITES;
		break;
	case 0xa6: /* cmps */
	case 0xae: /* scas */
		step->access = STEP_READS;
		break;
	case 0xa0 ... 0xa2: /* mov with a 64-bit address */
	case 0xac: /* lods */
		step->access = STEP_HIDDEN_ACCESS;
		return;
	default:
		return;
	}
	step->repeats = encoding->repeat;
	step->address = (struct step_address){ .base = dwarf_number(DI),
					       .index = PROFCTL_OPERAND_NONE };
	if (encoding->has_short_address)
		step->access = STEP_HIDDEN_ACCESS;
}

static uint32_t changed_by(const struct x86_instruction *instruction)
{
	const uint32_t stack = 1U << PROFCTL_UNWIND_SP;
	uint32_t own = instruction->reg == NO_REGISTER ? 0 : 1U << instruction->reg;

	switch (instruction->effect) {
	case EFFECT_MOVE:
	case EFFECT_LOAD:
		return own;
	case EFFECT_PUSH:
		return instruction->written | stack;
	case EFFECT_POP:
		return instruction->written | stack | own;
	case EFFECT_LEAVE:
		return stack | 1U << PROFCTL_UNWIND_BP;
	default:
		return instruction->written;
	}
}

/* Position-independent code takes a table's address with lea; other code jumps through it. */
static void find_table(struct step *step, const struct encoding *encoding, enum x86_effect effect)
{
	const struct step_address *address = &step->address;
	bool is_lea = encoding->map == MAP_ONE_BYTE && encoding->opcode == 0x8d;

	if (address->base == PROFCTL_OPERAND_NONE && address->shift == 3 &&
	    (effect == EFFECT_JUMP_INDIRECT || step->access == STEP_READS))
		step->table = (struct step_table){ .address = address->displacement,
						   .width = sizeof(uint64_t) };
	else if (is_lea && address->base == PROFCTL_OPERAND_START)
		step->table = (struct step_table){ .address = address->displacement,
						   .origin = address->displacement,
						   .width = sizeof(int32_t),
						   .is_signed = true };
}

void step_decode(struct step *step, const uint8_t *code, size_t size, size_t before,
		 uint64_t address)
{
	struct x86_instruction instruction;
	struct encoding encoding;
	enum x86_effect effect;

	x86_read_encoding(&encoding, code, size);
	instruction = x86_instruction_of(&encoding);
	effect = instruction.effect;
	*step = (struct step){ .length = instruction.length,
			       .is_straight = effect < EFFECT_SYSCALL,
			       .changed = changed_by(&instruction) };
	if (effect == EFFECT_INVALID)
		return;
	if (encoding.memory.is_present) {
		read_operand(step, &encoding, address + step->length);
		find_table(step, &encoding, effect);
	} else if (effect >= EFFECT_CALL && effect <= EFFECT_JUMP && instruction.value) {
		step->target = address + step->length + instruction.value;
	} else if (encoding.map == MAP_ONE_BYTE) {
		read_string_operand(step, &encoding);
	}
}
