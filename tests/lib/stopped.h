/* SPDX-License-Identifier: MIT */
/* The registers of a thread that ptrace has stopped, on each CPU. */
#ifndef TESTS_LIB_STOPPED_H
#define TESTS_LIB_STOPPED_H

#include <stdint.h>
#include <string.h>
#include <sys/user.h>

#include "kmod/unwind_walk.h"

#ifdef __x86_64__

#define IP_OF(regs) ((regs)->rip)
#define SP_OF(regs) ((regs)->rsp)
/* int3, which stops after itself. */
#define BREAKPOINT 0xccUL
#define BREAKPOINT_MASK 0xffUL
#define BREAKPOINT_OVERSHOOT 1

static inline struct profctl_unwind_cursor cursor_of(const struct user_regs_struct *regs)
{
	return (struct profctl_unwind_cursor){
		.ip = regs->rip,
		.regs = { regs->rax, regs->rdx, regs->rcx, regs->rbx, regs->rsi, regs->rdi,
			  regs->rbp, regs->rsp, regs->r8, regs->r9, regs->r10, regs->r11, regs->r12,
			  regs->r13, regs->r14, regs->r15 },
		.known = 0xffff,
		.interrupted = true,
	};
}

#else

#define IP_OF(regs) ((regs)->pc)
#define SP_OF(regs) ((regs)->sp)
/* brk #0 */
#define BREAKPOINT 0xd4200000UL
#define BREAKPOINT_MASK 0xffffffffUL
#define BREAKPOINT_OVERSHOOT 0

static inline struct profctl_unwind_cursor cursor_of(const struct user_regs_struct *regs)
{
	struct profctl_unwind_cursor cursor = { .ip = regs->pc, .known = ~0U, .interrupted = true };

	memcpy(cursor.regs, regs->regs, sizeof(regs->regs));
	cursor.regs[PROFCTL_UNWIND_SP] = regs->sp;
	return cursor;
}

#endif

#endif
