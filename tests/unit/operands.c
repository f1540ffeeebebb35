// SPDX-License-Identifier: MIT
/* Which access a tick at each place of some assembly belongs to. */
#include <fcntl.h>
#include <unistd.h>

#include "kmod/operands.h"
#include "lib/places.h"
#include "lib/unit.h"
#include "operands/operands.h"

#define AX 0x1000
#define SI 0x2000
#define DI 0x3000
#define PLACE(name) ".globl " #name "; " #name ":\n"

/* clang-format off */
asm(".pushsection .text\n"
    ".cfi_startproc\n"
    PLACE(before_base_is_set) "mov %rsi, %rdi\n"
    PLACE(ahead_of_load) "add $1, %ecx\n"
    PLACE(at_load) "mov 8(%rdi,%rax,4), %rdx\n"
    PLACE(after_load) "mov %rcx, -16(%rsi)\n"
    PLACE(after_store) "nop\n"
    PLACE(at_chase) "mov (%rax), %rax\n"
    PLACE(after_chase) "mov (%rsi), %edx\n"
    "nop; mov (%rdi), %edx\n"
    PLACE(at_loop_head) "sub $1, %ecx\n"
    "jne at_loop_head\n"
    "mov (%rsi), %edx\n"
    PLACE(in_update) "add $1, %edx\n"
    "mov %edx, (%rsi)\n"
    "nop; mov counter(%rip), %edx\n"
    PLACE(after_global) "nop; mov (%rsi), %edx\n"
    PLACE(in_copy) "rep movsb\n"
    "nop; mov %fs:(%rsi), %edx\n"
    PLACE(after_thread_local) "lea cases(%rip), %rdx\n"
    "mov (%rdi), %edx\n"
    PLACE(at_case) "nop; call *(%rsi)\n"
    PLACE(after_call) "ret\n"
    ".cfi_endproc\n"
    ".section .rodata\n"
    "cases: .long at_case - cases, 0\n"
    ".popsection");
/* clang-format on */

int counter;

static GBytes *table;

static void assert_access(const char *place, uint64_t address, bool writes)
{
	const __u64 registers[PROFCTL_UNWIND_REGISTERS] = { [0] = AX, [4] = SI, [5] = DI };
	const struct profctl_operand *operand = profctl_operand_find(g_bytes_get_data(table, NULL),
								     g_bytes_get_size(table),
								     place - __executable_start);

	assert_int_equal(operand ? profctl_operand_address(operand, registers,
							   (uintptr_t)__executable_start) :
				   0,
			 address);
	assert_int_equal(operand && operand->flags & PROFCTL_OPERAND_WRITES, writes);
}

static void test_the_access_before_comes_first(void **state)
{
	assert_access(ADDRESS_OF(after_load), DI + 4 * AX + 8, false);
	assert_access(ADDRESS_OF(after_store), SI - 16, true);
	assert_access(ADDRESS_OF(after_global), (uintptr_t)&counter, false);
}

static void test_else_the_next_if_its_registers_are_set(void **state)
{
	assert_access(ADDRESS_OF(before_base_is_set), 0, false);
	assert_access(ADDRESS_OF(ahead_of_load), DI + 4 * AX + 8, false);
	assert_access(ADDRESS_OF(at_load), DI + 4 * AX + 8, false);
	assert_access(ADDRESS_OF(at_chase), AX, false);
}

static void test_a_wait_without_an_address_goes_to_no_other(void **state)
{
	assert_access(ADDRESS_OF(after_chase), 0, false);
	assert_access(ADDRESS_OF(after_thread_local), 0, false);
}

static void test_what_lies_before_an_entry_may_not_have_run(void **state)
{
	assert_access(ADDRESS_OF(at_loop_head), 0, false);
	assert_access(ADDRESS_OF(at_case), SI, false);
	assert_access(ADDRESS_OF(after_call), 0, false);
}

static void test_updates_and_copies_are_writes(void **state)
{
	assert_access(ADDRESS_OF(in_update), SI, true);
	assert_access(ADDRESS_OF(in_copy), DI, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_access_before_comes_first),
		cmocka_unit_test(test_else_the_next_if_its_registers_are_set),
		cmocka_unit_test(test_a_wait_without_an_address_goes_to_no_other),
		cmocka_unit_test(test_what_lies_before_an_entry_may_not_have_run),
		cmocka_unit_test(test_updates_and_copies_are_writes),
	};
	int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);

	table = operands_compile(fd);
	close(fd);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
