// SPDX-License-Identifier: MIT
#include "unwind/frame_arm64.h"

#define FP PROFCTL_UNWIND_BP
#define LR PROFCTL_UNWIND_LR
#define SP PROFCTL_UNWIND_SP
#define WORD 8
#define MAX_FRAME (1 << 30)

#define MATCHES(code, mask, bits) (((code) & (mask)) == (bits))

/* A load or store of one or two registers. */
struct transfer {
	bool loads;
	bool is_general; /* and whole: 64 bits wide */
	uint8_t base, first,
		second; /* @second is SP, which stands for none here, unless it is a pair */
	int32_t offset; /* of the first from the base; FRAME_UNKNOWN if a register gives it */
	int32_t change; /* of the base, likewise */
};

enum arm64_flow arm64_flow_of(uint32_t code, int64_t *distance)
{
	unsigned int through = arm64_rn(code);

	*distance = 0;
	if (MATCHES(code, 0x7c000000, 0x14000000)) { /* b, bl */
		*distance = arm64_signed_bits(code, 25, 0) * ARM64_LENGTH;
		return code >> 31 ? FLOW_CALL : FLOW_JUMP;
	}
	/* b.cond; cbz and cbnz; tbz and tbnz */
	if (MATCHES(code, 0xff000000, 0x54000000) || MATCHES(code, 0x7c000000, 0x34000000)) {
		*distance = arm64_signed_bits(code, MATCHES(code, 0x7e000000, 0x36000000) ? 18 : 23,
					      5) *
			    ARM64_LENGTH;
		return FLOW_BRANCH;
	}
	if (MATCHES(code, 0xfeff0000, 0xd63f0000)) /* blr, signed or not */
		return FLOW_CALL;
	if (MATCHES(code, 0xfeff0000, 0xd61f0000)) /* br */
		return through == 16 || through == 17 ? FLOW_TAIL_CALL : FLOW_JUMP_INDIRECT;
	if (MATCHES(code, 0xffff0000,
		    0xd65f0000)) /* ret, which may also go through another register */
		return through == LR || through == SP ? FLOW_RETURN : FLOW_JUMP_INDIRECT;
	/* udf, brk, hlt */
	if (!(code >> 16) || MATCHES(code, 0xffe0001f, 0xd4200000) ||
	    MATCHES(code, 0xffe0001f, 0xd4400000))
		return FLOW_TRAP;
	return FLOW_ON;
}

static int32_t moved_up(int32_t distance, int32_t bytes)
{
	int64_t result = (int64_t)distance - bytes;

	if (distance == FRAME_UNKNOWN || bytes == FRAME_UNKNOWN || result < -MAX_FRAME ||
	    result > MAX_FRAME)
		return FRAME_UNKNOWN;
	return (int32_t)result;
}

/* The register gets a value that means nothing to the frame. */
static void overwrite(struct arm64_frame *frame, unsigned int number)
{
	if (arm64_preserved_slot(&frame->preserved, number) == PROFCTL_UNWIND_UNCHANGED)
		arm64_set_preserved_slot(&frame->preserved, number, PROFCTL_UNWIND_LOST);
	if (number == LR)
		frame->saved_lr = frame->saved_lr ?: FRAME_UNKNOWN;
	if (number != FP)
		return;
	frame->saved_fp = frame->saved_fp ?: FRAME_UNKNOWN;
	frame->fp = FRAME_UNKNOWN;
}

static int32_t place_of(const struct arm64_frame *frame, unsigned int number)
{
	return number == SP ? frame->sp : number == FP ? frame->fp : FRAME_UNKNOWN;
}

static void set_register(struct arm64_frame *frame, unsigned int number, int32_t place)
{
	overwrite(frame, number);
	if (number == SP)
		frame->sp = place;
	else if (number == FP)
		frame->fp = place;
}

static struct transfer read_pair(uint32_t code, struct transfer transfer)
{
	unsigned int size = arm64_bits(code, 31, 30), mode = arm64_bits(code, 24, 23);
	bool is_vector = arm64_bit(code, 26);
	int32_t offset = (int32_t)arm64_signed_bits(code, 21, 15) * (is_vector ? 4 << size :
								     size == 2 ? 8 :
										 4);

