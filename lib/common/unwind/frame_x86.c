// SPDX-License-Identifier: MIT
/* Each instruction is taken as some moves, loads and stores, which can be run in either direction. */
#include "unwind/frame_x86.h"

#include <string.h>

#define SP PROFCTL_UNWIND_SP
#define BP PROFCTL_UNWIND_BP
#define UNCHANGED PROFCTL_UNWIND_UNCHANGED
#define LOST PROFCTL_UNWIND_LOST

/* With a frame pointer, rbp is this far below the CFA. */
#define BP_HEIGHT 16
#define MAX_HEIGHT (1 << 30)
#define NO_HEIGHT INT64_MIN

const struct x86_frame x86_frame_at_call = {
	.height = WORD,
	.anchor = NO_REGISTER,
	.stored_base = NO_REGISTER,
	.slots = { [0 ... PROFCTL_UNWIND_SLOTS - 1] = UNCHANGED },
};

/* How likely an anchor is to last. */
enum anchor_rank {
	NO_ANCHOR,
	SCRATCH_ANCHOR,
	PRESERVED_ANCHOR,
	FRAME_POINTER,
};

static enum anchor_rank rank_anchor(uint8_t reg, int64_t height)
{
	if (reg == NO_REGISTER)
		return NO_ANCHOR;
	if (reg == BP && height == BP_HEIGHT)
		return FRAME_POINTER;
	return arch_slot_of(reg) < 0 ? SCRATCH_ANCHOR : PRESERVED_ANCHOR;
}

static enum anchor_rank anchor_rank(const struct x86_frame *frame)
{
	return rank_anchor(frame->anchor, frame->anchor_height);
}

/* How far the CFA is above @reg + @offset, or NO_HEIGHT. */
static int64_t height_of(const struct x86_frame *frame, uint8_t reg, int64_t offset)
{
	if (reg == SP && frame->height)
		return frame->height - offset;
	if (reg == frame->anchor && reg != NO_REGISTER)
		return frame->anchor_height - offset;
	return NO_HEIGHT;
}

/* Returns false if the return address would be below the stack pointer. */
static bool note_height(struct x86_frame *frame, uint8_t reg, int64_t height)
{
	if (height <= -MAX_HEIGHT || height >= MAX_HEIGHT || reg == NO_REGISTER)
		return true;
	if (reg == SP) {
		frame->height = (int32_t)height;
		return height >= WORD;
	}
	/* An anchor that the frame depends on gives way only to a better one. */
	if (rank_anchor(reg, height) + (frame->height != 0) > anchor_rank(frame)) {
		frame->anchor = reg;
		frame->anchor_height = (int32_t)height;
	}
	return true;
}

/* A stack pointer that is kept anywhere but in the frame is most likely that of another context. */
static void note_stored(struct x86_frame *frame, uint8_t base, int64_t offset, int64_t height)
{
	if ((base != SP && base != BP) || offset != (int32_t)offset || height < 0 ||
	    height > UINT8_MAX)
		return;
	frame->stored_base = base;
	frame->stored_offset = (int32_t)offset;
	frame->stored_height = height;
}

static bool is_stored_at(const struct x86_frame *frame, uint8_t base, int32_t offset)
{
	return frame->stored_base == base && frame->stored_offset == offset;
}

/* NULL unless calls preserve @reg. */
static int8_t *slot_of(struct x86_frame *frame, uint8_t reg)
{
	int slot = arch_slot_of(reg);

	return slot < 0 ? NULL : &frame->slots[slot];
}

static int8_t slot_below(int64_t height)
{
	return height == NO_HEIGHT ? LOST : unwind_slot_at(-height);
}

/* The same in both directions: what is known of @reg on one side says nothing of the other. */
static void overwrite(struct x86_frame *frame, uint8_t reg)
{
	int8_t *slot = slot_of(frame, reg);

	if (reg == SP)
		frame->height = 0;
	if (reg == frame->anchor)
		frame->anchor = NO_REGISTER;
	if (reg == frame->stored_base)
		frame->stored_base = NO_REGISTER;
	if (slot && *slot == UNCHANGED)
		*slot = LOST;
}

static void overwrite_all(struct x86_frame *frame, unsigned int written)
{
	for (; written; written &= written - 1)
		overwrite(frame, __builtin_ctz(written));
}

/* A function gives up the place where it saved a register only once that has its value back. */
static void release_slots(struct x86_frame *frame, int32_t old_height)
{
	for (int i = 0; i < PROFCTL_UNWIND_SLOTS && frame->height; i++) {
		int height = -frame->slots[i] * WORD;

		if (height > frame->height && (!old_height || height <= old_height))
			frame->slots[i] = UNCHANGED;
	}
}

static bool assign(struct x86_frame *frame, uint8_t reg, int64_t height)
{
	int32_t old_height = frame->height;

	overwrite(frame, reg);
	if (!note_height(frame, reg, height))
		return false;
	if (reg == SP)
		release_slots(frame, old_height);
	return true;
}

