// SPDX-License-Identifier: MIT
/* The validator, and the walker's conduct on stacks that are wrong. */
#include "kmod/unwind_walk.h"
#include "lib/unit.h"
#include "unwind/builder.h"

#define STACK 0x10000
#define STACK_WORDS 64
#define CODE 0x1000
/* Made from tests/workloads/frames.c. These are the offsets of spin() and _start in it. */
#define SAVED_TABLE "tests/data/stacks/version-1.table"
#define SAVED_SPIN 0x15b0
#define SAVED_START 0x13c0

struct profctl_unwind_memory {
	uint64_t words[STACK_WORDS];
};

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	if (address % 8 || address - STACK >= sizeof(memory->words))
		return false;
	*value = memory->words[(address - STACK) / 8];
	return true;
}

/* Rule n holds at offset CODE + n. */
static GBytes *make_table(const struct profctl_unwind_rule *rules, size_t count)
{
	g_autoptr(Builder) builder = builder_new(CODE, CODE + 4 * PROFCTL_UNWIND_BLOCK_SIZE);

	builder_map(builder, 0, CODE);
	for (size_t i = 0; i < count; i++)
		builder_add(builder, i, &rules[i]);
	return builder_finish(builder, NULL);
}

static struct profctl_unwind_cursor make_cursor(void)
{
	return (struct profctl_unwind_cursor){
		.ip = CODE,
		.regs[PROFCTL_UNWIND_SP] = STACK,
		.known = 0xffff,
		.interrupted = true,
	};
}

static enum profctl_unwind_result walk(struct profctl_unwind_cursor *cursor, GBytes *table,
				       struct profctl_unwind_memory *memory, unsigned int *steps)
{
	const void *data = table ? g_bytes_get_data(table, NULL) : NULL;
	enum profctl_unwind_result result;

	*steps = 0;
	while ((result = profctl_unwind_step(cursor, data, cursor->ip, memory)) ==
	       PROFCTL_UNWIND_STEPPED)
		assert_true(++*steps < 1000);
	return result;
}

static void test_validate_refuses_each_fault(void **state)
{
	g_autoptr(GBytes) table = make_table(&unwind_rule_at_call, 1);
	size_t size = g_bytes_get_size(table), rule = size - sizeof(struct profctl_unwind_rule);
	const struct profctl_unwind_header *header = g_bytes_get_data(table, NULL);
	size_t index = sizeof(*header), rows = index + 4 * (header->nr_blocks + 1UL);
	const struct {
		size_t offset;
		uint8_t value;
	} faults[] = {
		{ offsetof(struct profctl_unwind_header, magic), 0 },
		{ offsetof(struct profctl_unwind_header, version), PROFCTL_UNWIND_VERSION + 1 },
		{ offsetof(struct profctl_unwind_header, nr_blocks) + 3, 0x40 },
		{ offsetof(struct profctl_unwind_header, nr_rows) + 3, 0x40 },
		{ offsetof(struct profctl_unwind_header, nr_rules) + 3, 0x10 },
		{ offsetof(struct profctl_unwind_header, reserved), 1 },
		{ index, 0 },
		{ index + 4, header->nr_rows + 1 },
		{ rows - 4, header->nr_rows + 1 },
		{ rows, header->nr_rules },
		{ rule + offsetof(struct profctl_unwind_rule, kind), PROFCTL_UNWIND_UNKNOWN + 1 },
		{ rule + offsetof(struct profctl_unwind_rule, base), PROFCTL_UNWIND_REGISTERS },
		{ rule + offsetof(struct profctl_unwind_rule, other), PROFCTL_UNWIND_REGISTERS },
		{ rule + offsetof(struct profctl_unwind_rule, saves.from_bp), 2 },
		{ rule + offsetof(struct profctl_unwind_rule, saves.reserved), 1 },
	};

	assert_true(profctl_unwind_validate(header, size));
	for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
		g_autofree uint8_t *copy = g_memdup2(header, size);

		copy[faults[i].offset] = faults[i].value;
		if (profctl_unwind_validate(copy, size))
			fail_msg("fault %zu was let through", i);
	}
	for (size_t length = 0; length < size; length++) {
		g_autofree void *start = g_memdup2(header, length);

		assert_false(profctl_unwind_validate(start, length));
	}
}

static void test_saved_table_is_still_read(void **state)
{
	g_autofree char *table = NULL;
	size_t size;

	assert_true(g_file_get_contents(SAVED_TABLE, &table, &size, NULL));
	assert_true(profctl_unwind_validate(table, size));
	assert_memory_equal(profctl_unwind_find(table, SAVED_SPIN), &unwind_rule_at_call,
			    sizeof(unwind_rule_at_call));
	assert_int_equal(profctl_unwind_find(table, SAVED_START)->kind, PROFCTL_UNWIND_ENTRY);
	assert_int_equal(profctl_unwind_find(table, 0)->kind, PROFCTL_UNWIND_FRAME_POINTER);
	assert_int_equal(profctl_unwind_find(table, UINT64_MAX)->kind,
			 PROFCTL_UNWIND_FRAME_POINTER);
}

