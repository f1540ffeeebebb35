# SPDX-License-Identifier: MIT
# Ways to get to an instruction. It is never run.
	.text
	.macro	function name
	.p2align 4
	.globl	\name
	.type	\name, @function
\name:
	.endm

	function main
	mov	(%rdi), %rax
after_load:
	imul	%rsi, %rax
	call	kinds
after_call:
	test	%eax, %eax
	je	after_compare
	cmpq	$0, 8(%rdi)
	jne	1f
	inc	%rax
1:
after_either:
	xor	%ecx, %ecx
after_compare:
	mov	16(%rdi), %rdx
loop_head:
	imul	%rdx, %rcx
	sub	$1, %rsi
	jne	loop_head
at_string:
	rep stosb
	inc	%rax
	.p2align 2
in_bucket:
	mov	(%rdi), %eax
	inc	%eax
	ret
	.size	main, . - main

	function kinds
	lock xadd %eax, (%rdi)
	xchg	%rax, (%rdi)
	divq	(%rdi)
	sqrtsd	%xmm0, %xmm0
	mov	(%rdi), %eax
	cmp	%eax, (%rdi)
	movsd	(%rdi), %xmm0
	pop	%rbx
	mov	%eax, (%rdi)
	addl	$1, (%rdi)
	push	%rbx
	lea	(%rdi), %rax
	mulsd	%xmm0, %xmm1
	pxor	%xmm0, %xmm0
	paddd	%xmm0, %xmm1
	movups	%xmm0, (%rdi)
	vmulpd	%ymm0, %ymm1, %ymm2
	vaddps	(%rdi), %ymm1, %ymm2
	vdivpd	%ymm0, %ymm1, %ymm2
	vaddpd	%zmm0, %zmm1, %zmm2
	nopl	(%rax)
	syscall
	ret
	.size	kinds, . - kinds
	.section .note.GNU-stack, "", @progbits
