/* SPDX-License-Identifier: MIT */
/* The shape of a stack frame, as instructions build it up and take it down. */
#ifndef UNWIND_FRAME_H
#define UNWIND_FRAME_H

#include "unwind/builder.h"
#include "unwind/decode.h"

#define WORD 8

struct frame {
	int32_t height; /* from rsp to the CFA; 0 if unknown */
	bool has_frame_pointer;
	struct profctl_unwind_saves saves;
};

/* Returns false if the instruction makes no sense in this frame. */
bool frame_execute(struct frame *frame, const struct instruction *instruction);
/* Whether both find the CFA in the same way. */
bool frame_agrees(const struct frame *a, const struct frame *b);
struct profctl_unwind_rule frame_rule(const struct frame *frame);

#endif