/* These and their reverses return false for what is impossible. */
static bool move(struct x86_frame *frame, uint8_t reg, uint8_t base, int32_t offset)
{
	bool shifts_stored = reg == base && base == frame->stored_base;

	if (!assign(frame, reg, height_of(frame, base, offset)))
		return false;
	if (shifts_stored)
		note_stored(frame, base, (int64_t)frame->stored_offset - offset,
			    frame->stored_height);
	return true;
}

static bool load(struct x86_frame *frame, uint8_t reg, uint8_t base, int32_t offset)
{
	int64_t place = height_of(frame, base, offset);
	int8_t *slot = slot_of(frame, reg);
	/* release_slots() never gets to a slot that is below the stack pointer. */
	bool restores = slot && *slot == slot_below(place) && frame->height &&
			place > frame->height;

	if (!assign(frame, reg,
		    is_stored_at(frame, base, offset) ? frame->stored_height : NO_HEIGHT))
		return false;
	if (restores)
		*slot = UNCHANGED;
	return true;
}

static bool store(struct x86_frame *frame, uint8_t reg, uint8_t base, int32_t offset)
{
	int64_t place = height_of(frame, base, offset);
	int8_t *slot = slot_of(frame, reg);

	if (slot && *slot == UNCHANGED && place > WORD)
		*slot = slot_below(place);
	if (is_stored_at(frame, base, offset))
		frame->stored_base = NO_REGISTER;
	if (!frame->height && anchor_rank(frame) != FRAME_POINTER &&
	    frame->stored_base == NO_REGISTER)
		note_stored(frame, base, offset, height_of(frame, reg, 0));
	return true;
}

static bool unmove(struct x86_frame *frame, uint8_t reg, uint8_t base, int32_t offset)
{
	int64_t height = height_of(frame, reg, -(int64_t)offset);
	bool shifts_stored = reg == frame->stored_base;

	overwrite(frame, reg);
	if (shifts_stored)
		note_stored(frame, base, (int64_t)frame->stored_offset + offset,
			    frame->stored_height);
	return (base == SP && frame->height) || note_height(frame, base, height);
}

static bool unload(struct x86_frame *frame, uint8_t reg, uint8_t base, int32_t offset)
{
	int64_t height = height_of(frame, reg, 0);
	int8_t *slot = slot_of(frame, reg);
	bool restores = slot && *slot == UNCHANGED;

	overwrite(frame, reg);
	if (!frame->height && frame->anchor == NO_REGISTER)
		note_stored(frame, base, offset, height);
	if (restores)
		*slot = slot_below(height_of(frame, base, offset));
	return true;
}

static bool unstore(struct x86_frame *frame, uint8_t reg, uint8_t base, int32_t offset)
{
	int64_t place = height_of(frame, base, offset);
	int8_t distance = slot_below(place);

	for (int i = 0; i < PROFCTL_UNWIND_SLOTS && distance != LOST; i++) {
		if (frame->slots[i] == distance)
			frame->slots[i] = i == arch_slot_of(reg) ? UNCHANGED : LOST;
	}
	if (is_stored_at(frame, base, offset)) {
		frame->stored_base = NO_REGISTER;
		return note_height(frame, reg, frame->stored_height);
	}
	return place != WORD;
}

static bool pop(struct x86_frame *frame, uint8_t reg)
{
	return load(frame, reg, SP, 0) && (reg == SP || move(frame, SP, SP, WORD));
}

static bool unpop(struct x86_frame *frame, uint8_t reg)
{
	return (reg == SP || unmove(frame, SP, SP, WORD)) && unload(frame, reg, SP, 0);
}

static bool push(struct x86_frame *frame, uint8_t reg)
{
	return store(frame, reg, SP, -WORD) && move(frame, SP, SP, -WORD);
}

static bool unpush(struct x86_frame *frame, uint8_t reg)
{
	int8_t *slot = slot_of(frame, reg);

	/* This may be what fills the slot, which would hold anything until then. */
	if (!frame->height && slot && *slot != UNCHANGED)
		*slot = LOST;
	return unmove(frame, SP, SP, -WORD) && unstore(frame, reg, SP, -WORD);
}

/* A frame that has no other way relies on the callee to leave the register alone. */
static void cross_call(struct x86_frame *frame)
{
	if (anchor_rank(frame) == SCRATCH_ANCHOR &&
	    (frame->height || frame->stored_base != NO_REGISTER))
		frame->anchor = NO_REGISTER;
}

static enum x86_outcome conclude(struct x86_frame *frame, const struct x86_instruction *instruction,
				 bool is_possible)
{
	overwrite_all(frame, instruction->written);
	if (instruction->effect == EFFECT_CALL)
		cross_call(frame);
	if (!is_possible || instruction->effect == EFFECT_INVALID)
		return OUTCOME_ABSURD;
	if (frame->height || frame->anchor != NO_REGISTER || frame->stored_base != NO_REGISTER)
		return OUTCOME_KNOWN;
	return OUTCOME_LOST;
}

