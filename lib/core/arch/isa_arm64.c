// SPDX-License-Identifier: MIT
#include "arch/isa_arm64.h"

#include <string.h>

static bool branch_target(const cs_insn *decoded, uint64_t *target)
{
	const cs_arm64 *detail = &decoded->detail->arm64;

	if (!detail->op_count)
		return false;
	*target = detail->operands[detail->op_count - 1].imm;
	return detail->operands[detail->op_count - 1].type == ARM64_OP_IMM;
}

static enum isa_flow flow(const cs_insn *decoded)
{
	const cs_detail *detail = decoded->detail;
	arm64_cc condition = detail->arm64.cc;

	if (decoded->id == ARM64_INS_NOP)
		return FLOW_PADDING;
	if (decoded->id == ARM64_INS_BL || decoded->id == ARM64_INS_BLR)
		return FLOW_CALL;
	if (decoded->id == ARM64_INS_BR ||
	    (decoded->id == ARM64_INS_B && condition == ARM64_CC_INVALID))
		return FLOW_JUMP;
	if (decoded->id == ARM64_INS_RET || decoded->id == ARM64_INS_BRK)
		return FLOW_END;
	return memchr(detail->groups, CS_GRP_JUMP, detail->groups_count) ? FLOW_BRANCH : FLOW_NEXT;
}

const struct isa isa_arm64 = {
	.machine = EM_AARCH64,
	.capstone_arch = CS_ARCH_ARM64,
	.capstone_mode = CS_MODE_ARM,
	.unit = 4,
	.padding = "\x1f\x20\x03\xd5", /* nop */
	.branch_target = branch_target,
	.flow = flow,
};
