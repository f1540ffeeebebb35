// SPDX-License-Identifier: MIT
/* What arm64 computes in its general registers, as far as addresses are made of it. */
#include "arch/isa_operation_arm64.h"

#define MAX_SHIFT 30

static uint64_t ones(unsigned int count)
{
	return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static enum operation_result take_number(struct operation *op, uint64_t number)
{
	op->source.constant = op->reg_size == sizeof(uint64_t) ? (int64_t)number : (int32_t)number;
	return RESULT_COPY;
}

static enum operation_result take_multiple(struct operation *op, unsigned int reg,
					   unsigned int shift, bool is_negative)
{
	if (shift > MAX_SHIFT)
		return RESULT_NONE;
	op->source.index = arm64_register(reg);
	op->source.scale = is_negative ? -(1 << shift) : 1 << shift;
	return RESULT_COPY;
}

static enum operation_result add_constant(struct operation *op, uint32_t word)
{
	int64_t number = arm64_bits(word, 21, 10) << (arm64_bit(word, 22) ? 12 : 0);

	op->source.base = arm64_rn(word);
	op->source.constant = arm64_bit(word, 30) ? -number : number;
	return RESULT_COPY;
}

/* A run of ones, rotated within an element that is repeated to fill the register. */
static uint64_t read_bitmask(uint32_t word)
{
	unsigned int last = arm64_bits(word, 15, 10);
	unsigned int size = 1 << (g_bit_storage(arm64_bit(word, 22) << 6 | (last ^ 0x3f)) - 1);
	unsigned int rotation = arm64_bits(word, 21, 16) % size;
	uint64_t mask = ones(last % size + 1);

	if (rotation)
		mask = (mask >> rotation | mask << (size - rotation)) & ones(size);
	for (; size < 64; size *= 2)
		mask |= mask << size;
	return mask;
}

/* A mask for the lower half of a register is one for all of it. */
static enum operation_result take_mask(struct operation *op, uint64_t mask)
{
	op->source.constant = (int64_t)(mask & ones(op->reg_size * CHAR_BIT));
	op->reg_size = sizeof(uint64_t);
	return RESULT_MASK;
}

static enum operation_result apply_bitmask(struct operation *op, uint32_t word)
{
	enum {
		AND,
		ORR,
		EOR,
		ANDS
	} kind = arm64_bits(word, 30, 29);

	if (kind == AND || kind == ANDS)
		return take_mask(op, read_bitmask(word));
	return arm64_rn(word) == ARM64_ZERO ? take_number(op, read_bitmask(word)) : RESULT_NONE;
}

static enum operation_result move_constant(struct operation *op, uint32_t word)
{
	enum {
		MOVN,
		MOVZ = 2,
		MOVK
	} kind = arm64_bits(word, 30, 29);
	uint64_t number = (uint64_t)arm64_bits(word, 20, 5) << 16 * arm64_bits(word, 22, 21);

	op->read = kind == MOVK ? op->written : 0;
	return kind == MOVK ? RESULT_NONE : take_number(op, kind == MOVN ? ~number : number);
}

/* Shifts by a constant and extensions are forms of this. */
static enum operation_result move_bits(struct operation *op, uint32_t word)
{
	unsigned int first = arm64_bits(word, 21, 16), last = arm64_bits(word, 15, 10);
	unsigned int width = op->reg_size * CHAR_BIT;

	if (arm64_bit(word, 29)) { /* bfi */
		op->read |= op->written;
		return RESULT_NONE;
	}
	if (last < first)
		return take_multiple(op, arm64_rn(word), width - first, false);
	if (!first && last == 31) { /* sxtw */
		op->reg_size = sizeof(uint32_t);
		return take_multiple(op, arm64_rn(word), 0, false);
	}
	op->source_shift = first;
	return take_mask(op, ones(last - first + 1));
}

static enum operation_result result_with_constant(struct operation *op, uint32_t word)
{
	op->read = 1U << arm64_rn(word);
	switch (arm64_bits(word, 25, 23)) {
	case 0 ... 1:
		op->read = 0;
		op->reg_size = sizeof(uint64_t);
		op->source.is_in_image = true;
		return take_number(op, arm64_address_taken(word, op->address));
	case 2:
		return add_constant(op, word);
	case 4:
		return apply_bitmask(op, word);
	case 5:
		return move_constant(op, word);
	case 6:
		return move_bits(op, word);
	default:
		op->read |= 1U << arm64_rm(word);
		return RESULT_NONE;
	}
}

static enum operation_result add_register(struct operation *op, uint32_t word)
{
	bool extends = arm64_bit(word, 21), shifts_down = !extends && arm64_bits(word, 23, 22);

	op->source.base = extends ? arm64_rn(word) : arm64_register(arm64_rn(word));
	return shifts_down ?
		       RESULT_NONE :
		       take_multiple(op, arm64_rm(word), arm64_bits(word, extends ? 12 : 15, 10),
				     arm64_bit(word, 30));
}

static enum operation_result select_register(struct operation *op, uint32_t word)
{
	unsigned int low = MIN(arm64_rn(word), arm64_rm(word));

	op->other = low;
	take_multiple(op, MAX(arm64_rn(word), arm64_rm(word)), 0, false);
	return low == ARM64_ZERO ? RESULT_NONE : RESULT_SELECT;
}

static enum operation_result multiply(struct operation *op, uint32_t word)
{
	op->read |= arm64_register_bit(arm64_rt2(word));
	op->source.base = arm64_register(arm64_rt2(word));
	op->other = arm64_rm(word);
	take_multiple(op, arm64_rn(word), 0, arm64_bit(word, 15));
	/* Or it takes the upper half. */
	return arm64_bit(word, 22) || arm64_rn(word) == ARM64_ZERO || op->other == ARM64_ZERO ?
		       RESULT_NONE :
		       RESULT_PRODUCT;
}

static enum operation_result result_with_register(struct operation *op, uint32_t word)
{
	op->read = 1U << arm64_rn(word) | 1U << arm64_rm(word);
	if (arm64_is_move(word))
		return take_multiple(op, arm64_rm(word), 0, false);
	if ((word & 0x1f000000) == 0x0b000000)
		return add_register(op, word);
	if ((word & 0x7fe00c00) == 0x1a800000)
		return select_register(op, word);
	if ((word & 0x7f000000) == 0x1b000000)
		return multiply(op, word);
	if ((word & 0x7fe0f800) == 0x1ac00800)
		op->class = CLASS_DIVISION;
	return RESULT_NONE;
}

static uint8_t destination(uint32_t word)
{
	bool adds = (word & 0x3f000000) == 0x11000000 || (word & 0x3fe00000) == 0x0b200000;
	bool masks = (word & 0x1f800000) == 0x12000000 && arm64_bits(word, 30, 29) != 3;
	bool makes_tag = (word & 0xffe0fc00) == 0x9ac01000;

	if ((word & 0x1fe00000) == 0x1a400000) /* ccmp */
		return ISA_NO_REGISTER;
	return adds || masks || makes_tag ? arm64_rd(word) : arm64_register(arm64_rd(word));
}

void arm64_describe_arithmetic(struct operation *op, uint32_t word)
{
	op->reg = destination(word);
	op->reg_size = arm64_bit(word, 31) ? sizeof(uint64_t) : sizeof(uint32_t);
	op->written = op->reg == ISA_NO_REGISTER ? 0 : 1U << op->reg;
	op->result = arm64_bit(word, 27) ? result_with_register(op, word) :
					   result_with_constant(op, word);
}
