/* SPDX-License-Identifier: GPL-2.0-only */
/* What a port to another architecture must supply, besides a walker. */
#ifndef PROFCTL_ARCH_H
#define PROFCTL_ARCH_H

#ifdef CONFIG_X86_64
#include "arch_x86.h"
#elif defined(CONFIG_ARM64)
#include "arch_arm64.h"
#endif

struct profctl_sample;
struct profctl_session;
struct profctl_unwind_cursor;
struct pt_regs;
struct task_struct;

struct profctl_vdso {
	unsigned long start;
	unsigned long size;
	bool compat;
};

void profctl_arch_init(void);
void profctl_arch_kernel_image(unsigned long *start, unsigned long *end);
bool profctl_arch_find_vdso(struct mm_struct *mm, unsigned long address, struct profctl_vdso *vdso);
struct pt_regs *profctl_arch_user_regs(struct task_struct *task, struct pt_regs *kernel_regs);
u64 profctl_arch_entry(struct pt_regs *user_regs);
unsigned long profctl_arch_resume_address(const struct task_struct *task);
struct pt_regs *profctl_arch_interrupted_regs(void);
void profctl_arch_start_cursor(struct profctl_unwind_cursor *cursor, struct pt_regs *regs);
unsigned long profctl_arch_thread_pointer(const struct task_struct *task);
bool profctl_arch_copy_from_user(void *to, unsigned long from, size_t size);
bool profctl_arch_walk_kernel(struct profctl_session *session, struct profctl_sample *sample,
			      struct pt_regs *regs);

#endif
