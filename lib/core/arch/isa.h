/* SPDX-License-Identifier: MIT */
/* The instruction sets of the files that are named and listed, whichever CPU this runs on. */
#ifndef ARCH_ISA_H
#define ARCH_ISA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <capstone.h>
#include <gelf.h>

#include "arch/isa_operation.h"
#include "base/error.h"

/* Some bytes of a PLT, from where a stub may start to the end of the section. */
struct isa_plt {
	const uint8_t *code;
	size_t size;
	uint64_t address;
	uint64_t got; /* the address of the file's GOT */
};

/* Where control goes after an instruction. */
enum isa_flow {
	FLOW_NEXT,
	FLOW_PADDING, /* to the next too, and it does nothing else */
	FLOW_CALL,
	FLOW_BRANCH, /* to its target, or to the next */
	FLOW_JUMP,
	FLOW_END, /* a return or a trap */
};

struct isa {
	GElf_Half machine;
	cs_arch capstone_arch;
	cs_mode capstone_mode;
	bool has_att_syntax;
	unsigned int unit; /* every instruction is a multiple of this long */
	/* The bytes that linkers and assemblers fill with between functions, besides zero. */
	const char *padding;

	/* Where the relative branch @decoded goes, if it says. */
	bool (*branch_target)(const cs_insn *decoded, uint64_t *target);
	enum isa_flow (*flow)(const cs_insn *decoded);
	/* May be NULL. The same of an instruction that capstone lacks. */
	enum isa_flow (*flow_of_bytes)(const uint8_t *code, size_t size);
	/* May be NULL. The length of an instruction that capstone may get wrong, or 0. */
	size_t (*known_length)(const uint8_t *code, size_t size);

	/*
	 * NULL if stubs are not named. Returns how many bytes to go on by, at least 1. Sets @slot to
	 * the address of the GOT's slot that these bytes jump through, or to 0 if they are no stub.
	 */
	size_t (*read_stub)(const struct isa_plt *plt, uint64_t *slot);
	/* The type of relocation whose addend is an ifunc's resolver. */
	GElf_Word ifunc_relocation;

	/*
	 * NULL if it has no operations. Describes the first instruction of the @size bytes at @code.
	 * @decoded is the same in capstone's default syntax and with details, or NULL if it failed.
	 */
	struct operation (*describe)(const uint8_t *code, size_t size, uint64_t address,
				     const cs_insn *decoded);
	const char *call_mnemonic, *return_mnemonic, *jump_mnemonic;
	uint8_t nr_registers; /* general ones */
	uint8_t stack_register;
	uint8_t result_register;
	/* How far the stack pointer is below the canonical frame address, at a function's entry. */
	uint8_t entry_depth;
	/* The type of relocation that puts a variable's address in the GOT. */
	GElf_Word variable_relocation;
	/* That for one of the file's own, or 0 if linkers turn loads of those into constants. */
	GElf_Word own_variable_relocation;
	/*
	 * From the thread pointer to a program's block of thread-local variables. NULL if compilers do
	 * not say where in it they are.
	 */
	int64_t (*thread_block_offset)(const GElf_Phdr *segment);
};

/* NULL if the file is for none that is known. The message follows the file's name. */
const struct isa *isa_of(Elf *elf, GError **error);

/* With details. The caller ends it with cs_close(). */
bool isa_open_capstone(const struct isa *isa, csh *handle, GError **error);

#endif
