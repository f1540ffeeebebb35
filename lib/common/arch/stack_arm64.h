/* SPDX-License-Identifier: MIT */
/* Stacks on arm64: its registers, and the rules of its calling convention. */
#ifndef ARCH_STACK_ARM64_H
#define ARCH_STACK_ARM64_H

#include <dwarf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <linux/profctl_unwind.h>

/* DWARF's numbers for the stack pointer, the frame pointer and the return address. */
#define ARCH_SP PROFCTL_UNWIND_SP
#define ARCH_FP PROFCTL_UNWIND_BP
#define ARCH_RETURN_COLUMN PROFCTL_UNWIND_LR
#define ARCH_FP_SLOT PROFCTL_UNWIND_SLOT_BP

/* A call leaves the return address in a register, and so at a function's start the CFA is the SP. */
#define ARCH_CALLS_BY_LINK_REGISTER 1
#define ARCH_HEIGHT_AT_CALL 0
/* How much a function may use below the stack pointer. */
#define ARCH_RED_ZONE 0
/* Of the saved stack pointer, from that of the code which a signal's handler returns to. */
#define ARCH_UCONTEXT_SP 560
/* The least that compilers use for small code. */
#define ARCH_FUNCTION_ALIGNMENT 8

/* What a function with a frame pointer has at that pointer, anywhere in its frame. */
struct arch_frame_record {
	uint64_t fp;
	uint64_t return_address;
};

/* The index in profctl_unwind_saves.slots of a DWARF register, or -1. */
static inline int arch_slot_of(uint64_t number)
{
	if (number == PROFCTL_UNWIND_LR)
		return PROFCTL_UNWIND_SLOT_LR;
	return number == PROFCTL_UNWIND_BP ? PROFCTL_UNWIND_SLOT_BP : -1;
}

/* Where x19 to x28 are, in the terms of profctl_unwind_saves.slots. Any other register is unchanged. */
static inline int32_t arm64_preserved_slot(const struct profctl_unwind_preserved *preserved,
					   uint64_t number)
{
	uint64_t index = number - PROFCTL_UNWIND_X19;

	if (index >= PROFCTL_UNWIND_PRESERVED ||
	    preserved->places[index] == PROFCTL_UNWIND_PLACE_UNCHANGED)
		return PROFCTL_UNWIND_UNCHANGED;
	if (preserved->places[index] == PROFCTL_UNWIND_PLACE_LOST)
		return PROFCTL_UNWIND_LOST;
	return preserved->origin + preserved->places[index];
}

static inline bool arm64_has_places(const struct profctl_unwind_preserved *preserved)
{
	for (int i = 0; i < PROFCTL_UNWIND_PRESERVED; i++) {
		if (preserved->places[i] != PROFCTL_UNWIND_PLACE_UNCHANGED &&
		    preserved->places[i] != PROFCTL_UNWIND_PLACE_LOST)
			return true;
	}
	return false;
}

/* The first register that is saved goes in the middle of the places, as others may follow either way. */
static inline void arm64_set_preserved_slot(struct profctl_unwind_preserved *preserved,
					    uint64_t number, int32_t slot)
{
	const int middle = PROFCTL_UNWIND_PLACE_LOST / 2;
	uint64_t index = number - PROFCTL_UNWIND_X19;
	bool is_saved = slot < 0 && slot > INT32_MIN + middle;
	int64_t place;

	if (index >= PROFCTL_UNWIND_PRESERVED)
		return;
	preserved->places[index] = slot == PROFCTL_UNWIND_UNCHANGED ?
					   PROFCTL_UNWIND_PLACE_UNCHANGED :
					   PROFCTL_UNWIND_PLACE_LOST;
	if (!arm64_has_places(preserved))
		preserved->origin = is_saved ? slot - middle : 0;
	place = (int64_t)slot - preserved->origin;
	if (is_saved && place > 0 && place < PROFCTL_UNWIND_PLACE_LOST)
		preserved->places[index] = place;
}

/* These two are for the registers that calls preserve, but that have no index in the slots. */
static inline int32_t arch_other_slot(const struct profctl_unwind_saves *saves, uint64_t number)
{
	return arm64_preserved_slot(&saves->preserved, number);
}