static bool run(struct x86_frame *frame, const struct x86_instruction *instruction)
{
	switch (instruction->effect) {
	case EFFECT_MOVE:
		return move(frame, instruction->reg, instruction->base, instruction->value);
	case EFFECT_LOAD:
		return load(frame, instruction->reg, instruction->base, instruction->value);
	case EFFECT_STORE:
		return store(frame, instruction->reg, instruction->base, instruction->value);
	case EFFECT_PUSH:
		return push(frame, instruction->reg);
	case EFFECT_POP:
		return pop(frame, instruction->reg);
	case EFFECT_LEAVE:
		return move(frame, SP, BP, 0) && pop(frame, BP);
	case EFFECT_RETURN:
		return frame->height == WORD;
	default:
		return true;
	}
}

static bool run_backward(struct x86_frame *frame, const struct x86_instruction *instruction)
{
	switch (instruction->effect) {
	case EFFECT_MOVE:
		return unmove(frame, instruction->reg, instruction->base, instruction->value);
	case EFFECT_LOAD:
		return unload(frame, instruction->reg, instruction->base, instruction->value);
	case EFFECT_STORE:
		return unstore(frame, instruction->reg, instruction->base, instruction->value);
	case EFFECT_PUSH:
		return unpush(frame, instruction->reg);
	case EFFECT_POP:
		return unpop(frame, instruction->reg);
	case EFFECT_LEAVE:
		return unpop(frame, BP) && unmove(frame, SP, BP, 0);
	default:
		return true;
	}
}

enum x86_outcome x86_frame_forward(struct x86_frame *frame,
				   const struct x86_instruction *instruction)
{
	return conclude(frame, instruction, run(frame, instruction));
}

enum x86_outcome x86_frame_backward(struct x86_frame *frame,
				    const struct x86_instruction *instruction)
{
	/* Ways that were found going forward may hold only on the path that they came by. */
	if (frame->height) {
		frame->stored_base = NO_REGISTER;
		if (anchor_rank(frame) != FRAME_POINTER)
			frame->anchor = NO_REGISTER;
	}
	return conclude(frame, instruction, run_backward(frame, instruction));
}

enum way {
	BY_HEIGHT = 1,
	BY_ANCHOR = 2,
	BY_STORED = 4,
};

static unsigned int ways_of(const struct x86_frame *frame)
{
	return (frame->height ? BY_HEIGHT : 0) | (frame->anchor != NO_REGISTER ? BY_ANCHOR : 0) |
	       (frame->stored_base != NO_REGISTER ? BY_STORED : 0);
}

static unsigned int shared_ways(const struct x86_frame *a, const struct x86_frame *b)
{
	unsigned int ways = 0;

	if (a->height == b->height)
		ways |= BY_HEIGHT;
	if (a->anchor == b->anchor && a->anchor_height == b->anchor_height)
		ways |= BY_ANCHOR;
	if (is_stored_at(a, b->stored_base, b->stored_offset) &&
	    a->stored_height == b->stored_height)
		ways |= BY_STORED;
	return ways & ways_of(a);
}

bool x86_frames_conflict(const struct x86_frame *a, const struct x86_frame *b)
{
	/* An empty frame has no room for what the other ways stand for. */
	return !shared_ways(a, b) &&
	       (ways_of(a) & ways_of(b) || a->height == WORD || b->height == WORD);
}

bool x86_frame_narrow(struct x86_frame *frame, const struct x86_frame *other)
{
	unsigned int ways = shared_ways(frame, other);

	if (!ways || ways == ways_of(frame))
		return false;
	if (!(ways & BY_HEIGHT))
		frame->height = 0;
	if (!(ways & BY_ANCHOR))
		frame->anchor = NO_REGISTER;
	if (!(ways & BY_STORED))
		frame->stored_base = NO_REGISTER;
	return true;
}

struct profctl_unwind_rule x86_frame_rule(const struct x86_frame *frame)
{
	struct profctl_unwind_rule rule = { .kind = PROFCTL_UNWIND_OFFSET };

	memcpy(rule.saves.slots, frame->slots, sizeof(frame->slots));
	/* A frame pointer also holds on a path that was not seen, such as through a jump table. */
	if (frame->height && anchor_rank(frame) != FRAME_POINTER) {
		rule.base = SP;
		rule.offset = frame->height;
	} else if (frame->stored_base == NO_REGISTER || anchor_rank(frame) > SCRATCH_ANCHOR) {
		rule.base = frame->anchor;
		rule.offset = frame->anchor_height;
	} else {
		rule.kind = PROFCTL_UNWIND_INDIRECT;
		rule.base = frame->stored_base;
		rule.offset = frame->stored_offset;
		rule.addend = frame->stored_height;
	}
	return rule;
}
