/* SPDX-License-Identifier: MIT */
/* The shape of a stack frame, and how an instruction changes it, forward and backward in time. */
#ifndef UNWIND_FRAME_X86_H
#define UNWIND_FRAME_X86_H

#include <stdbool.h>

#include "unwind/decode_x86.h"
#include "unwind/rule.h"

#define WORD 8

/* Up to three ways to the CFA, of which any one will do. */
struct x86_frame {
	/* CFA = rsp + @height, unless that is 0. */
	int32_t height;
	/* CFA = @anchor + @anchor_height: a frame pointer, or a copy of rsp from before alignment. */
	int32_t anchor_height;
	/* CFA = *(@stored_base + @stored_offset) + @stored_height: such a copy, kept in the frame. */
	int32_t stored_offset;
	uint8_t anchor; /* or NO_REGISTER */
	uint8_t stored_base; /* or NO_REGISTER */
	uint8_t stored_height;
	int8_t slots[PROFCTL_UNWIND_SLOTS]; /* as in struct profctl_unwind_saves */
};

/* At a function's first instruction, and at its return. */
extern const struct x86_frame x86_frame_at_call;

enum x86_outcome {
	OUTCOME_KNOWN,
	OUTCOME_LOST, /* no way to the CFA is left */
	OUTCOME_ABSURD, /* the instruction cannot have run in this frame */
};

/* From the frame before @instruction to the one after it, and the reverse. */
enum x86_outcome x86_frame_forward(struct x86_frame *frame,
				   const struct x86_instruction *instruction);
enum x86_outcome x86_frame_backward(struct x86_frame *frame,
				    const struct x86_instruction *instruction);

/* Whether both cannot be true of one instruction. */
bool x86_frames_conflict(const struct x86_frame *a, const struct x86_frame *b);
/* Keeps only the ways that @other has too, if there are any. Returns whether it dropped one. */
bool x86_frame_narrow(struct x86_frame *frame, const struct x86_frame *other);

struct profctl_unwind_rule x86_frame_rule(const struct x86_frame *frame);

#endif
