/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of arch.h that every tick needs inline. */
#ifndef PROFCTL_ARCH_X86_H
#define PROFCTL_ARCH_X86_H

#include <linux/mm_types.h>
#include <linux/ptrace.h>
#include <asm/cpufeature.h>

#include "unwind_walk.h"

/* Bytes below the stack pointer that a function may use. */
#define PROFCTL_RED_ZONE 128

/* Never that of another address space, past or present. */
static inline u64 profctl_arch_mm_id(const struct mm_struct *mm)
{
	return mm->context.ctx_id;
}

/* Takes any higher address to one that faults, without a branch that could be mispredicted. */
static __always_inline unsigned long profctl_arch_clamp_to_user(unsigned long address)
{
	asm("cmp %1, %0; cmova %1, %0" : "+r"(address) : "r"(TASK_SIZE_MAX) : "cc");
	return address;
}

/*
 * Whether mmap_lock alone keeps page tables fit to run on. Xen's paravirtual MMU unpins them as the
 * process exits, which needs that lock only for reading.
 */
static inline bool profctl_arch_can_borrow_mm(void)
{
	return !cpu_feature_enabled(X86_FEATURE_XENPV);
}

static inline bool profctl_arch_irqs_were_on(struct pt_regs *regs)
{
	return !regs_irqs_disabled(regs);
}

/* The walker does not know 32-bit code. */
static inline bool profctl_arch_can_walk(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

#endif