static inline void arch_set_other_slot(struct profctl_unwind_saves *saves, uint64_t number,
				       int32_t slot)
{
	arm64_set_preserved_slot(&saves->preserved, number, slot);
}

/* Whether a rule can say that the return address is saved so far from the CFA. */
static inline bool arch_return_fits(int64_t distance)
{
	return distance < 0;
}

/* Whether @rule has the return address, and all else that it saves, at a distance from the CFA. */
static inline bool arch_saves_at_cfa(const struct profctl_unwind_rule *rule)
{
	int32_t slot = rule->saves.slots[PROFCTL_UNWIND_SLOT_LR];

	return slot != PROFCTL_UNWIND_UNCHANGED && slot != PROFCTL_UNWIND_LOST;
}

/* From the CFA to the return address, in such a rule. */
static inline int64_t arch_return_distance(const struct profctl_unwind_rule *rule)
{
	return rule->saves.slots[PROFCTL_UNWIND_SLOT_LR] * (int64_t)sizeof(uint64_t);
}

/* False if a rule cannot measure @saves from the frame pointer. */
static inline bool arch_measure_from_fp(struct profctl_unwind_saves *saves)
{
	return false;
}

/* Rules go by the stack pointer even where there is a frame pointer, which its record gives away. */
static inline bool arch_has_frame_pointer(const struct profctl_unwind_rule *rule)
{
	const int32_t *slots = rule->saves.slots;

	return rule->base == ARCH_FP ||
	       (rule->other != ARCH_FP &&
		slots[PROFCTL_UNWIND_SLOT_LR] - 1L == slots[PROFCTL_UNWIND_SLOT_BP]);
}

#define ARM64_STUB_PUSH 16

/*
 * The PLT's first stub pushes x16 and x30 before it jumps to glibc's resolver, whose FDE leaves that out
 * of the CFA. It starts by saying that the return address is above the CFA, which no other does.
 */
static inline bool arch_overlooks_stub(const uint8_t *instructions, size_t size)
{
	static const uint8_t start[] = { DW_CFA_advance_loc | 1, DW_CFA_offset_extended_sf,
					 PROFCTL_UNWIND_LR, 0x7f };

	return size >= sizeof(start) && !memcmp(instructions, start, sizeof(start));
}

/* Mends a rule of such an FDE, and returns its kind. */
static inline enum profctl_unwind_kind arch_add_stub(struct profctl_unwind_rule *rule)
{
	rule->offset += ARM64_STUB_PUSH;
	rule->saves.slots[PROFCTL_UNWIND_SLOT_LR] = rule->offset ? -1 : PROFCTL_UNWIND_UNCHANGED;
	return rule->kind;
}

/* Whether the FDE says only from its second instruction on that there is no caller, as that of _start does. */
static inline bool arch_starts_late(const uint8_t *instructions, size_t size)
{
	static const uint8_t start[] = { DW_CFA_advance_loc | 1, DW_CFA_undefined,
					 PROFCTL_UNWIND_LR };

	return size >= sizeof(start) && !memcmp(instructions, start, sizeof(start));
}

/* A stub of the PLT that has an FDE leaves the stack alone, so no expression describes one. */
static inline unsigned int arch_plt_push(const uint8_t *expression, size_t size)
{
	return 0;
}

static inline int arch_plt_height(uint64_t address, unsigned int push, uint64_t *length)
{
	*length = UINT64_MAX;
	return ARCH_HEIGHT_AT_CALL;
}

/* For perf_event_attr.sample_regs_user: x0 to x30, sp and pc. */
#define ARCH_PERF_REGISTER_MASK 0x1ffffffffULL

/* What a sample holds under that mask. */
struct arch_perf_registers {
	uint64_t general[PROFCTL_UNWIND_REGISTERS];
	uint64_t pc;
};

/* Fills @registers in DWARF's numbering, and returns the instruction pointer. */
static inline uint64_t arch_read_perf_registers(const struct arch_perf_registers *perf,
						uint64_t registers[PROFCTL_UNWIND_REGISTERS])
{
	memcpy(registers, perf->general, sizeof(perf->general));
	return perf->pc;
}

#endif
