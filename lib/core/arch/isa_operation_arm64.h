/* SPDX-License-Identifier: MIT */
#ifndef ARCH_ISA_OPERATION_ARM64_H
#define ARCH_ISA_OPERATION_ARM64_H

#include "arch/encoding_arm64.h"
#include "arch/isa.h"

#define ARM64_DWARF_X0 0
#define ARM64_DWARF_SP 31
#define ARM64_REGISTERS 32

/* For isa.describe. Without @decoded, only the mnemonic and the class may differ. */
struct operation arm64_describe_operation(const uint8_t *code, size_t size, uint64_t address,
					  const cs_insn *decoded);

/* Its parts, for the loads and stores and for the arithmetic on general registers. */
void arm64_describe_access(struct operation *op, uint32_t word);
void arm64_describe_arithmetic(struct operation *op, uint32_t word);

/* For a field in which 31 is the zero register. */
static inline uint8_t arm64_register(unsigned int number)
{
	return number == ARM64_ZERO ? ISA_NO_REGISTER : number;
}

static inline uint32_t arm64_register_bit(unsigned int number)
{
	return number < ARM64_ZERO ? 1U << number : 0;
}

#endif
