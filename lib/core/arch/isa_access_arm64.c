// SPDX-License-Identifier: MIT
/* The loads and stores of arm64. */
#include "arch/isa_operation_arm64.h"

/* How an access with a constant offset treats its base. The other two values leave it alone. */
#define POST_INDEXED 1
#define PRE_INDEXED 3

static void access_at(struct operation *op, uint32_t word, bool is_load, unsigned int size)
{
	op->memory.base = arm64_rn(word);
	op->memory_size = size;
	op->memory_is_written = !is_load;
}

/* The register that is loaded or stored, or the first of two. */
static void transfer(struct operation *op, uint32_t word, unsigned int size)
{
	if (arm64_bit(word, 26)) {
		op->vector_bits = size == 16 ? 128 : 0;
		return;
	}
	op->reg = arm64_register(arm64_rd(word));
	op->from_memory = !op->memory_is_written;
	op->reg_size = op->from_memory ? MAX(size, sizeof(uint32_t)) : size;
	op->result = op->from_memory ? RESULT_COPY : RESULT_STORE;
	if (op->from_memory)
		op->written |= arm64_register_bit(op->reg);
}

static void transfer_pair(struct operation *op, uint32_t word, unsigned int size)
{
	transfer(op, word, size);
	op->is_pair = op->result != RESULT_NONE;
	op->other = arm64_register(arm64_rt2(word));
	if (op->from_memory)
		op->written |= arm64_register_bit(op->other);
}

/* Comes last, since a base that is also loaded has no known value. */
static void advance_base(struct operation *op, int64_t amount)
{
	uint32_t base = 1U << op->memory.base;

	if (op->written & base)
		op->result = RESULT_NONE;
	else if (op->memory.base == ARM64_DWARF_SP)
		op->stack_change = (int16_t)amount;
	else
		op->base_change = (int16_t)amount;
	op->written |= base;
}

static void add_offset(struct operation *op, int64_t offset, unsigned int mode)
{
	op->memory.constant = mode == POST_INDEXED ? 0 : offset;
	if (mode == POST_INDEXED || mode == PRE_INDEXED)
		advance_base(op, offset);
}

/* For the rare kinds, such as those that set tags or copy a whole block. */
static void describe_rare(struct operation *op, uint32_t word)
{
	op->class = CLASS_UNKNOWN;
	op->memory_size = 1;
	op->memory_is_unknown = op->memory_is_written = true;
	op->written = op->read = UINT32_MAX;
	op->repeats = (word & 0x3b200c00) == 0x19000400; /* cpy and set */
}

