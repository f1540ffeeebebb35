// SPDX-License-Identifier: MIT
#include "unwind/rule.h"

const struct profctl_unwind_rule unwind_rule_at_call = {
	.kind = PROFCTL_UNWIND_OFFSET,
	.base = ARCH_SP,
	.offset = ARCH_HEIGHT_AT_CALL,
	.saves.slots = { [0 ... PROFCTL_UNWIND_SLOTS - 1] = PROFCTL_UNWIND_UNCHANGED },
};
