// SPDX-License-Identifier: MIT
/* The groups of instructions, and the masks that tell them apart, are those of Arm's index by encoding. */
#include "operands/step.h"

#include "arch/encoding_arm64.h"
#include "operands/table_arm64.h"

/* How a load or a store with a constant offset treats its base. The other two values leave it alone. */
#define POST_INDEXED 1
#define PRE_INDEXED 3

static uint32_t register_or_sp(unsigned int number)
{
	return 1U << number;
}

static uint32_t register_or_zero(unsigned int number)
{
	return number == ARM64_ZERO ? 0 : 1U << number;
}

static void access_at(struct step *step, uint32_t word, bool is_load, int64_t offset)
{
	step->access = is_load ? STEP_READS : STEP_WRITES;
	step->address = (struct step_address){ .displacement = offset,
					       .base = arm64_rn(word),
					       .index = PROFCTL_OPERAND_NONE };
}

/* Comes last, since a base that is also loaded has no known value. An @amount of 0 is not known either. */
static void advance_base(struct step *step, int64_t amount)
{
	uint32_t base = register_or_sp(step->address.base);

	step->advance = step->changed & base ? 0 : (int32_t)amount;
	step->changed |= base;
}

static void index_base(struct step *step, unsigned int mode)
{
	if (mode == POST_INDEXED || mode == PRE_INDEXED)
		advance_base(step, step->address.displacement);
	if (mode == POST_INDEXED)
		step->address.displacement = 0;
}

/* For the rare kinds, such as those that set tags or copy a whole block. */
static void decode_hidden(struct step *step)
{
	step->access = STEP_HIDDEN_ACCESS;
	step->changed = ~0U;
}

static void decode_exclusive(struct step *step, uint32_t word)
{
	bool is_ordered = arm64_bit(word, 23), is_load = arm64_bit(word, 22);
	bool has_second = arm64_bit(word, 21);
	bool is_swap = has_second && (is_ordered || !arm64_bit(word, 31));

	access_at(step, word, is_load && !is_swap, 0);
	if (is_swap) /* cas, casp */
		step->changed = register_or_zero(arm64_rm(word)) |
				register_or_zero(arm64_rm(word) | !is_ordered);
	else if (is_load)
		step->changed = register_or_zero(arm64_rd(word)) |
				(has_second ? register_or_zero(arm64_rt2(word)) : 0);
	else if (!is_ordered) /* stxr tells whether it has stored */
		step->changed = register_or_zero(arm64_rm(word));
}