	/* stgp is among these, and counts in tags. */
	if (!is_vector && size == 1 && !transfer.loads)
		offset *= 4;
	transfer.is_general = !is_vector && size == 2;
	transfer.second = is_vector ? SP : arm64_rt2(code);
	transfer.offset = mode == 1 ? 0 : offset;
	transfer.change = mode & 1 ? offset : 0;
	return transfer;
}

static struct transfer read_transfer(uint32_t code)
{
	bool is_vector = arm64_bit(code, 26);
	struct transfer transfer = { .loads = arm64_bit(code, 22),
				     .base = arm64_rn(code),
				     .first = is_vector ? SP : arm64_rd(code),
				     .second = SP,
				     .offset = FRAME_UNKNOWN };

	if (MATCHES(code, 0x3a000000, 0x28000000))
		return read_pair(code, transfer);
	if (MATCHES(code, 0x3b000000, 0x18000000)) /* ldr of a literal */
		return (struct transfer){ true, false, 0, transfer.first, SP, FRAME_UNKNOWN, 0 };
	if (MATCHES(code, 0xbe800000, 0x0c800000)) /* ld1 and its kin, which move their base */
		transfer.change = FRAME_UNKNOWN;
	if (!MATCHES(code, 0x3a000000, 0x38000000))
		return transfer;

	transfer.loads = arm64_bits(code, 23, 22);
	transfer.is_general = !is_vector && arm64_bits(code, 31, 30) == 3 && !arm64_bit(code, 23);
	if (arm64_bits(code, 31, 30) == 3 && arm64_bits(code, 23, 22) == 2) /* prfm */
		transfer.first = SP;
	if (arm64_bit(code, 24)) {
		transfer.offset = (int32_t)arm64_bits(code, 21, 10) * WORD;
	} else if (!arm64_bit(code, 21)) {
		transfer.offset = arm64_bits(code, 11, 10) == 1 ?
					  0 :
					  (int32_t)arm64_signed_bits(code, 20, 12);
		transfer.change = arm64_bit(code, 10) ? (int32_t)arm64_signed_bits(code, 20, 12) :
							0;
	}
	return transfer;
}

static void transfer_preserved(struct arm64_frame *frame, unsigned int number, bool loads,
			       int32_t place)
{
	int32_t saved = arm64_preserved_slot(&frame->preserved, number);
	int32_t slot = place > 0 ? unwind_slot_at(-place) : PROFCTL_UNWIND_LOST;

	if (loads)
		overwrite(frame, number);
	if (slot != PROFCTL_UNWIND_LOST && saved == (loads ? slot : PROFCTL_UNWIND_UNCHANGED))
		arm64_set_preserved_slot(&frame->preserved, number,
					 loads ? PROFCTL_UNWIND_UNCHANGED : slot);
}

/* @place is FRAME_UNKNOWN unless all of the register goes to or comes from a known part of the frame. */
static void transfer_register(struct arm64_frame *frame, unsigned int number, bool loads,
			      int32_t place)
{
	int32_t *saved = number == FP ? &frame->saved_fp : &frame->saved_lr;

	if (number != FP && number != LR) {
		transfer_preserved(frame, number, loads, place);
		return;
	}
	if (!loads) {
		if (!*saved && place > 0)
			*saved = place;
		return;
	}
	overwrite(frame, number);
	if (place > 0 && place == *saved)
		*saved = 0;
}

static void run_transfer(struct arm64_frame *frame, struct transfer transfer)
{
	int32_t base = place_of(frame, transfer.base);
	int32_t place = transfer.is_general ? moved_up(base, transfer.offset) : FRAME_UNKNOWN;

	if (transfer.change)
		set_register(frame, transfer.base, moved_up(base, transfer.change));
	transfer_register(frame, transfer.first, transfer.loads, place);
	transfer_register(frame, transfer.second, transfer.loads, moved_up(place, WORD));
}

/* Where these name register 31 as their target, it is the stack pointer and not the zero register. */
static bool may_write_sp(uint32_t code)
{
	return MATCHES(code, 0x3f000000, 0x11000000) || /* add and sub of a constant */
	       MATCHES(code, 0x3fe00000, 0x0b200000) || /* of an extended register */
	       (MATCHES(code, 0x1f800000, 0x12000000) &&
		arm64_bits(code, 30, 29) != 3) || /* and, orr, eor */
	       MATCHES(code, 0xffa0f800, 0x04205000); /* addvl, addpl */
}