static void describe_exclusive(struct operation *op, uint32_t word)
{
	bool is_ordered = arm64_bit(word, 23), is_load = arm64_bit(word, 22);
	bool is_pair = arm64_bit(word, 21) && !is_ordered;
	bool is_swap = arm64_bit(word, 21) && (is_ordered || !arm64_bit(word, 31));
	unsigned int size = is_pair ? 4 << arm64_bit(word, 30) : 1 << arm64_bits(word, 31, 30);

	op->class = CLASS_ATOMIC;
	op->read = UINT32_MAX;
	access_at(op, word, is_load && !is_swap, size << is_pair);
	if (is_swap) {
		op->mnemonic = is_pair ? "casp" : "cas";
		op->written = arm64_register_bit(arm64_rm(word)) |
			      arm64_register_bit(arm64_rm(word) | is_pair);
		return;
	}
	(is_pair ? transfer_pair : transfer)(op, word, size);
	/* stxr tells whether it has stored. */
	if (!is_load && !is_ordered)
		op->written = arm64_register_bit(arm64_rm(word));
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

static void describe_structures(struct operation *op, uint32_t word)
{
	access_at(op, word, arm64_bit(word, 22), size_of_structures(word));
	op->vector_bits = arm64_bit(word, 30) ? 128 : 64;
	if (arm64_bit(word, 23))
		advance_base(op, arm64_rm(word) == ARM64_ZERO ? op->memory_size : 0);
}

/* Of each register, in a load of a literal or an access to a pair. */
static unsigned int size_of_register(uint32_t word)
{
	unsigned int kind = arm64_bits(word, 31, 30);

	if (arm64_bit(word, 26))
		return 4 << kind;
	return kind == (arm64_bit(word, 29) ? 2 : 1) ? 8 : 4;
}

static void describe_literal(struct operation *op, uint32_t word)
{
	op->memory.constant =
		(int64_t)(op->address + arm64_signed_bits(word, 23, 5) * ARM64_LENGTH);
	op->memory.is_in_image = true;
	op->memory_size = arm64_prefetches(word) ? 1 : size_of_register(word);
	if (!arm64_prefetches(word))
		transfer(op, word, op->memory_size);
}

static void describe_pair(struct operation *op, uint32_t word)
{
	unsigned int size = size_of_register(word);

	access_at(op, word, arm64_bit(word, 22), 2 * size);
	transfer_pair(op, word, size);
	add_offset(op, arm64_signed_bits(word, 21, 15) * size, arm64_bits(word, 24, 23));
}

static void describe_atomic(struct operation *op, uint32_t word)
{
	enum {
		LDAPR = 12
	};
	/* Capstone 4 has none of these. */
	static const char *const names[16] = { "ldadd",	 "ldclr",	   "ldeor",  "ldset",
					       "ldsmax", "ldsmin",	   "ldumax", "ldumin",
					       "swp",	 [LDAPR] = "ldapr" };
	unsigned int kind = arm64_bits(word, 15, 12);

	if (!names[kind]) {
		describe_rare(op, word);
		return;
	}
	op->class = CLASS_ATOMIC;
	op->mnemonic = names[kind];
	access_at(op, word, kind == LDAPR, 1 << arm64_bits(word, 31, 30));
	op->written = arm64_register_bit(arm64_rd(word));
	if (kind == LDAPR)
		transfer(op, word, op->memory_size);
}

static void describe_single(struct operation *op, uint32_t word)
{
	bool is_vector = arm64_bit(word, 26);
	unsigned int kind = arm64_bits(word, 23, 22);
	unsigned int scale = is_vector && kind & 2 ? 4 : arm64_bits(word, 31, 30);

	access_at(op, word, is_vector ? kind & 1 : kind, arm64_prefetches(word) ? 1 : 1 << scale);
	if (!arm64_prefetches(word))
		transfer(op, word, op->memory_size);
	if (arm64_has_index(word)) {
		op->memory.index = arm64_register(arm64_rm(word));
		op->memory.scale = arm64_bit(word, 12) ? 1 << scale : 1;
	} else if (arm64_bit(word, 29) && arm64_bit(word, 24)) {
		op->memory.constant = arm64_bits(word, 21, 10) << scale;
	} else {
		add_offset(op, arm64_signed_bits(word, 20, 12), arm64_bits(word, 11, 10));
	}
}

static bool is_pair(uint32_t word)
{
	bool sets_tag = (word & 0xc4400000) == 0x40000000;

	return (word & 0x3a000000) == 0x28000000 && arm64_bits(word, 31, 30) != 3 && !sets_tag;
}

static bool is_single(uint32_t word)
{
	bool has_signed_base = (word & 0x01200400) == 0x00200400;
	bool is_ordered = (word & 0x3f200c00) == 0x19000000; /* ldapur, stlur */

	return ((word & 0x3a000000) == 0x38000000 && !has_signed_base) || is_ordered;
}

void arm64_describe_access(struct operation *op, uint32_t word)
{
	op->read = arm64_register_bit(arm64_rd(word)) | 1U << arm64_rn(word);
	if ((word & 0x3f000000) == 0x08000000)
		describe_exclusive(op, word);
	else if ((word & 0xbe000000) == 0x0c000000)
		describe_structures(op, word);
	else if ((word & 0x3b000000) == 0x18000000)
		describe_literal(op, word);
	else if (is_pair(word))
		describe_pair(op, word);
	else if ((word & 0x3f200c00) == 0x38200000)
		describe_atomic(op, word);
	else if (is_single(word))
		describe_single(op, word);
	else
		describe_rare(op, word);
	if (op->is_pair)
		op->read |= arm64_register_bit(op->other);
	else if (arm64_bit(word, 21) || arm64_bit(word, 26))
		op->read |= arm64_register_bit(arm64_rm(word));
}
