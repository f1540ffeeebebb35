// SPDX-License-Identifier: MIT
#include "unwind/frame.h"

/* With a frame pointer, rbp is this far below the CFA. */
#define BP_HEIGHT 16
#define MAX_HEIGHT (1 << 30)

static bool set_height(struct frame *frame, int64_t height)
{
	frame->height = (int32_t)height;
	return height >= WORD && height < MAX_HEIGHT;
}

static bool grow(struct frame *frame, int64_t bytes)
{
	return !frame->height || set_height(frame, frame->height + bytes);
}

static bool overwrite(struct frame *frame, uint8_t number)
{
	int slot = unwind_slot_of(number);

	if (number == PROFCTL_UNWIND_SP)
		frame->height = 0;
	if (number == PROFCTL_UNWIND_BP)
		frame->has_frame_pointer = false;
	if (slot >= 0 && frame->saves.slots[slot] == PROFCTL_UNWIND_UNCHANGED)
		frame->saves.slots[slot] = PROFCTL_UNWIND_LOST;
	return frame->height || frame->has_frame_pointer;
}

static bool push(struct frame *frame, uint8_t number)
{
	int slot = unwind_slot_of(number);

	if (!grow(frame, WORD))
		return false;
	if (slot >= 0 && frame->height && frame->saves.slots[slot] == PROFCTL_UNWIND_UNCHANGED)
		frame->saves.slots[slot] = unwind_slot_at(-frame->height);
	return true;
}

static bool pop(struct frame *frame, uint8_t number)
{
	int slot = unwind_slot_of(number);

	if (!overwrite(frame, number))
		return false;
	if (slot >= 0 && frame->height && frame->saves.slots[slot] == -frame->height / WORD)
		frame->saves.slots[slot] = PROFCTL_UNWIND_UNCHANGED;
	return grow(frame, -WORD);
}

bool frame_execute(struct frame *frame, const struct instruction *instruction)
{
	switch (instruction->effect) {
	case EFFECT_INVALID:
		return false;
	case EFFECT_WRITE:
		return overwrite(frame, instruction->number);
	case EFFECT_PUSH:
		return push(frame, instruction->number);
	case EFFECT_POP:
		return pop(frame, instruction->number);
	case EFFECT_ADD_TO_SP:
		return grow(frame, -(int64_t)instruction->value);
	case EFFECT_SP_FROM_BP:
		return frame->has_frame_pointer &&
		       set_height(frame, BP_HEIGHT - (int64_t)instruction->value);
	case EFFECT_BP_FROM_SP:
		if (!overwrite(frame, PROFCTL_UNWIND_BP))
			return false;
		frame->has_frame_pointer = frame->height == BP_HEIGHT;
		return true;
	case EFFECT_LEAVE:
		return frame->has_frame_pointer && set_height(frame, BP_HEIGHT) &&
		       pop(frame, PROFCTL_UNWIND_BP);
	case EFFECT_RETURN:
		return frame->height == WORD;
	default:
		return true;
	}
}

bool frame_agrees(const struct frame *a, const struct frame *b)
{
	return a->has_frame_pointer == b->has_frame_pointer &&
	       (a->has_frame_pointer || a->height == b->height);
}

struct profctl_unwind_rule frame_rule(const struct frame *frame)
{
	return (struct profctl_unwind_rule){
		.kind = PROFCTL_UNWIND_OFFSET,
		.base = frame->has_frame_pointer ? PROFCTL_UNWIND_BP : PROFCTL_UNWIND_SP,
		.offset = frame->has_frame_pointer ? BP_HEIGHT : frame->height,
		.saves = frame->saves,
	};
}
