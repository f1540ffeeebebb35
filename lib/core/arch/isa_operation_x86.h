/* SPDX-License-Identifier: MIT */
#ifndef ARCH_ISA_OPERATION_X86_H
#define ARCH_ISA_OPERATION_X86_H

#include "arch/isa.h"

#define X86_DWARF_AX 0
#define X86_DWARF_BP 6
#define X86_DWARF_SP 7
#define X86_REGISTERS 16

/* For isa.describe of x86-64. */
struct operation x86_describe_operation(const uint8_t *code, size_t size, uint64_t address,
					const cs_insn *decoded);

#endif
