/* SPDX-License-Identifier: MIT */
/* Running on arm64: its instructions, and what Linux and glibc do differently there. */
#ifndef ARCH_CPU_ARM64_H
#define ARCH_CPU_ARM64_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/auxv.h>

#define ARCH_NAME "arm64"
#define ARCH_ELF_MACHINE EM_AARCH64

/* The kernel's code that a process's maps list, though it has not mapped it. Only 32-bit ones have it. */
#define ARCH_GATE_MAPPING "[vectors]"

/* Of pthread_cond_wait(). */
#define ARCH_CONDITION_VERSION "GLIBC_2.17"

/* The kernel's name for the counter, which always runs at a fixed rate. */
static inline const char *arch_cycles_clocksource(void)
{
	return "arch_sys_counter";
}

/* Whether QEMU translates the code. The CPU that it makes up is of no maker. */
static inline bool arch_is_emulated(void)
{
	uint64_t identity;

	if (!(getauxval(AT_HWCAP) & HWCAP_CPUID))
		return false;
	__asm__("mrs %0, midr_el1" : "=r"(identity));
	return !(identity >> 24 & 0xff);
}

/* Without a fence. */
static __always_inline uint64_t arch_cycles(void)
{
	uint64_t count;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
}

/* For each round of a loop that waits for another CPU. */
static __always_inline void arch_spin_hint(void)
{
	__asm__ volatile("yield");
}

/* Where a function was called from. A frame record would not do: it may be anywhere in its frame. */
struct arch_caller {
	uint64_t fp;
	uint64_t return_address; /* without its signature */
	uint64_t sp;
};

/* That of the function which uses this, and thereby gets a frame pointer. It lasts to the block's end. */
#define ARCH_CALLER                                                            \
	(&(const struct arch_caller){ *(uint64_t *)__builtin_frame_address(0), \
				      (uintptr_t)__builtin_return_address(0), ARCH_CALLER_SP })

static inline uint64_t arch_caller_sp(const struct arch_caller *caller)
{
	return caller->sp;
}

/* The stack pointer of the caller of the function that uses this. Clang's "CFA" is the frame pointer. */
#ifdef __clang__
#define ARCH_CALLER_SP ((uintptr_t)__builtin_sponentry())
#else
#define ARCH_CALLER_SP ((uintptr_t)__builtin_dwarf_cfa())
#endif

#define ARCH_SYSTEM_CALL_ARGUMENTS 6

/* Returns what the kernel does: a negative errno if it fails. */
static inline long arch_system_call(long number, const long *arguments)
{
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = arguments[0];
	register long x1 __asm__("x1") = arguments[1];
	register long x2 __asm__("x2") = arguments[2];
	register long x3 __asm__("x3") = arguments[3];
	register long x4 __asm__("x4") = arguments[4];
	register long x5 __asm__("x5") = arguments[5];

	__asm__ volatile("svc #0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
}

/*
 * Exports @name, which passes up to three arguments to @preface and then jumps with them to the
 * function that @preface returns. That function finds the return address of @name's caller, which
 * no compiler promises of a call in C. A jump through x16 may land where a call does.
 */
#define ARCH_DEFINE_WITH_PREFACE(name, preface)                                           \
	__asm__(".pushsection .text; .balign 4; .globl " #name "; .type " #name           \
		", %function\n" #name ": .cfi_startproc; hint #34\n"                      \
		"stp x30, x0, [sp, #-32]!; .cfi_def_cfa_offset 32; .cfi_offset 30, -32\n" \
		"stp x1, x2, [sp, #16]\n"                                                 \
		"bl " #preface "\n"                                                       \
		"mov x16, x0\n"                                                           \
		"ldp x1, x2, [sp, #16]\n"                                                 \
		"ldp x30, x0, [sp], #32; .cfi_def_cfa_offset 0; .cfi_restore 30\n"        \
		"br x16; .cfi_endproc\n"                                                  \
		".size " #name ", . - " #name "; .popsection")

#endif
