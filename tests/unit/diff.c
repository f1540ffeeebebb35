// SPDX-License-Identifier: MIT
/* Whole diffs of simulated runs, with a seed: false alarms, power, and values that are exact. */
#include "diff/diff.h"

#include <math.h>

#include <gsl/gsl_randist.h>

#include "lib/unit.h"

#define FUNCTIONS 16
#define MODULES 3
#define TRIALS 200
#define RUNS 5
#define RUN_NS 5e9
#define PERIOD 1000000
#define NOISE 0.02

struct outcomes {
	unsigned int any_verdict;
	unsigned int total_slower;
	unsigned int gate_failed;
};

static const struct stack *stack_in(struct profile *profile, unsigned int function)
{
	static const char *const paths[MODULES] = { "/bin/app", "/lib/libc.so.6", "/lib/libz.so" };
	struct mapping like = { .kind = MAPPING_FILE, .path = paths[function % MODULES] };
	char name[] = { (char)('a' + function), '\0' };
	struct line line = { profile_function(profile, &(struct function){ .name = name }), "", 0 };
	struct location *location = profile_named_location(profile, profile_mapping(profile, &like),
							   LOCATION_BUCKET, function, &line, 1);

	return profile_stack(profile, &location, 1, STACK_NONE);
}

/* The timer counts a run's time to the tick, and chance deals the ticks out to its functions. */
static struct profile *sampled_run(double ns, uint64_t period, const gsl_rng *random)
{
	struct profile *profile = profile_new_ticks(PROFILE_EVENT_CPU_TIME, period);
	unsigned int ticks[FUNCTIONS];
	double shares[FUNCTIONS];

	for (unsigned int i = 0; i < FUNCTIONS; i++)
		shares[i] = pow(i + 1, -3) * (1 + gsl_ran_gaussian(random, NOISE));
	ns *= 1 + gsl_ran_gaussian(random, NOISE);
	gsl_ran_multinomial(random, FUNCTIONS, lround(ns / (double)period), shares, ticks);
	for (unsigned int i = 0; i < FUNCTIONS; i++) {
		if (ticks[i])
			profile_add_ticks(profile, stack_in(profile, i), NULL, ticks[i]);
	}
	return profile;
}

static bool any_verdict(const GPtrArray *rows)
{
	for (unsigned int i = 0; i < rows->len; i++) {
		if (((struct diff_row *)rows->pdata[i])->cost.change.verdict !=
		    VERDICT_INCONCLUSIVE)
			return true;
	}
	return false;
}

static struct outcomes simulate(double growth, uint64_t period_after, double fail_over)
{
	const struct diff_options options = { .gated = true, .fail_over = fail_over };
	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
	struct outcomes outcomes = {};

	gsl_rng_set(random, 1);
	for (unsigned int trial = 0; trial < TRIALS; trial++) {
		g_autoptr(Diff) diff = diff_new(&options);
		enum verdict total;

		for (unsigned int run = 0; run < RUNS; run++) {
			assert_true(diff_add_run(diff, BEFORE, "",
						 sampled_run(RUN_NS, PERIOD, random), NULL));
			assert_true(diff_add_run(
				diff, AFTER, "",
				sampled_run(RUN_NS * (1 + growth), period_after, random), NULL));
		}
		assert_true(diff_judge(diff, NULL));
		total = diff->total.cost.change.verdict;
		outcomes.any_verdict += total != VERDICT_INCONCLUSIVE ||
					any_verdict(diff->module_rows) ||
					any_verdict(diff->function_rows);
		outcomes.total_slower += total == VERDICT_MORE;
		outcomes.gate_failed += diff->gate_failure.what != NULL;
	}
	gsl_rng_free(random);
	print_message("# of %d diffs: %u with a verdict, %u slower in total, %u over %g%%\n",
		      TRIALS, outcomes.any_verdict, outcomes.total_slower, outcomes.gate_failed,
		      fail_over);
	return outcomes;
}

static void equal_work_rarely_raises_an_alarm(void **state)
{
	struct outcomes outcomes = simulate(0, PERIOD, 0);

	assert_in_range(outcomes.any_verdict, 0, TRIALS * 0.05);
	assert_in_range(outcomes.gate_failed, 0, outcomes.total_slower);
}

static void nor_does_a_tenth_of_the_rate(void **state)
{
	assert_in_range(simulate(0, 10UL * PERIOD, 0).any_verdict, 0, TRIALS * 0.05);
}

static void a_slowdown_of_a_tenth_is_found(void **state)
{
	struct outcomes outcomes = simulate(0.1, PERIOD, 5);

	assert_in_range(outcomes.total_slower, TRIALS * 0.9, TRIALS);
	assert_in_range(outcomes.gate_failed, TRIALS * 0.9, TRIALS);
}

static struct profile *exact_run(const char *kind, int64_t bytes)
{
	static const struct value_type types[] = { { "wall", "nanoseconds" },
						   { "space", "bytes" } };
	struct profile *profile = profile_new(kind, types, G_N_ELEMENTS(types));

	profile_add(profile, stack_in(profile, 0), NULL, (int64_t[]){ 1000, bytes });
	return profile;
}

static struct diff *exact_diff(const char *value, unsigned int runs, GError **error)
{
	struct diff *diff =
		diff_new(&(struct diff_options){ .report.value = value, .gated = true });

	for (unsigned int run = 0; run < runs; run++) {
		assert_true(diff_add_run(diff, BEFORE, "", exact_run("events", 1L << 40), NULL));
		assert_true(
			diff_add_run(diff, AFTER, "", exact_run("events", (1L << 40) + 64), NULL));
	}
	diff_judge(diff, error);
	return diff;
}

static void exact_values_go_by_their_runs_alone(void **state)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Diff) space = exact_diff("space", 3, NULL);
	g_autoptr(Diff) wall = exact_diff(NULL, 3, NULL);
	g_autoptr(Diff) single = exact_diff("space", 1, &error);

	assert_float_equal(space->total.cost.change.delta.low, 64, 2);
	assert_non_null(space->gate_failure.what);
	assert_null(wall->gate_failure.what);
	assert_int_equal(single->total.cost.change.verdict, VERDICT_INCONCLUSIVE);
	assert_error_contains(&error, "does not tell how much space varies");
}

static void other_kinds_are_refused(void **state)
{
	g_autoptr(Diff) diff = diff_new(&(struct diff_options){});
	g_autoptr(GError) error = NULL;

	assert_true(diff_add_run(diff, BEFORE, "old", exact_run("events", 1), NULL));
	assert_false(diff_add_run(diff, AFTER, "new",
				  profile_new_ticks(PROFILE_EVENT_CPU_TIME, PERIOD), &error));
	assert_error_contains(&error, "cannot compare old and new: they are of different kinds");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_work_rarely_raises_an_alarm),
		cmocka_unit_test(nor_does_a_tenth_of_the_rate),
		cmocka_unit_test(a_slowdown_of_a_tenth_is_found),
		cmocka_unit_test(exact_values_go_by_their_runs_alone),
		cmocka_unit_test(other_kinds_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
