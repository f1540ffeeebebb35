/* SPDX-License-Identifier: MIT */
/* Stacks on x86-64: its registers, and the rules of its calling convention. */
#ifndef ARCH_STACK_X86_H
#define ARCH_STACK_X86_H

#include <dwarf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <linux/profctl_unwind.h>

/* DWARF's numbers for the stack pointer, the frame pointer and the return address. */
#define ARCH_SP PROFCTL_UNWIND_SP
#define ARCH_FP PROFCTL_UNWIND_BP
#define ARCH_RETURN_COLUMN 16
#define ARCH_FP_SLOT PROFCTL_UNWIND_SLOT_BP

/* A call pushes the return address, so at a function's start the CFA is this far above the SP. */
#define ARCH_CALLS_BY_LINK_REGISTER 0
#define ARCH_HEIGHT_AT_CALL 8
/* From the CFA to the return address, unless a rule says otherwise. */
#define ARCH_RETURN_OFFSET (-8)
/* How much a function may use below the stack pointer. */
#define ARCH_RED_ZONE 128
/* Of the saved stack pointer in struct ucontext. */
#define ARCH_UCONTEXT_SP 160
#define ARCH_FUNCTION_ALIGNMENT 16

/* What a function with a frame pointer has at that pointer. */
struct arch_frame_record {
	uint64_t fp;
	uint64_t return_address;
};

/* The index in profctl_unwind_saves.slots of a DWARF register, or -1. */
static inline int arch_slot_of(uint64_t number)
{
	if (number >= PROFCTL_UNWIND_R12 && number < PROFCTL_UNWIND_REGISTERS)
		return (int)number - PROFCTL_UNWIND_R12 + PROFCTL_UNWIND_SLOT_R12;
	if (number == PROFCTL_UNWIND_BX)
		return PROFCTL_UNWIND_SLOT_BX;
	return number == PROFCTL_UNWIND_BP ? PROFCTL_UNWIND_SLOT_BP : -1;
}

/* These two are for the registers that calls preserve, but that have no index in the slots: none. */
static inline int32_t arch_other_slot(const struct profctl_unwind_saves *saves, uint64_t number)
{
	return PROFCTL_UNWIND_UNCHANGED;
}

static inline void arch_set_other_slot(struct profctl_unwind_saves *saves, uint64_t number,
				       int32_t slot)
{
}

/* Whether a rule can say that the return address is saved so far from the CFA. */
static inline bool arch_return_fits(int64_t distance)
{
	return distance == ARCH_RETURN_OFFSET;
}

/* Whether @rule has the return address, and all else that it saves, at a distance from the CFA. */
static inline bool arch_saves_at_cfa(const struct profctl_unwind_rule *rule)
{
	return !rule->saves.from_bp;
}

/* From the CFA to the return address, in such a rule. */
static inline int64_t arch_return_distance(const struct profctl_unwind_rule *rule)
{
	return ARCH_RETURN_OFFSET;
}

/* False if a rule cannot measure @saves from the frame pointer. */
static inline bool arch_measure_from_fp(struct profctl_unwind_saves *saves)
{
	saves->from_bp = 1;
	return true;
}

static inline bool arch_has_frame_pointer(const struct profctl_unwind_rule *rule)
{
	return rule->base == ARCH_FP;
}

/* The FDE of the dynamic linker's resolver counts what the PLT has pushed. */
static inline bool arch_overlooks_stub(const uint8_t *instructions, size_t size)
{
	return false;
}

static inline enum profctl_unwind_kind arch_add_stub(struct profctl_unwind_rule *rule)
{
	return PROFCTL_UNWIND_UNKNOWN;
}

/* That of _start says from its first byte that there is no caller. */
static inline bool arch_starts_late(const uint8_t *instructions, size_t size)
{
	return false;
}

#define X86_PLT_STUB_SIZE 16

/*
 * One DWARF expression covers a whole PLT: the CFA is rsp + 8, and rsp + 16 from the byte of each
 * stub that follows its push. Returns that byte's position, or 0 for any other expression.
 */
static inline unsigned int arch_plt_push(const uint8_t *expression, size_t size)
{
	/* rsp + 8 + ((rip & 15) >= position) << 3 */
	static const uint8_t before[] = { DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and };
	static const uint8_t after[] = { DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus };
	uint8_t literal;

	if (size != sizeof(before) + 1 + sizeof(after) ||
	    memcmp(expression, before, sizeof(before)) ||
	    memcmp(expression + sizeof(before) + 1, after, sizeof(after)))
		return 0;
	literal = expression[sizeof(before)];
	return literal >= DW_OP_lit1 && literal <= DW_OP_lit15 ? literal - DW_OP_lit0 : 0;
}

/* How far the CFA is above the SP at @address in such a PLT, and for how many bytes that holds. */
static inline int arch_plt_height(uint64_t address, unsigned int push, uint64_t *length)
{
	unsigned int position = address % X86_PLT_STUB_SIZE;

	*length = (position < push ? push : X86_PLT_STUB_SIZE) - position;
	return position < push ? 8 : 16;
}

/* For perf_event_attr.sample_regs_user: rax to rsp, rip, and r8 to r15. */
#define ARCH_PERF_REGISTER_MASK 0xff01ff

/* What a sample holds under that mask. */
struct arch_perf_registers {
	uint64_t ax, bx, cx, dx, si, di, bp, sp, ip;
	uint64_t r8_to_r15[8];
};

/* Fills @registers in DWARF's numbering, and returns the instruction pointer. */
static inline uint64_t arch_read_perf_registers(const struct arch_perf_registers *perf,
						uint64_t registers[PROFCTL_UNWIND_REGISTERS])
{
	const uint64_t first[] = { perf->ax, perf->dx, perf->cx, perf->bx,
				   perf->si, perf->di, perf->bp, perf->sp };

	memcpy(registers, first, sizeof(first));
	memcpy(registers + 8, perf->r8_to_r15, sizeof(perf->r8_to_r15));
	return perf->ip;
}

#endif
