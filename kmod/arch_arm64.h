/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of arch.h that every tick needs inline. */
#ifndef PROFCTL_ARCH_ARM64_H
#define PROFCTL_ARCH_ARM64_H

#include <linux/mm_types.h>
#include <linux/ptrace.h>

#include "unwind_walk.h"

/* Bytes below the stack pointer that a function may use. */
#define PROFCTL_RED_ZONE 0

/*
 * Never that of another address space, past or present: an ASID is given out once in each generation,
 * and this has both. It changes when a generation ends, which only makes caches miss.
 */
static inline u64 profctl_arch_mm_id(const struct mm_struct *mm)
{
	return atomic64_read(&mm->context.id);
}

/* Each read of user memory masks its own address. */
static __always_inline unsigned long profctl_arch_clamp_to_user(unsigned long address)
{
	return address;
}

static inline bool profctl_arch_can_borrow_mm(void)
{
	return true;
}

/* A pseudo-NMI interrupts code that has masked the other interrupts by their priority. */
static inline bool profctl_arch_irqs_were_on(struct pt_regs *regs)
{
	return !(regs->pstate & PSR_I_BIT) && irqs_priority_unmasked(regs);
}

/* The walker does not know 32-bit code. */
static inline bool profctl_arch_can_walk(struct pt_regs *regs)
{
	return !compat_user_mode(regs);
}

#endif
