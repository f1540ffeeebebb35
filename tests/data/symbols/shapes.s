# SPDX-License-Identifier: MIT
# Functions at known distances from each other. They are never run.
	.macro function name, size, binding=globl, type=function
	.\binding \name
	.type \name, @\type
\name:
	.cfi_startproc
	.fill \size, 1, 0xc3
	.cfi_endproc
	.size \name, \size
	.endm

	.macro alias name, target, binding
	.\binding \name
	.set \name, \target
	.endm

	.text
	.balign 64
	function left, 6
	function right, 7
	.balign 16
	function after_padding, 16
	.balign 64
	function one, 1
	function two, 1
	function three, 1
	function four, 1

	.balign 16
	function __libc_grab, 16
	alias grab, __libc_grab, weak
	alias g, __libc_grab, local
	function release, 16
	alias old_release, release, globl
	.symver old_release, rel@OLD, remove
	function only_old_impl, 16
	.symver only_old_impl, only_old@OLD, remove
	function chosen, 16, globl, gnu_indirect_function
	function local_chosen, 16, local, gnu_indirect_function
	call local_chosen@PLT

	.balign 16
	.globl unsized_with_frame
unsized_with_frame:
	.cfi_startproc
	.fill 16, 1, 0xc3
	.cfi_endproc
	.cfi_startproc
	.fill 16, 1, 0xc3
	.cfi_endproc
	.globl unsized
unsized:
	.fill 16, 1, 0xc3

	.type around, @function
around:
	.fill 8, 1, 0xc3
label:
	.fill 8, 1, 0xc3
	function nested, 8, local
	.fill 8, 1, 0xc3
	.size around, . - around

	function before_frameless, 2
	.fill 14, 1, 0xc3

	.cfi_startproc
	.cfi_signal_frame
	nop
	.type restorer, @function
restorer:
	.fill 15, 1, 0xc3
	.size restorer, 15
	.cfi_endproc

	function _ZN5space5Shape4areaEi, 16
	function _ZN4core3fmt5write17h0123456789abcdefE, 16
	function _RNvNtCs1234_7mycrate6module4spin, 16

	.section .note.GNU-stack, "", @progbits
