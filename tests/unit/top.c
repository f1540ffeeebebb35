// SPDX-License-Identifier: MIT
/* The arithmetic behind top's last seconds. */
#include "lib/sketch.h"
#include "lib/unit.h"
#include "top/baseline.h"
#include "top/window.h"

static struct profile *recording(uint64_t start_ns, uint64_t duration_ns, const char *sketch)
{
	struct profile *profile = sketch_parse(sketch);

	profile->start_ns = start_ns;
	profile->duration_ns = duration_ns;
	return profile;
}

static struct profile *advance(struct baseline *baseline, uint64_t start_ns, uint64_t duration_ns,
			       const char *sketch)
{
	g_autoptr(Profile) dump = recording(start_ns, duration_ns, sketch);

	return baseline_advance(baseline, dump);
}

static int64_t ticks_of(const struct profile *profile, const char *function)
{
	int64_t ticks = 0;

	for (unsigned int i = 0; i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];

		if (g_str_equal(sample->stack->locations[0]->lines[0].function->name, function))
			ticks += sample->values[0];
	}
	return ticks;
}

static void two_dumps_give_their_difference(void **state)
{
	struct baseline *baseline = baseline_new();
	g_autoptr(Profile) interval = NULL;

	assert_null(advance(baseline, 1, 10, "/a!f+4 5 pid=1\n/a!f+4 9 pid=2\n/a!g+8 2\n@idle 3"));
	interval = advance(baseline, 1, 14,
			   "/a!h+12 1\n/a!f+4 8 pid=1\n/a!f+4 9 pid=2\n/a!g+8 2\n@idle 10");
	assert_int_equal(interval->samples->len, 2);
	assert_int_equal(ticks_of(interval, "f"), 3);
	assert_int_equal(ticks_of(interval, "h"), 1);
	assert_int_equal(profile_counter(interval, "idle"), 7);
	assert_int_equal(profile_counter(interval, "taken"), 11);
	assert_int_equal(interval->duration_ns, 4);
	baseline_free(baseline);
}

static void code_that_gains_a_name_is_the_same_code(void **state)
{
	struct baseline *baseline = baseline_new();
	g_autoptr(Profile) interval = NULL;

	assert_null(advance(baseline, 1, 10, "/a!+4 5"));
	interval = advance(baseline, 1, 20, "/a!f+4 7");
	assert_int_equal(ticks_of(interval, "f"), 2);
	baseline_free(baseline);
}

static void counts_that_go_backwards_are_passed_over(void **state)
{
	struct baseline *baseline = baseline_new();
	g_autoptr(Profile) interval = NULL;

	assert_null(advance(baseline, 1, 10, "/a!f+4 5\n/a!g+8 5\n@idle 5"));
	/* One sample shrinks, one vanishes, the ledger shrinks, and a clear is caught up with. */
	assert_null(advance(baseline, 1, 20, "/a!f+4 4\n/a!g+8 9\n@idle 5"));
	assert_null(advance(baseline, 1, 30, "/a!g+8 20\n@idle 5"));
	assert_null(advance(baseline, 1, 40, "/a!g+8 30\n@idle 4"));
	assert_null(advance(baseline, 2, 50, "/a!g+8 40\n@idle 4"));
	interval = advance(baseline, 2, 60, "/a!g+8 41\n@idle 4");
	assert_int_equal(ticks_of(interval, "g"), 1);
	baseline_free(baseline);
}

static void the_window_holds_the_last_intervals(void **state)
{
	struct window window = { .length_ns = 20 };
	struct profile *idle = recording(21, 10, "@idle 1");
	g_autoptr(Profile) sum = NULL;

	profile_add_note(idle, NOTE_HINT, NULL, "The target hardly ran.");
	window_add(&window, recording(1, 10, "/a!f 100"));
	window_add(&window, recording(11, 10, "/a!f 5\n/a!g 2"));
	window_add(&window, idle);
	window_add(&window, recording(31, 5, "/a!f 1"));
	window_add(&window, recording(36, 0, "@idle 0"));
	assert_int_equal(window.intervals.length, 3);

	sum = window_profile(&window, NULL);
	assert_int_equal(ticks_of(sum, "f"), 6);
	assert_int_equal(profile_counter(sum, "taken"), 9);
	assert_int_equal(sum->start_ns, 11);
	assert_int_equal(sum->duration_ns, 25);
	assert_int_equal(sum->recordings, 1);
	assert_int_equal(sum->notes->len, 0);
	window_clear(&window);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_dumps_give_their_difference),
		cmocka_unit_test(code_that_gains_a_name_is_the_same_code),
		cmocka_unit_test(counts_that_go_backwards_are_passed_over),
		cmocka_unit_test(the_window_holds_the_last_intervals),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
