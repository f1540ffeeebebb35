// SPDX-License-Identifier: MIT
#include "lib/unit.h"
#include "remarks/loops.h"

#define BASE 0x1000

/*
 * @code has a word for each instruction: "." goes on, "n" is padding, "r" returns, "b3" branches
 * and "j3" jumps to instruction 3, and "j" jumps through a table. @expected has a character for each:
 * how many loops it is in.
 */
static void assert_depths(const char *code, const char *expected)
{
	static const enum isa_flow flows[] = { ['n'] = FLOW_PADDING,
					       ['r'] = FLOW_END,
					       ['b'] = FLOW_BRANCH,
					       ['j'] = FLOW_JUMP };
	g_autoptr(GArray) instructions = g_array_new(false, false, sizeof(struct instruction));
	g_autoptr(GString) depths = g_string_new(NULL);
	g_auto(GStrv) words = g_strsplit(code, " ", 0);
	struct loops *loops;

	for (unsigned int i = 0; words[i]; i++) {
		struct instruction instruction = { BASE + i, 1,
						   .flow = flows[(unsigned char)*words[i]] };

		if (words[i][1])
			instruction.target = BASE + g_ascii_strtoull(words[i] + 1, NULL, 10);
		g_array_append_val(instructions, instruction);
	}
	loops = loops_find(instructions);
	for (unsigned int i = 0; i < instructions->len; i++) {
		char depth = '0';

		for (uint32_t loop = loops->innermost[i]; loop != NO_LOOP;
		     loop = loops_parent(loops, loop))
			depth++;
		g_string_append_c(depths, depth);
	}
	loops_free(loops);
	assert_string_equal(depths->str, expected);
}

static void plain(void **state)
{
	assert_depths("r", "0");
	assert_depths(". . . b1 . r", "011100");
	assert_depths(". b0 . . b3 r", "110110");
}

static void nested(void **state)
{
	assert_depths(". . . . b3 . b2 b1 r", "012332210");
	assert_depths(". . . b2 . b4 b1 r", "01222210");
}

static void a_jump_back_is_no_loop(void **state)
{
	assert_depths("b3 . r . j1", "00000");
	assert_depths(". j99", "00");
}

static void rare_code_at_the_end(void **state)
{
	assert_depths(". . b6 . b1 r . j3", "01111011");
}

static void entered_in_the_middle(void **state)
{
	assert_depths("j3 n . . b2 r", "001110");
}

/* The padding before the second loop is no case of the first one's switch. */
static void switches(void **state)
{
	assert_depths(". b8 j . j0 . j0 n . j . b8 r", "1111111011110");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain),
		cmocka_unit_test(nested),
		cmocka_unit_test(a_jump_back_is_no_loop),
		cmocka_unit_test(rare_code_at_the_end),
		cmocka_unit_test(entered_in_the_middle),
		cmocka_unit_test(switches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
