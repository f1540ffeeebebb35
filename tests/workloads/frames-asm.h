/* SPDX-License-Identifier: MIT */
#ifndef TESTS_WORKLOADS_FRAMES_ASM_H
#define TESTS_WORKLOADS_FRAMES_ASM_H

/* Each calls its argument. */
typedef void caller(void (*callee)(void));

/*
 * CLOBBER() saves the registers that calls preserve, but for the frame pointer, and changes
 * those that these callers need.
 */
#ifdef __x86_64__
#define CALLERS_WITH_FDES call_from_rbx, call_from_r12, call_from_saved_sp, call_from_indexed_sp
#define CLOBBER()                                                               \
	asm volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r13d, %%r13d" \
		     :                                                          \
		     :                                                          \
		     : "rbx", "r12", "r13", "r14", "r15")
#else
#define CALLERS_WITH_FDES call_from_x19, call_from_x29, call_from_moved_lr, call_from_deep_record
#define CLOBBER()                             \
	asm volatile("mov x19, 0; mov x20, 0" \
		     :                        \
		     :                        \
		     : "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28")
#endif

caller CALLERS_WITH_FDES, call_without_fde, call_realigned_without_fde;
extern const char jit_start[], jit_end[];

#endif