static bool writes_general_register(uint32_t code)
{
	/* ccmp and ccmn have flags where the others have their target. */
	if (MATCHES(code, 0x0e000000, 0x0a000000))
		return !MATCHES(code, 0x1fe00000, 0x1a400000);
	return MATCHES(code, 0x1c000000, 0x10000000) || /* arithmetic with a constant, adr */
	       MATCHES(code, 0xfff00000, 0xd5300000) || /* mrs */
	       MATCHES(code, 0x7f37fc00, 0x1e260000) || /* fmov */
	       MATCHES(code, 0xbfe0ec00, 0x0e002c00); /* umov, smov */
}

void arm64_frame_advance(struct arm64_frame *frame, uint32_t code)
{
	unsigned int target = arm64_rd(code);
	int64_t distance;

	if (MATCHES(code, 0xbf800000, 0x91000000)) { /* add and sub of a constant, and so mov */
		int32_t amount = (int32_t)arm64_bits(code, 21, 10) << 12 * arm64_bit(code, 22);

		set_register(frame, target,
			     moved_up(place_of(frame, arm64_rn(code)),
				      arm64_bit(code, 30) ? -amount : amount));
	} else if (MATCHES(code, 0x0a000000, 0x08000000)) {
		run_transfer(frame, read_transfer(code));
	} else if (target == SP ? may_write_sp(code) : writes_general_register(code)) {
		set_register(frame, target, FRAME_UNKNOWN);
	} else if (arm64_flow_of(code, &distance) == FLOW_CALL) {
		overwrite(frame, LR);
	}
}

bool arm64_frame_merge_preserved(struct arm64_frame *frame, const struct arm64_frame *other)
{
	bool has_lost = false;

	for (unsigned int number = PROFCTL_UNWIND_X19; number < FP; number++) {
		int32_t slot = arm64_preserved_slot(&frame->preserved, number);

		if (slot == PROFCTL_UNWIND_LOST ||
		    slot == arm64_preserved_slot(&other->preserved, number))
			continue;
		arm64_set_preserved_slot(&frame->preserved, number, PROFCTL_UNWIND_LOST);
		has_lost = true;
	}
	return has_lost;
}

bool arm64_frame_is_at_call(const struct arm64_frame *frame)
{
	return !frame->sp && !frame->saved_fp && !frame->saved_lr;
}

bool arm64_is_prologue(uint32_t code)
{
	return MATCHES(code, 0xffffffbf, 0xd503233f) || /* paciasp, pacibsp */
	       code == 0xd503245f || /* bti c */
	       MATCHES(code, 0xffc07fff, 0xa9807bfd); /* stp x29, x30, [sp, #N]! */
}

static unwind_slot slot_of(int32_t saved)
{
	if (saved == FRAME_UNKNOWN)
		return PROFCTL_UNWIND_LOST;
	return saved ? unwind_slot_at(-saved) : PROFCTL_UNWIND_UNCHANGED;
}

struct profctl_unwind_rule arm64_frame_rule(const struct arm64_frame *frame)
{
	bool by_sp = frame->sp != FRAME_UNKNOWN;
	bool lacks_record = frame->saved_fp > 0 && frame->fp != frame->saved_fp;

	if (frame->saved_lr == FRAME_UNKNOWN || (!by_sp && frame->fp == FRAME_UNKNOWN))
		return (struct profctl_unwind_rule){ .kind = PROFCTL_UNWIND_UNKNOWN };
	return (struct profctl_unwind_rule){
		.kind = PROFCTL_UNWIND_OFFSET,
		.base = by_sp ? SP : FP,
		.other = lacks_record ? FP : 0,
		.offset = by_sp ? frame->sp : frame->fp,
		.saves.slots = { [PROFCTL_UNWIND_SLOT_BP] = slot_of(frame->saved_fp),
				 [PROFCTL_UNWIND_SLOT_LR] = slot_of(frame->saved_lr) },
		.saves.preserved = frame->preserved,
	};
}
