/* SPDX-License-Identifier: MIT */
/* For what a workload does that is not worth stepping through, such as a library's set-up. */
#ifndef WORKLOADS_UNOBSERVED_H
#define WORKLOADS_UNOBSERVED_H

/* A function's first 8 bytes: a nop that no compiler writes. */
#define UNOBSERVED_CODE 0x70696b7300841f0fULL

#ifdef __x86_64__
#define UNOBSERVED_TEXT(number) #number
#define UNOBSERVED_START(code) ".quad " UNOBSERVED_TEXT(code) "; jmp *%rdi"

static __attribute__((naked, noipa, unused)) void run_unobserved(void (*function)(void))
{
	asm(UNOBSERVED_START(UNOBSERVED_CODE));
}
#endif

#endif
