// SPDX-License-Identifier: MIT
#include "arch/isa_x86.h"

#include <string.h>

#include "arch/isa_operation_x86.h"

#define SHORT_STUB 8
#define LONG_STUB 16
#define JUMP_SIZE 6
/* int3, and what the nops are made of. */
#define PADDING "\xcc\x0f\x1f\x2e\x40\x44\x66\x80\x84\x90"

static bool branch_target(const cs_insn *decoded, uint64_t *target)
{
	const cs_x86 *detail = &decoded->detail->x86;

	*target = detail->operands[0].imm;
	return detail->op_count && detail->operands[0].type == X86_OP_IMM;
}

static enum isa_flow flow(const cs_insn *decoded)
{
	const cs_detail *detail = decoded->detail;

	if (decoded->id == X86_INS_NOP)
		return FLOW_PADDING;
	if (decoded->id == X86_INS_CALL)
		return FLOW_CALL;
	if (decoded->id == X86_INS_JMP)
		return FLOW_JUMP;
	if (decoded->id == X86_INS_RET || decoded->id == X86_INS_UD2)
		return FLOW_END;
	return memchr(detail->groups, CS_GRP_JUMP, detail->groups_count) ? FLOW_BRANCH : FLOW_NEXT;
}

/* The ModR/M byte at @code, with the SIB byte and the displacement that it calls for. */
static size_t operand_length(const uint8_t *code)
{
	unsigned int mod = code[0] >> 6, base = code[0] & 7;
	bool has_sib = mod != 3 && base == 4;

	if (has_sib)
		base = code[1] & 7;
	if (mod == 2 || (mod == 0 && base == 5))
		return 1 + has_sib + 4;
	return 1 + has_sib + (mod == 1);
}

/*
 * Capstone lacks much of AVX-512, which the string functions of libc are written in, and takes a
 * byte too many for some of the rest. But the length of all that has a VEX or EVEX prefix follows
 * from a few bits. Returns 0 for any other instruction.
 */
static size_t vector_length(const uint8_t *code, size_t size)
{
	static const uint8_t with_immediate[] = { 0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6 };
	const uint8_t vzeroupper = 0x77;
	uint8_t padded[8] = {};
	size_t prefix, length;
	unsigned int map;

	memcpy(padded, code, MIN(size, sizeof(padded)));
	if (code[0] != 0xc5 && code[0] != 0xc4 && code[0] != 0x62)
		return 0;
	prefix = code[0] == 0xc5 ? 2 : code[0] == 0xc4 ? 3 : 4;
	map = code[0] == 0xc5 ? 1 : padded[1] & 7;
	length = prefix + 1;
	if (map != 1 || padded[prefix] != vzeroupper)
		length += operand_length(&padded[length]);
	if (map == 3 ||
	    (map == 1 && memchr(with_immediate, padded[prefix], sizeof(with_immediate))))
		length++;
	return length <= size ? length : 0;
}

static size_t read_stub(const struct isa_plt *plt, bool is_64, uint64_t *slot)
{
	const uint8_t *code = plt->code;
	size_t at = 0, size = MIN(plt->size, LONG_STUB);
	int32_t operand;

	*slot = 0;
	if (size < SHORT_STUB)
		return size;
	if (!memcmp(code, "\xf3\x0f\x1e", 3)) /* endbr */
		at += 4;
	if (code[at] == 0xf2) /* bnd */
		at++;
	if (at + JUMP_SIZE > size || code[at] != 0xff)
		return size;
	memcpy(&operand, code + at + 2, sizeof(operand));
	operand = GINT32_FROM_LE(operand);
	if (code[at + 1] == 0x25) /* jmp *operand(%rip), or jmp *operand */
		*slot = is_64 ? plt->address + at + JUMP_SIZE + operand : (uint32_t)operand;
	else if (code[at + 1] == 0xa3 && !is_64) /* jmp *operand(%ebx), which points to the GOT */
		*slot = plt->got + operand;
	else
		return size;
	/* A short stub is the jump, filled up with a nop. */
	if (at + JUMP_SIZE < SHORT_STUB && code[SHORT_STUB - 1] == 0x90 && code[JUMP_SIZE] != 0x68)
		return SHORT_STUB;
	return size;
}

static size_t read_stub_64(const struct isa_plt *plt, uint64_t *slot)
{
	return read_stub(plt, true, slot);
}

static size_t read_stub_32(const struct isa_plt *plt, uint64_t *slot)
{
	return read_stub(plt, false, slot);
}

/* The block ends where the thread pointer points. */
static int64_t thread_block_offset(const GElf_Phdr *segment)
{
	uint64_t alignment = MAX(segment->p_align, 1);

	return (int64_t) - ((segment->p_memsz + alignment - 1) / alignment * alignment);
}

const struct isa isa_x86_64 = {
	.machine = EM_X86_64,
	.capstone_arch = CS_ARCH_X86,
	.capstone_mode = CS_MODE_64,
	.has_att_syntax = true,
	.unit = 1,
	.padding = PADDING,
	.branch_target = branch_target,
	.flow = flow,
	.known_length = vector_length,
	.read_stub = read_stub_64,
	.ifunc_relocation = R_X86_64_IRELATIVE,
	.describe = x86_describe_operation,
	.call_mnemonic = "call",
	.return_mnemonic = "ret",
	.jump_mnemonic = "jmp",
	.nr_registers = X86_REGISTERS,
	.stack_register = X86_DWARF_SP,
	.result_register = X86_DWARF_AX,
	.entry_depth = sizeof(uint64_t),
	.variable_relocation = R_X86_64_GLOB_DAT,
	.thread_block_offset = thread_block_offset,
};

const struct isa isa_x86_32 = {
	.machine = EM_386,
	.capstone_arch = CS_ARCH_X86,
	.capstone_mode = CS_MODE_32,
	.has_att_syntax = true,
	.unit = 1,
	.padding = PADDING,
	.branch_target = branch_target,
	.flow = flow,
	.read_stub = read_stub_32,
	.ifunc_relocation = R_386_IRELATIVE,
};
