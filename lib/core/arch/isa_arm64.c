// SPDX-License-Identifier: MIT
#include "arch/isa_arm64.h"

static bool branch_target(const cs_insn *decoded, uint64_t *target)
{
	const cs_arm64 *detail = &decoded->detail->arm64;

	if (!detail->op_count)
		return false;
	*target = detail->operands[detail->op_count - 1].imm;
	return detail->operands[detail->op_count - 1].type == ARM64_OP_IMM;
}

const struct isa isa_arm64 = {
	.machine = EM_AARCH64,
	.capstone_arch = CS_ARCH_ARM64,
	.capstone_mode = CS_MODE_ARM,
	.unit = 4,
	.padding = "\x1f\x20\x03\xd5", /* nop */
	.branch_target = branch_target,
};
