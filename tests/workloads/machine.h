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
 *	count_down_code	loops as often as its argument says
 *	loop_code		loops 20,000 times
 *	return_code		returns
 *
 * hop_code is as long as return_code, and jumps to the instruction after it.
 */
#if defined(__x86_64__) || defined(__i386__)

#define read_cycles() __builtin_ia32_rdtsc()
#define CYCLES_PER_MS 1e6
#define HUNDREDS_LOOP "1: .fill 98, 1, 0x90; dec %0; jnz 1b"
#define FOLLOW_POINTER "mov (%0), %0"

/* 1: dec %edi; jnz 1b; ret */
static const unsigned char count_down_code[] = { 0xff, 0xcf, 0x75, 0xfc, 0xc3 };
/* mov $20000, %ecx; 1: dec %ecx; jnz 1b; ret. It is the same in either word size. */
static const unsigned char loop_code[] = { 0xb9, 0x20, 0x4e, 0x00, 0x00,
					   0xff, 0xc9, 0x75, 0xfc, 0xc3 };
static const unsigned char return_code[] = { 0xc3, 0x00 };
static const unsigned char hop_code[] = { 0xeb, 0x00 };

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

/* 1: subs w0, w0, 1; b.ne 1b; ret */
static const unsigned int count_down_code[] = { 0x71000400, 0x54ffffe1, 0xd65f03c0 };
/* mov w0, 20000; and the same */
static const unsigned int loop_code[] = { 0x5289c400, 0x71000400, 0x54ffffe1, 0xd65f03c0 };
static const unsigned int return_code[] = { 0xd65f03c0 };
static const unsigned int hop_code[] = { 0x14000001 };

#endif

/* memcpy() for what will be executed: not every CPU fetches what it has just written. */
static inline void *copy_code(void *to, const void *from, size_t size)
{
	memcpy(to, from, size);
	__builtin___clear_cache((char *)to, (char *)to + size);
	return to;
}

#endif
