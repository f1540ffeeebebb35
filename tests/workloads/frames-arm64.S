/* SPDX-License-Identifier: MIT */
/* Frames that GCC does not make, for frames.c. Each function calls its first argument. */

#define FUNCTION(name) .globl name; .type name, %function; .p2align 4; name:
#define END(name) .size name, . - name

	.text

/* The CFA is found through a register that callees save. */
.macro call_from register
FUNCTION(call_from_\register)
	.cfi_startproc
	stp	\register, x30, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset \register, -16
	.cfi_offset x30, -8
	mov	\register, sp
	.cfi_def_cfa_register \register
	and	sp, \register, -256
	blr	x0
	mov	sp, \register
	.cfi_def_cfa_register sp
	ldp	\register, x30, [sp], 16
	.cfi_def_cfa_offset 0
	.cfi_restore \register
	.cfi_restore x30
	ret
	.cfi_endproc
END(call_from_\register)
.endm

	call_from x19
	call_from x29

/* The return address is in another register, and so on the stack only if a callee saves that. */
FUNCTION(call_from_moved_lr)
	.cfi_startproc
	str	x20, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x20, -16
	mov	x20, x30
	.cfi_register x30, x20
	blr	x0
	mov	x30, x20
	.cfi_restore x30
	ldr	x20, [sp], 16
	.cfi_def_cfa_offset 0
	.cfi_restore x20
	ret
	.cfi_endproc
END(call_from_moved_lr)

/* The return address is signed with the second key, and lies far below the CFA. */
FUNCTION(call_from_deep_record)
	.cfi_startproc
	.cfi_b_key_frame
	pacibsp
	.cfi_negate_ra_state
	sub	sp, sp, 4000
	.cfi_def_cfa_offset 4000
	stp	x29, x30, [sp]
	.cfi_offset x29, -4000
	.cfi_offset x30, -3992
	mov	x29, sp
	blr	x0
	ldp	x29, x30, [sp]
	.cfi_restore x29
	.cfi_restore x30
	add	sp, sp, 4000
	.cfi_def_cfa_offset 0
	autibsp
	.cfi_negate_ra_state
	ret
	.cfi_endproc
END(call_from_deep_record)

/* It calls its second argument. What looks like a frame record is none: x29 is still the caller's. */
FUNCTION(pass_without_record)
	.cfi_startproc
	stp	x29, x30, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	blr	x1
	ldp	x29, x30, [sp], 16
	.cfi_def_cfa_offset 0
	.cfi_restore x29
	.cfi_restore x30
	ret
	.cfi_endproc
END(pass_without_record)

/* It uses x29 as a variable, and has a block that only an indirect jump reaches. */
FUNCTION(call_without_fde)
	stp	x29, x30, [sp, -48]!
	str	x19, [sp, 16]
	mov	x29, 2
	adr	x1, 2f
	mov	x19, x0
	br	x1
1:	ldr	x19, [sp, 16]
	ldp	x29, x30, [sp], 48
	ret
	.p2align 4
2:	blr	x19
	subs	x29, x29, 1
	b.ne	2b
	b	1b
END(call_without_fde)

	/* Data among the code: it reads as loads that pop the stack. */
	.quad	0xa8c17bfda8c17bfd, 0x0606060606060606

FUNCTION(call_realigned_without_fde)
	stp	x29, x30, [sp, -16]!
	mov	x29, sp
	and	sp, x29, -128
	blr	x0
	mov	sp, x29
	ldp	x29, x30, [sp], 16
	ret
END(call_realigned_without_fde)

/* Copied to anonymous memory: two frames, with a prologue of each kind. */
	.section .rodata
	.p2align 2
	.globl	jit_start, jit_end
jit_start:
	paciasp
	stp	x29, x30, [sp, -16]!
	mov	x29, sp
	sub	sp, sp, 32
	bl	1f
	mov	sp, x29
	ldp	x29, x30, [sp], 16
	autiasp
	ret
1:	sub	sp, sp, 48
	stp	x29, x30, [sp, 32]
	add	x29, sp, 32
	blr	x0
	ldp	x29, x30, [sp, 32]
	add	sp, sp, 48
	ret
jit_end:

	.section .note.GNU-stack, "", %progbits
