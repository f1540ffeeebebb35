// SPDX-License-Identifier: MIT
/*
 * Prints each place of some assembly at which a tick would get another access than it should. It is to
 * arm64 what tests/unit/operands.c is to x86-64.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>

#include "kmod/operands.h"
#include "lib/places.h"
#include "operands/operands.h"

#define X0 0x1000
#define X1 0x2000
#define X2 0x5fffffffe /* -2 in its lower half */
#define X3 0x2a00000000003000 /* with a tag */
#define PLACE(name) ".globl " #name "; " #name ":\n"

/* clang-format off */
asm(".pushsection .text\n"
    ".balign 4; .cfi_startproc\n"
    PLACE(before_base_is_set) "mov x0, x1\n"
    PLACE(ahead_of_load) "add w9, w9, #1\n"
    "ldr x9, [x0, x1, lsl #3]\n"
    PLACE(after_load) "stp x8, x9, [x1, #-16]\n"
    PLACE(after_store) "ldr w9, [x0, w2, sxtw #2]\n"
    PLACE(after_signed_index) "ldrb w9, [x0, w2, uxtw]\n"
    PLACE(after_unsigned_index) "ldr x9, [x3, #8]\n"
    PLACE(after_tag) "nop\n"
    PLACE(at_post_index) "ldr x9, [x0], #24\n"
    PLACE(after_post_index) "nop\n"
    PLACE(at_pre_index) "str x9, [x1, #-8]!\n"
    PLACE(after_pre_index) "ld1 {v0.16b, v1.16b}, [x0], #32\n"
    PLACE(after_vectors) "ld1 {v0.16b}, [x0], x1\n"
    PLACE(after_unknown_advance) "ldp x0, x9, [x0]\n"
    PLACE(after_chase) "nop; ldr w9, [x1]\n"
    PLACE(in_update) "add w9, w9, #1; str w9, [x1], #4\n"
    "ldr x9, before_base_is_set\n"
    PLACE(after_literal) "cmp w1, #1; b.hi 1f\n"
    "adrp x9, 2f; add x9, x9, :lo12:2f; ldrb w9, [x9, w1, uxtw]\n"
    "adr x10, 1f; add x9, x10, w9, sxtb #2; br x9\n"
    "1: ldr x9, [x0]\n"
    PLACE(at_case) "ldr x9, [x1]\n"
    PLACE(at_no_case) "ret\n"
    ".cfi_endproc\n"
    ".section .rodata\n"
    "2: .byte 0, 1, 2\n"
    ".popsection");
/* clang-format on */

static GBytes *table;

static void check(const char *name, const char *place, uint64_t address, bool writes)
{
	const __u64 registers[PROFCTL_UNWIND_REGISTERS] = { X0, X1, X2, X3 };
	const struct profctl_operand *operand = profctl_operand_find(g_bytes_get_data(table, NULL),
								     g_bytes_get_size(table),
								     place - __executable_start);
	uint64_t got = operand ? profctl_operand_address(operand, registers,
							 (uintptr_t)__executable_start) :
				 0;
	bool has_written = operand && operand->flags & PROFCTL_OPERAND_WRITES;

	if (got != address || has_written != writes)
		printf("%s: %s %#lx\n", name, has_written ? "writes" : "reads", got);
}

#define CHECK(place, address, writes) check(#place, ADDRESS_OF(place), address, writes)

int main(void)
{
	table = operands_compile(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
	CHECK(before_base_is_set, 0, false);
	CHECK(ahead_of_load, X0 + 8 * X1, false);
	CHECK(after_load, X0 + 8 * X1, false);
	CHECK(after_store, X1 - 16, true);
	CHECK(after_signed_index, X0 - 8, false);
	CHECK(after_unsigned_index, X0 + 0xfffffffeUL, false);
	CHECK(after_tag, 0x3008, false);
	CHECK(at_post_index, X0, false);
	CHECK(after_post_index, X0 - 24, false);
	CHECK(at_pre_index, X1 - 8, true);
	CHECK(after_pre_index, X1, true);
	CHECK(after_vectors, X0 - 32, false);
	CHECK(after_unknown_advance, 0, false);
	CHECK(after_chase, 0, false);
	CHECK(in_update, X1, true);
	CHECK(after_literal, (uintptr_t)ADDRESS_OF(before_base_is_set), false);
	CHECK(at_case, X1, false);
	CHECK(at_no_case, X1, false);
	puts("checked");
	return 0;
}
