/* SPDX-License-Identifier: MIT */
/* Running on x86-64: its instructions, and what Linux and glibc do differently there. */
#ifndef ARCH_CPU_X86_H
#define ARCH_CPU_X86_H

#include <cpuid.h>
#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/cdefs.h>

#define ARCH_NAME "x86-64"
#define ARCH_ELF_MACHINE EM_X86_64

/* The kernel's code that every process's maps list, though no process has mapped it. */
#define ARCH_GATE_MAPPING "[vsyscall]"

/* Of pthread_cond_wait(). The unversioned name may give the condition variables of glibc 2.2. */
#define ARCH_CONDITION_VERSION "GLIBC_2.3.2"

#define X86_CPUID_POWER_MANAGEMENT 0x80000007
#define X86_CPUID_INVARIANT_TSC (1U << 8)

/* The kernel's name for the cycle counter, or NULL unless there is one that runs at a fixed rate. */
static inline const char *arch_cycles_clocksource(void)
{
	unsigned int unused, features;

	if (!__get_cpuid(X86_CPUID_POWER_MANAGEMENT, &unused, &unused, &unused, &features))
		return NULL;
	return features & X86_CPUID_INVARIANT_TSC ? "tsc" : NULL;
}

#define X86_CPUID_HYPERVISOR 0x40000000

/* Whether QEMU translates the code, as it does without KVM. */
static inline bool arch_is_emulated(void)
{
	unsigned int unused, name[3];

	__cpuid(X86_CPUID_HYPERVISOR, unused, name[0], name[1], name[2]);
	return !__builtin_memcmp(name, "TCGTCGTCGTCG", sizeof(name));
}

/* Without a fence. */
static __always_inline uint64_t arch_cycles(void)
{
	return __builtin_ia32_rdtsc();
}

/* For each round of a loop that waits for another CPU. */
static __always_inline void arch_spin_hint(void)
{
	__builtin_ia32_pause();
}

/* Where a function was called from. This is its frame record, which ends where its frame does. */
struct arch_caller {
	uint64_t fp;
	uint64_t return_address;
};

/* That of the function which uses this, and thereby gets a frame pointer. It lasts to the block's end. */
#define ARCH_CALLER ((const struct arch_caller *)__builtin_frame_address(0))

static inline uint64_t arch_caller_sp(const struct arch_caller *caller)
{
	return (uintptr_t)(caller + 1);
}

/* The stack pointer of the caller of the function that uses this. */
#define ARCH_CALLER_SP ((uintptr_t)__builtin_dwarf_cfa())

#define ARCH_SYSTEM_CALL_ARGUMENTS 6

/* Returns what the kernel does: a negative errno if it fails. */
static inline long arch_system_call(long number, const long *arguments)
{
	register long fourth __asm__("r10") = arguments[3];
	register long fifth __asm__("r8") = arguments[4];
	register long sixth __asm__("r9") = arguments[5];

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
			   "r"(fifth), "r"(sixth)
			 : "rcx", "r11", "memory");
	return number;
}

/*
 * Exports @name, which passes up to three arguments to @preface and then jumps with them to the
 * function that @preface returns. That function finds the return address of @name's caller, which
 * no compiler promises of a call in C.
 */
#define ARCH_DEFINE_WITH_PREFACE(name, preface)                                            \
	__asm__(".pushsection .text; .globl " #name "; .type " #name ", @function\n" #name \
		": .cfi_startproc; endbr64\n"                                              \
		"push %rdi; .cfi_adjust_cfa_offset 8\n"                                    \
		"push %rsi; .cfi_adjust_cfa_offset 8\n"                                    \
		"push %rdx; .cfi_adjust_cfa_offset 8\n"                                    \
		"call " #preface "\n"                                                      \
		"pop %rdx; .cfi_adjust_cfa_offset -8\n"                                    \
		"pop %rsi; .cfi_adjust_cfa_offset -8\n"                                    \
		"pop %rdi; .cfi_adjust_cfa_offset -8\n"                                    \
		"jmp *%rax; .cfi_endproc\n"                                                \
		".size " #name ", . - " #name "; .popsection")

#endif
