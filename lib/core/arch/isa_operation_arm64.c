// SPDX-License-Identifier: MIT
/*
 * Capstone gives only the mnemonic, as version 4 lacks all that came after Armv8.0. The groups of
 * instructions, and the masks that tell them apart, are those of Arm's index by encoding.
 */
#include "arch/isa_operation_arm64.h"

/* x0 to x18, and x30. */
#define CALLER_SAVED 0x4007ffff
/* x2 to x17, which hold nothing for a caller. */
#define SCRATCH 0x3fffcU
/* The least that dc zva clears on the CPUs that Linux runs on. */
#define ZEROED_BLOCK 64

static const struct operation_sum no_sum = { .base = ISA_NO_REGISTER, .index = ISA_NO_REGISTER };

static void describe_hint(struct operation *op, unsigned int number)
{
	switch (number) {
	case 0:
		op->class = CLASS_NOP;
		break;
	case 32 ... 38:
		op->class = CLASS_NOP;
		op->mnemonic = "bti";
		break;
	case 7 ... 14: /* they sign a pointer, check it or strip it */
	case 24 ... 31:
		op->class = CLASS_COMPUTE;
		op->read = op->written = 1U << (number >= 8 && number <= 14 ? 17 : 30);
		break;
	}
}

static void describe_system(struct operation *op, uint32_t word)
{
	op->class = CLASS_SYSTEM;
	op->read = arm64_register_bit(arm64_rd(word));
	if ((word & 0xfffff01f) == ARM64_NOP) {
		describe_hint(op, arm64_bits(word, 11, 5));
	} else if ((word & 0xfffff0df) == 0xd503309f) { /* dsb, dmb */
		op->class = CLASS_ATOMIC;
	} else if ((word & 0xffffffe0) == 0xd50b7420 && op->read) { /* dc zva */
		op->class = CLASS_STORE;
		op->memory.base = arm64_rd(word);
		op->memory_size = ZEROED_BLOCK;
		op->memory_is_written = true;
	} else if (arm64_bit(word, 21)) { /* mrs */
		op->written = op->read;
	}
}

static void go_to(struct operation *op, enum operation_control control, int64_t distance)
{
	op->control = control;
	op->target = op->address + distance * ARM64_LENGTH;
}

static void describe_control(struct operation *op, uint32_t word)
{
	op->class = CLASS_BRANCH;
	op->read = UINT32_MAX;
	if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		go_to(op, CONTROL_JUMP, arm64_signed_bits(word, 25, 0));
	} else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
		go_to(op, CONTROL_BRANCH, arm64_signed_bits(word, 23, 5)); /* b.eq, cbz */
	} else if ((word & 0x7e000000) == 0x36000000) {
		go_to(op, CONTROL_BRANCH, arm64_signed_bits(word, 18, 5)); /* tbz */
	} else if ((word & 0xfe000000) == 0xd6000000) {
		op->control = arm64_bits(word, 23, 21) ? CONTROL_LEAVE : CONTROL_JUMP_INDIRECT;
		op->read = op->control == CONTROL_LEAVE ? ~SCRATCH : UINT32_MAX;
	} else if (word == ARM64_SVC) {
		op->class = CLASS_SYSTEM;
		op->written = 1U << ARM64_DWARF_X0;
	} else {
		op->class = CLASS_SYSTEM;
		op->control = CONTROL_LEAVE;
	}
	if (arm64_is_call(word)) {
		op->control = CONTROL_CALL;
		op->written = CALLER_SAVED;
	}
}

/* Scalar code, too, clears and copies its registers with vector instructions. */
static bool is_scalar(uint32_t word)
{
	bool copies = (word & 0xbfe0fc00) == 0x0ea01c00 && arm64_rn(word) == arm64_rm(word);
	bool clears = (word & 0x9fff0fe0) == 0x0f000400;

	return arm64_bit(word, 28) || copies || clears;
}

/* Only conversions to an integer, and moves, reach a general register. */
static void describe_vector(struct operation *op, uint32_t word)
{
	enum {
		SCVTF = 2,
		UCVTF = 3,
		FMOV_TO_VECTOR = 7
	};
	unsigned int kind = arm64_bits(word, 18, 16);
	bool converts = (word & 0x5f200000) == 0x1e000000 || (word & 0x5f20fc00) == 0x1e200000;

	op->read = arm64_register_bit(arm64_rn(word));
	if ((converts && kind != SCVTF && kind != UCVTF && kind != FMOV_TO_VECTOR) ||
	    (word & 0xbfe0ec00) == 0x0e002c00) /* smov, umov */
		op->written = arm64_register_bit(arm64_rd(word));
	if (!is_scalar(word))
		op->vector_bits = arm64_bit(word, 30) ? 128 : 64;
}

/* Its addresses depend on the length of the CPU's vectors, which no file tells. */
static void describe_scalable(struct operation *op, uint32_t word)
{
	op->mnemonic = "[SVE]";
	op->class = CLASS_UNKNOWN;
	op->read = UINT32_MAX;
	op->memory_size = op->memory_is_unknown = op->memory_is_written = arm64_bit(word, 31);
	op->written = op->memory_size ? 0 : 1U << arm64_rd(word);
}

static void describe_word(struct operation *op, uint32_t word)
{
	if ((word & 0x0a000000) == 0x08000000) {
		arm64_describe_access(op, word);
	} else if ((word & 0x1c000000) == 0x10000000 || (word & 0x0e000000) == 0x0a000000) {
		arm64_describe_arithmetic(op, word);
	} else if ((word & 0x0e000000) == 0x0e000000) {
		describe_vector(op, word);
	} else if ((word & 0xffc00000) == 0xd5000000) {
		describe_system(op, word);
	} else if ((word & 0x1c000000) == 0x14000000) {
		describe_control(op, word);
	} else if ((word & 0x1e000000) == 0x04000000 || (word & 0x9e000000) == 0x80000000) {
		describe_scalable(op, word);
	} else {
		op->class = CLASS_UNKNOWN;
		op->control = CONTROL_LEAVE;
	}
}

struct operation arm64_describe_operation(const uint8_t *code, size_t size, uint64_t address,
					  const cs_insn *decoded)
{
	struct operation op = { .address = address,
				.mnemonic = "[unknown]",
				.size = MIN(size, ARM64_LENGTH),
				.memory = no_sum,
				.source = no_sum };

	describe_word(&op, size < ARM64_LENGTH ? 0 : arm64_word(code));
	if (op.reg == ISA_NO_REGISTER && !op.is_pair)
		op.result = RESULT_NONE;
	if (op.class == CLASS_COMPUTE && op.memory_size)
		op.class = op.memory_is_written ? CLASS_STORE : CLASS_LOAD;
	if (!decoded)
		return op;
	if (decoded->id != ARM64_INS_HINT || op.class != CLASS_NOP)
		op.mnemonic = g_intern_string(decoded->mnemonic);
	if (decoded->id == ARM64_INS_FDIV || decoded->id == ARM64_INS_FSQRT)
		op.class = CLASS_DIVISION;
	return op;
}
