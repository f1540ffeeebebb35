// SPDX-License-Identifier: MIT
// One instruction of each kind, with its class and mnemonic. The program is never run.
	.arch armv8.5-a+sve
	.globl main
	.type main, %function
main:	nop
1:	bl kinds
	tbnz w0, #3, 1b
	ret
	.size main, . - main

	.type kinds, %function
kinds:	bti c				// = nop bti
	stp x29, x30, [sp, #-16]!	// = store stp
	ldr x1, [x0, #8]		// = load ldr
	madd x1, x1, x2, x3		// = scalar madd
	fmul d0, d1, d2			// = scalar fmul
	movi v0.2d, #0			// = scalar movi
	udiv x1, x1, x2			// = division udiv
	fsqrt d0, d0			// = division fsqrt
	fdiv v0.4s, v1.4s, v2.4s	// = vector128 division fdiv
	add v0.8b, v1.8b, v2.8b		// = vector64 add
	ld1 {v0.16b}, [x0], #16		// = vector128 load ld1
	str q0, [x0]			// = vector128 store str
	ldaxr w1, [x0]			// = atomic ldaxr
	ldaddal w1, w2, [x0]		// = atomic ldadd
	dmb ish				// = atomic dmb
	mrs x0, tpidr_el0		// = system mrs
	svc #0				// = system svc
	ld1b {z0.b}, p0/z, [x0]		// = [unknown] [SVE]
	cbz x0, 1f			// = branch cbz
1:	ret				// = branch ret
	.size kinds, . - kinds

	.section .note.GNU-stack, "", %progbits
