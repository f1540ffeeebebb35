/* SPDX-License-Identifier: MIT */
/* Frames that compilers do not make, for frames.c. Each function calls its first argument. */

#define FUNCTION(name) .globl name; .type name, @function; .p2align 4; name:
#define END(name) .size name, . - name

	.text

/* The CFA is found through a register that callees save, as in the dynamic linker. */
.macro call_from register
FUNCTION(call_from_\register)
	.cfi_startproc
	push	%\register
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %\register, 0
	mov	%rsp, %\register
	.cfi_def_cfa_register %\register
	and	$-256, %rsp
	call	*%rdi
	mov	%\register, %rsp
	.cfi_def_cfa_register %rsp
	pop	%\register
	.cfi_adjust_cfa_offset -8
	.cfi_restore %\register
	ret
	.cfi_endproc
END(call_from_\register)
.endm

	call_from rbx
	call_from r12

/* The old stack pointer is kept in the realigned frame, as in OpenSSL. */
FUNCTION(call_from_saved_sp)
	.cfi_startproc
	mov	%rsp, %rax
	.cfi_def_cfa_register %rax
	sub	$64, %rsp
	and	$-64, %rsp
	mov	%rax, 24(%rsp)
	/* CFA = *(rsp + 24) + 8 */
	.cfi_escape 0x0f, 5, 0x77, 24, 0x06, 0x23, 8
	call	*%rdi
	mov	24(%rsp), %rsp
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
END(call_from_saved_sp)

FUNCTION(call_from_indexed_sp)
	.cfi_startproc
	mov	%rsp, %rax
	.cfi_def_cfa_register %rax
	push	%r13
	.cfi_offset %r13, -16
	mov	$3, %r13d
	sub	$64, %rsp
	and	$-64, %rsp
	mov	%rax, 8(%rsp, %r13, 8)
	/* CFA = *(rsp + 8 + r13 * 8) + 8 */
	.cfi_escape 0x0f, 10, 0x77, 8, 0x7d, 0, 0x38, 0x1e, 0x22, 0x06, 0x23, 8
	call	*%rdi
	mov	8(%rsp, %r13, 8), %rax
	.cfi_def_cfa %rax, 8
	mov	-8(%rax), %r13
	.cfi_restore %r13
	mov	%rax, %rsp
	.cfi_def_cfa_register %rsp
	ret
	.cfi_endproc
END(call_from_indexed_sp)

/* It uses rbp as a variable, and has a block that only an indirect jump reaches. */
FUNCTION(call_without_fde)
	push	%rbp
	push	%rbx
	sub	$40, %rsp
	mov	$2, %ebp
	lea	2f(%rip), %rax
	mov	%rdi, %rbx
	jmp	*%rax
1:	add	$40, %rsp
	pop	%rbx
	pop	%rbp
	ret
	.p2align 4
2:	call	*%rbx
	dec	%ebp
	jnz	2b
	jmp	1b
END(call_without_fde)

	/* Data among the code. */
	.quad	0x5b5b5b5b5b5b5b5b, 0x0606060606060606

FUNCTION(call_realigned_without_fde)
	push	%rbp
	mov	%rsp, %rbp
	push	%r12
	and	$-128, %rsp
	call	*%rdi
	lea	-8(%rbp), %rsp
	pop	%r12
	pop	%rbp
	ret
END(call_realigned_without_fde)

/* Copied to anonymous memory: two frames, with the prologue in each of its encodings. */
	.section .rodata
	.globl	jit_start, jit_end
jit_start:
	endbr64
	push	%rbp
	mov	%rsp, %rbp
	sub	$32, %rsp
	call	1f
	leave
	ret
1:	push	%rbp
	.byte	0x48, 0x8b, 0xec
	call	*%rdi
	pop	%rbp
	ret	$0
jit_end:

	.section .note.GNU-stack, "", @progbits