/* The bytes that ld1 to ld4, or st1 to st4, move. */
static unsigned int size_of_structures(uint32_t word)
{
	static const uint8_t nr_vectors[16] = {
		[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2
	};
	unsigned int nr_lanes = (arm64_bit(word, 13) << 1 | arm64_bit(word, 21)) + 1;
	unsigned int scale = arm64_bits(word, 15, 14);

	if (!arm64_bit(word, 24))
		return nr_vectors[arm64_bits(word, 15, 12)] * (arm64_bit(word, 30) ? 16 : 8);
	if (scale == 3) /* to all lanes */
		return nr_lanes << arm64_bits(word, 11, 10);
	return nr_lanes << (scale + (scale == 2 && arm64_bit(word, 10)));
}

static void decode_structures(struct step *step, uint32_t word)
{
	access_at(step, word, arm64_bit(word, 22), 0);
	if (arm64_bit(word, 23))
		advance_base(step, arm64_rm(word) == ARM64_ZERO ? size_of_structures(word) : 0);
}

static void decode_literal(struct step *step, uint32_t word, uint64_t address)
{
	bool is_vector = arm64_bit(word, 26);

	if (!is_vector && arm64_bits(word, 31, 30) == 3) /* prfm */
		return;
	access_at(step, word, true,
		  (int64_t)(address + arm64_signed_bits(word, 23, 5) * ARM64_LENGTH));
	step->address.base = PROFCTL_OPERAND_START;
	step->changed = is_vector ? 0 : register_or_zero(arm64_rd(word));
}

static void decode_pair(struct step *step, uint32_t word)
{
	bool is_vector = arm64_bit(word, 26), is_load = arm64_bit(word, 22);
	unsigned int kind = arm64_bits(word, 31, 30);
	unsigned int size = 4 << (is_vector ? kind : kind >> 1);

	if (kind == 3 || (kind == 1 && !is_vector && !is_load)) {
		decode_hidden(step);
		return;
	}
	access_at(step, word, is_load, arm64_signed_bits(word, 21, 15) * size);
	if (is_load && !is_vector)
		step->changed = register_or_zero(arm64_rd(word)) |
				register_or_zero(arm64_rt2(word));
	index_base(step, arm64_bits(word, 24, 23));
}

static void decode_atomic(struct step *step, uint32_t word)
{
	enum {
		LAST_ARITHMETIC = 7,
		SWP = 8,
		LDAPR = 12
	};
	unsigned int operation = arm64_bits(word, 15, 12);

	if (arm64_bit(word, 26) ||
	    (operation > LAST_ARITHMETIC && operation != SWP && operation != LDAPR)) {
		decode_hidden(step);
		return;
	}
	access_at(step, word, operation == LDAPR, 0);
	step->changed = register_or_zero(arm64_rd(word));
}

static void read_index(struct step_address *address, uint32_t word, unsigned int scale)
{
	if (arm64_rm(word) == ARM64_ZERO)
		return;
	address->index = arm64_rm(word);
	address->shift = arm64_bit(word, 12) ? scale : 0;
	if (!arm64_bit(word, 13))
		address->extension = arm64_bit(word, 15) ? PROFCTL_OPERAND_INDEX_S32 :
							   PROFCTL_OPERAND_INDEX_U32;
}

static void decode_single(struct step *step, uint32_t word)
{
	bool is_vector = arm64_bit(word, 26);
	unsigned int kind = arm64_bits(word, 23, 22);
	unsigned int scale = is_vector && kind & 2 ? 4 : arm64_bits(word, 31, 30);
	bool is_load = is_vector ? kind & 1 : kind;

	if (scale == 3 && kind == 2) /* prfm */
		return;
	access_at(step, word, is_load, 0);
	if (is_load && !is_vector)
		step->changed = register_or_zero(arm64_rd(word));
	if (arm64_bit(word, 29) && arm64_bit(word, 24)) {
		step->address.displacement = arm64_bits(word, 21, 10) << scale;
	} else if (arm64_bit(word, 21)) {
		read_index(&step->address, word, scale);
	} else {
		step->address.displacement = arm64_signed_bits(word, 20, 12);
		index_base(step, arm64_bits(word, 11, 10));
	}
}

static void decode_access(struct step *step, uint32_t word, uint64_t address)
{
	if ((word & 0x3f000000) == 0x08000000)
		decode_exclusive(step, word);
	else if ((word & 0xbe000000) == 0x0c000000)
		decode_structures(step, word);
	else if ((word & 0x3b000000) == 0x18000000)
		decode_literal(step, word, address);
	else if ((word & 0x3a000000) == 0x28000000)
		decode_pair(step, word);
	else if ((word & 0x3b200c00) == 0x38200000)
		decode_atomic(step, word);
	/* The first leaves out ldraa, whose base is signed. The second is ldapur and stlur. */
	else if (((word & 0x3a000000) == 0x38000000 && (word & 0x01200400) != 0x00200400) ||
		 (word & 0x3f200c00) == 0x19000000)
		decode_single(step, word);
	else
		decode_hidden(step);
	step->repeats = (word & 0x3b200c00) == 0x19000400; /* cpy and set */
}

static void decode_system(struct step *step, uint32_t word)
{
	const uint32_t nop = 0xd503201f;

	if ((word & 0xffffffe0) == 0xd50b7420 && arm64_rd(word) != ARM64_ZERO) { /* dc zva */
		access_at(step, word, false, 0);
		step->address.base = arm64_rd(word);
	} else if ((word & 0xfffff01f) == nop && word != nop) { /* may sign a pointer */
		step->changed = register_or_zero(17) | register_or_zero(PROFCTL_UNWIND_LR);
	} else if (arm64_bit(word, 21)) { /* mrs */
		step->changed = register_or_zero(arm64_rd(word));
	}
}

static void decode_branch(struct step *step, uint32_t word, uint64_t address)
{
	step->is_straight = false;
	if ((word & 0x7c000000) == 0x14000000) /* b, bl */
		step->target = address + arm64_signed_bits(word, 25, 0) * ARM64_LENGTH;
	else if ((word & 0xff000000) == 0x54000000 ||
		 (word & 0x7e000000) == 0x34000000) /* b.eq, cbz */
		step->target = address + arm64_signed_bits(word, 23, 5) * ARM64_LENGTH;
	else if ((word & 0x7e000000) == 0x36000000) /* tbz */
		step->target = address + arm64_signed_bits(word, 18, 5) * ARM64_LENGTH;
}

static uint32_t changed_by_arithmetic(uint32_t word)
{
	bool adds = (word & 0x3f000000) == 0x11000000 || (word & 0x3fe00000) == 0x0b200000;
	bool masks = (word & 0x1f800000) == 0x12000000 && arm64_bits(word, 30, 29) != 3;
	bool makes_tag = (word & 0xffe0fc00) == 0x9ac01000;

	if ((word & 0x1fe00000) == 0x1a400000) /* ccmp */
		return 0;
	return adds || masks || makes_tag ? register_or_sp(arm64_rd(word)) :
					    register_or_zero(arm64_rd(word));
}

/* Only conversions to an integer, and moves, leave the vector registers. */
static uint32_t changed_by_vector(uint32_t word)
{
	enum {
		SCVTF = 2,
		UCVTF = 3,
		FMOV_TO_VECTOR = 7
	};
	unsigned int operation = arm64_bits(word, 18, 16);
	bool converts = (word & 0x5f200000) == 0x1e000000 || (word & 0x5f20fc00) == 0x1e200000;

	if ((converts && operation != SCVTF && operation != UCVTF && operation != FMOV_TO_VECTOR) ||
	    (word & 0xbfe0ec00) == 0x0e002c00) /* smov, umov */
		return register_or_zero(arm64_rd(word));
	return 0;
}

void step_decode(struct step *step, const uint8_t *code, size_t size, size_t before,
		 uint64_t address)
{
	uint32_t word;

	*step = (struct step){ .length = size < ARM64_LENGTH ? size : ARM64_LENGTH };
	if (size < ARM64_LENGTH)
		return;
	word = arm64_word(code);
	step->is_straight = true;
	if ((word & 0x0a000000) == 0x08000000) {
		decode_access(step, word, address);
	} else if ((word & 0x1c000000) == 0x10000000 || (word & 0x0e000000) == 0x0a000000) {
		step->changed = changed_by_arithmetic(word);
	} else if ((word & 0x0e000000) == 0x0e000000) {
		step->changed = changed_by_vector(word);
	} else if ((word & 0xffc00000) == 0xd5000000) {
		decode_system(step, word);
	} else if ((word & 0x1c000000) == 0x14000000) {
		decode_branch(step, word, address);
		step->table = arm64_find_table(code, before, address);
	} else if ((word & 0x1e000000) == 0x04000000) {
		/* SVE, whose addresses depend on the length of the CPU's vectors. */
		step->access = arm64_bit(word, 31) ? STEP_HIDDEN_ACCESS : STEP_NO_ACCESS;
		step->changed = register_or_sp(arm64_rd(word));
	} else {
		step->is_straight = false;
	}
}
