/* SPDX-License-Identifier: GPL-2.0-only */
/* What a port to another architecture must supply, besides a walker. */
#ifndef PROFCTL_ARCH_H
#define PROFCTL_ARCH_H

#include <linux/mm_types.h>

struct profctl_sample;
struct profctl_session;
struct profctl_unwind_cursor;
struct pt_regs;

/* Bytes below the stack pointer that a function may use. */
#define PROFCTL_RED_ZONE 128

struct profctl_vdso {
	unsigned long start;
	unsigned long size;
	bool compat;
};

/* Never that of another address space, past or present. */
static inline u64 profctl_arch_mm_id(const struct mm_struct *mm)
{
	return mm->context.ctx_id;
}

void profctl_arch_kernel_image(unsigned long *lowest, unsigned long *end);
bool profctl_arch_find_vdso(struct mm_struct *mm, unsigned long address, struct profctl_vdso *vdso);
struct pt_regs *profctl_arch_user_regs(struct pt_regs *kernel_regs);
struct pt_regs *profctl_arch_interrupted_regs(void);
bool profctl_arch_can_walk(struct pt_regs *regs);
void profctl_arch_start_cursor(struct profctl_unwind_cursor *cursor, struct pt_regs *regs);
unsigned long profctl_arch_thread_pointer(void);
bool profctl_arch_copy_from_user(void *to, unsigned long from, size_t size);
bool profctl_arch_walk_kernel(struct profctl_session *session, struct profctl_sample *sample,
			      struct pt_regs *regs);

#endif