static void test_zeros_are_not_an_entry(void **state)
{
	g_autoptr(GBytes) table = make_table(&unwind_rule_at_call, 1);
	struct profctl_unwind_cursor cursor = make_cursor();
	struct profctl_unwind_memory memory = { 0 };
	unsigned int steps;

	assert_int_equal(walk(&cursor, table, &memory, &steps), PROFCTL_UNWIND_BROKEN);
	assert_int_equal(steps, 0);

	cursor = make_cursor();
	cursor.regs[PROFCTL_UNWIND_BP] = STACK;
	memory.words[1] = CODE;
	assert_int_equal(walk(&cursor, NULL, &memory, &steps), PROFCTL_UNWIND_BROKEN);
	assert_int_equal(steps, 1);
}

static void test_cycles_end(void **state)
{
	struct profctl_unwind_memory memory = { .words = { STACK, CODE + 1 } };
	struct profctl_unwind_rule rules[] = { unwind_rule_at_call,
					       { .kind = PROFCTL_UNWIND_SIGNAL } };
	struct profctl_unwind_cursor cursor = make_cursor();
	unsigned int steps;

	cursor.regs[PROFCTL_UNWIND_BP] = STACK;
	assert_int_equal(walk(&cursor, NULL, &memory, &steps), PROFCTL_UNWIND_BROKEN);
	assert_int_equal(steps, 1);

	rules[0].base = PROFCTL_UNWIND_BP;
	rules[0].offset = 16;
	/* The saved rsp and rip of a signal frame that leads to itself. */
	memory.words[20] = STACK;
	memory.words[21] = CODE + 1;
	for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
		g_autoptr(GBytes) table = make_table(&rules[i], 1);

		cursor = make_cursor();
		cursor.regs[PROFCTL_UNWIND_BP] = STACK;
		assert_int_equal(walk(&cursor, table, &memory, &steps), PROFCTL_UNWIND_BROKEN);
		assert_in_range(steps, PROFCTL_UNWIND_MAX_SWITCHES,
				PROFCTL_UNWIND_MAX_SWITCHES + 1);
	}
}

/* The leaf saves rbx, @between frames leave it alone, and the next finds its CFA through it. */
static enum profctl_unwind_result walk_to_saved_rbx(unsigned int between, uint8_t base)
{
	struct profctl_unwind_rule rules[] = { unwind_rule_at_call,
					       unwind_rule_at_call,
					       unwind_rule_at_call,
					       { .kind = PROFCTL_UNWIND_ENTRY } };
	struct profctl_unwind_memory memory = { .words = { STACK + 8 * 40, [40] = CODE + 4 } };
	struct profctl_unwind_cursor cursor = make_cursor();
	g_autoptr(GBytes) table = NULL;
	unsigned int steps;

	rules[0].offset = 16;
	rules[0].saves.slots[PROFCTL_UNWIND_SLOT_BX] = -2;
	rules[2].base = base;
	table = make_table(rules, G_N_ELEMENTS(rules));
	for (unsigned int i = 0; i < between; i++)
		memory.words[1 + i] = CODE + 2;
	memory.words[1 + between] = CODE + 3;
	cursor.regs[PROFCTL_UNWIND_AX] = memory.words[0];
	return walk(&cursor, table, &memory, &steps);
}

static void test_stale_registers_are_not_used(void **state)
{
	assert_int_equal(walk_to_saved_rbx(0, PROFCTL_UNWIND_BX), PROFCTL_UNWIND_DONE);
	assert_int_equal(walk_to_saved_rbx(PROFCTL_UNWIND_TRAIL - 1, PROFCTL_UNWIND_BX),
			 PROFCTL_UNWIND_DONE);
	assert_int_equal(walk_to_saved_rbx(PROFCTL_UNWIND_TRAIL, PROFCTL_UNWIND_BX),
			 PROFCTL_UNWIND_BROKEN);
	assert_int_equal(walk_to_saved_rbx(1, PROFCTL_UNWIND_AX), PROFCTL_UNWIND_DONE);
	assert_int_equal(walk_to_saved_rbx(2, PROFCTL_UNWIND_AX), PROFCTL_UNWIND_BROKEN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_validate_refuses_each_fault),
		cmocka_unit_test(test_saved_table_is_still_read),
		cmocka_unit_test(test_zeros_are_not_an_entry),
		cmocka_unit_test(test_cycles_end),
		cmocka_unit_test(test_stale_registers_are_not_used),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
