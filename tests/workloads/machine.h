/* SPDX-License-Identifier: MIT */
/* The instructions that workloads and kselftests need, for each architecture. */
#ifndef WORKLOADS_MACHINE_H
#define WORKLOADS_MACHINE_H

#include <string.h>

/*
 * read_cycles() is the CPU's own counter, which makes at least CYCLES_PER_MS.
 * HUNDREDS_LOOP executes 100 instructions for each unit of its operand.
 * FOLLOW_POINTER loads its operand from where that points.
 * The code is that of whole functions, and runs anywhere:
 *
 *	COUNT_DOWN_CODE	loops as often as its argument says
 *	LOOP_CODE	loops 20,000 times
 *	RETURN_CODE	returns
 *
 * HOP_CODE is as long as RETURN_CODE, and jumps to the instruction after it.
 */
#if defined(__x86_64__) || defined(__i386__)

#define read_cycles() __builtin_ia32_rdtsc()
#define CYCLES_PER_MS 1e6
#define HUNDREDS_LOOP "1: .fill 98, 1, 0x90; dec %0; jnz 1b"
#define FOLLOW_POINTER "mov (%0), %0"

/* 1: dec %edi; jnz 1b; ret */
#define COUNT_DOWN_CODE 0xff, 0xcf, 0x75, 0xfc, 0xc3
/* mov $20000, %ecx; 1: dec %ecx; jnz 1b; ret. It is the same in either word size. */
#define LOOP_CODE 0xb9, 0x20, 0x4e, 0x00, 0x00, 0xff, 0xc9, 0x75, 0xfc, 0xc3
#define RETURN_CODE 0xc3, 0x00
#define HOP_CODE 0xeb, 0x00

#elif defined(__aarch64__)

#define read_register(name)                                    \
	({                                                     \
		unsigned long long content;                    \
                                                               \
		asm volatile("mrs %0, " name : "=r"(content)); \
		content;                                       \
	})
#define read_cycles() read_register("cntvct_el0")
#define CYCLES_PER_MS (read_register("cntfrq_el0") / 1e3)
#define HUNDREDS_LOOP "1: .rept 98; nop; .endr; sub %0, %0, 1; cbnz %0, 1b"
#define FOLLOW_POINTER "ldr %0, [%0]"

#define INSTRUCTION(word) (word) & 0xff, (word) >> 8 & 0xff, (word) >> 16 & 0xff, (word) >> 24
/* 1: subs w0, w0, 1; b.ne 1b; ret */
#define COUNT_DOWN_CODE INSTRUCTION(0x71000400), INSTRUCTION(0x54ffffe1), RETURN_CODE
/* mov w0, 20000 */
#define LOOP_CODE INSTRUCTION(0x5289c400), COUNT_DOWN_CODE
#define RETURN_CODE INSTRUCTION(0xd65f03c0)
#define HOP_CODE INSTRUCTION(0x14000001)

#endif

/* memcpy() for what will be executed: not every CPU fetches what it has just written. */
static inline void *copy_code(void *to, const void *from, size_t size)
{
	memcpy(to, from, size);
	__builtin___clear_cache((char *)to, (char *)to + size);
	return to;
}

#endif
