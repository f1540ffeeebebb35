/* SPDX-License-Identifier: MIT */
#ifndef TESTS_WORKLOADS_FRAMES_ASM_H
#define TESTS_WORKLOADS_FRAMES_ASM_H

/* Each calls its argument. */
typedef void caller(void (*callee)(void));
caller call_without_fde, call_realigned_without_fde;
#ifdef __x86_64__
caller call_from_rbx, call_from_r12, call_from_saved_sp, call_from_indexed_sp;
#else
caller call_from_x19, call_from_x29, call_from_moved_lr, call_from_deep_record;
void pass_without_record(void (*callee)(void), caller *through);
#endif
extern const char jit_start[], jit_end[];

#endif
