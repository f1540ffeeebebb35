/* SPDX-License-Identifier: MIT */
/* What an arm64 instruction does to a function's frame and to the flow of control. */
#ifndef UNWIND_FRAME_ARM64_H
#define UNWIND_FRAME_ARM64_H

#include "arch/encoding_arm64.h"
#include "unwind/rule.h"

/* In place of a distance. */
#define FRAME_UNKNOWN INT32_MIN

/* Distances are in bytes below the CFA. */
struct arm64_frame {
	int32_t sp;
	int32_t fp; /* where x29 points, if it has been set from the stack pointer */
	/* Where the caller's x29 and x30 are; 0 if still in their registers. */
	int32_t saved_fp, saved_lr;
	struct profctl_unwind_preserved preserved;
};

#define ARM64_FRAME_AT_CALL ((struct arm64_frame){ .fp = FRAME_UNKNOWN })

enum arm64_flow {
	FLOW_ON,
	FLOW_CALL,
	FLOW_BRANCH, /* to its target, or on */
	FLOW_JUMP,
	FLOW_TAIL_CALL, /* through x16 or x17, which are kept for that */
	FLOW_JUMP_INDIRECT,
	FLOW_RETURN,
	FLOW_TRAP,
};

/* Sets *@distance to that of its target in bytes, or to 0 if it has none. */
enum arm64_flow arm64_flow_of(uint32_t code, int64_t *distance);

/* Takes @frame past the instruction. */
void arm64_frame_advance(struct arm64_frame *frame, uint32_t code);

/* Keeps of x19 to x28 only what holds for @other too. Returns whether that is less. */
bool arm64_frame_merge_preserved(struct arm64_frame *frame, const struct arm64_frame *other);

/* Whether a function with this frame could return. */
bool arm64_frame_is_at_call(const struct arm64_frame *frame);

/* Whether only a function's first instructions are like this one. */
bool arm64_is_prologue(uint32_t code);

struct profctl_unwind_rule arm64_frame_rule(const struct arm64_frame *frame);

#endif
