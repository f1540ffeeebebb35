// SPDX-License-Identifier: MIT
#include "arch/isa_arm64.h"

#include "arch/isa_operation_arm64.h"

#define BTI_C 0xd503245f
#define BR_X17 0xd61f0220
/* stp x16, x30, [sp, #-16]!, which only the code that calls the dynamic linker has. */
#define PLT_HEAD_START 0xa9bf7bf0
#define PLT_HEAD_SIZE 32
#define LONGEST_STUB 6

static bool branch_target(const cs_insn *decoded, uint64_t *target)
{
	*target = arm64_describe_operation(decoded->bytes, decoded->size, decoded->address, NULL)
			  .target;
	return *target;
}

static enum isa_flow flow_of_bytes(const uint8_t *code, size_t size)
{
	static const enum isa_flow flows[] = {
		[CONTROL_NEXT] = FLOW_NEXT,	     [CONTROL_CALL] = FLOW_CALL,
		[CONTROL_BRANCH] = FLOW_BRANCH,	     [CONTROL_JUMP] = FLOW_JUMP,
		[CONTROL_JUMP_INDIRECT] = FLOW_JUMP, [CONTROL_LEAVE] = FLOW_END,
	};

	return flows[arm64_describe_operation(code, size, 0, NULL).control];
}

static enum isa_flow flow(const cs_insn *decoded)
{
	return decoded->id == ARM64_INS_NOP ? FLOW_PADDING :
					      flow_of_bytes(decoded->bytes, decoded->size);
}

/*
 * A stub has adrp x16 and ldr x17, and ends with br x17. Linkers may put a landing pad before that, a
 * check of the pointer's signature within, and nops after.
 */
static size_t read_stub(const struct isa_plt *plt, uint64_t *slot)
{
	uint32_t words[LONGEST_STUB] = {};
	size_t page, end;

	for (size_t i = 0; i < MIN(plt->size / ARM64_LENGTH, LONGEST_STUB); i++)
		words[i] = arm64_word(plt->code + i * ARM64_LENGTH);
	*slot = 0;
	page = words[0] == BTI_C;
	if (words[page] == PLT_HEAD_START)
		return MIN(plt->size, PLT_HEAD_SIZE);
	for (end = page + 2; end < LONGEST_STUB && words[end] != BR_X17;)
		end++;
	if (end == LONGEST_STUB || !arm64_takes_address(words[page]) ||
	    (words[page + 1] & 0xffc003ff) != 0xf9400211)
		return MIN(plt->size, ARM64_LENGTH);
	*slot = arm64_address_taken(words[page], plt->address + page * ARM64_LENGTH) +
		arm64_bits(words[page + 1], 21, 10) * sizeof(uint64_t);
	do
		end++;
	while (end < LONGEST_STUB && words[end] == ARM64_NOP);
	return end * ARM64_LENGTH;
}

const struct isa isa_arm64 = {
	.machine = EM_AARCH64,
	.capstone_arch = CS_ARCH_ARM64,
	.capstone_mode = CS_MODE_ARM,
	.unit = ARM64_LENGTH,
	.padding = "\x1f\x20\x03\xd5", /* nop */
	.branch_target = branch_target,
	.flow = flow,
	.flow_of_bytes = flow_of_bytes,
	.read_stub = read_stub,
	.ifunc_relocation = R_AARCH64_IRELATIVE,
	.describe = arm64_describe_operation,
	.call_mnemonic = "bl",
	.return_mnemonic = "ret",
	.jump_mnemonic = "br",
	.nr_registers = ARM64_REGISTERS,
	.stack_register = ARM64_DWARF_SP,
	.result_register = ARM64_DWARF_X0,
	.variable_relocation = R_AARCH64_GLOB_DAT,
	.own_variable_relocation = R_AARCH64_RELATIVE,
};
