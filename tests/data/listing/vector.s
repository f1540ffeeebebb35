# SPDX-License-Identifier: MIT
# Every way to address an operand after a VEX or EVEX prefix, in instructions that Capstone 4 lacks.
	.text
	.globl vector
	.type vector, @function
vector:
	mov $0x8001, %eax
	kmovd %k0, %eax
	kmovq %k1, %rax
	kortestd %k0, %k1
	kshiftlq $3, %k1, %k2
	vptestnmb %ymm17, %ymm17, %k0
	vptestnmb (%rdi), %ymm17, %k0
	vpcmpneqb 32(%rdi), %ymm16, %k1
	vpcmpneqb 33(%rdi), %ymm16, %k1
	vpternlogd $0xde, (%rdi,%rdx), %ymm17, %ymm18
	vpminub 64(%rdi,%rdx,4), %zmm17, %zmm18{%k1}{z}
	vpminub 0x1000(,%rdx,4), %zmm17, %zmm18
	vpshufb vector(%rip), %zmm17, %zmm18
	vpsrldq $4, %zmm17, %zmm18
	vcmpps $1, %zmm17, %zmm18, %k1
	vaddph %zmm1, %zmm2, %zmm3
	vzeroupper
	mov $0x8002, %eax
	.balign 4, 0x90
	int3
	.size vector, . - vector

	.type garbled, @function
garbled:
	nop
	.byte 0x06
	mov $0x8003, %eax
	ret
	.size garbled, . - garbled
