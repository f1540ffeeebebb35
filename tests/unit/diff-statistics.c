// SPDX-License-Identifier: MIT
/* The intervals against known values, and against what they promise in seeded simulations. */
#include <math.h>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#include "diff/statistics.h"
#include "lib/unit.h"

#define RISK 0.05
#define ROWS 40
#define TRIALS 1000

static struct change estimate(const double *before, const double *after, unsigned int runs,
			      double step)
{
	const struct design design[] = { { runs, step }, { runs, step } };
	struct series series[NR_SIDES] = {};

	for (unsigned int run = 0; run < runs; run++) {
		if (before[run] != 0)
			series_add(&series[BEFORE], before[run]);
		if (after[run] != 0)
			series_add(&series[AFTER], after[run]);
	}
	return change_estimate(series, design, RISK);
}

/* Student's data on sleep, in thousandths, for which Welch's interval is -0.2055 to 3.3655. */
static void welch_gives_the_textbook_interval(void **state)
{
	const double before[] = { 700, -1600, -200, -1200, -100, 3400, 3700, 800, 0, 2000 };
	const double after[] = { 1900, 800, 1100, 100, -100, 4400, 5500, 1600, 4600, 3400 };
	struct change change = estimate(before, after, 10, 0);

	assert_float_equal(change.delta.value, 1580, 0.01);
	assert_float_equal(change.delta.low, -205.5, 0.1);
	assert_float_equal(change.delta.high, 3365.5, 0.1);
	assert_int_equal(change.verdict, VERDICT_INCONCLUSIVE);
}

static void one_run_has_the_limits_of_poisson(void **state)
{
	for (unsigned int count = 5; count < 100000; count *= 3) {
		struct change change = estimate(&(double){ 0 }, &(double){ count }, 1, 1);

		assert_float_equal(gsl_cdf_poisson_P(count, change.delta.high), RISK / 2, 0.001);
	}
}

static void steady_runs_do_not_make_a_few_ticks_certain(void **state)
{
	const double none[5] = {}, one[] = { 1e6, 1e6, 1e6, 1e6, 1e6 };

	assert_int_equal(estimate(none, one, 3, 1e6).verdict, VERDICT_INCONCLUSIVE);
	assert_int_equal(estimate(none, one, 3, 0).verdict, VERDICT_MORE);
	assert_int_equal(estimate(one, one, 5, 0).verdict, VERDICT_INCONCLUSIVE);
}

static void one_exact_run_has_no_interval(void **state)
{
	struct change change = estimate(&(double){ 100 }, &(double){ 900 }, 1, 0);

	assert_float_equal(change.ratio.value, 9, 1e-6);
	assert_true(isnan(change.delta.low) && isnan(change.ratio.high));
	assert_int_equal(change.verdict, VERDICT_INCONCLUSIVE);
}

struct scenario {
	const char *name;
	struct design design[NR_SIDES];
	double noise; /* between runs, of each row */
	double growth; /* of every row */
};

/* The rows fall from 1,000 to a fraction of a sample, as a program's functions do. */
static double true_cost(unsigned int row, enum side side, const struct scenario *scenario)
{
	return 1e9 / pow(row + 1, 2.2) * (side == AFTER ? 1 + scenario->growth : 1);
}

static void simulate(struct cost *costs, const struct scenario *scenario, const gsl_rng *random)
{
	for (unsigned int row = 0; row < ROWS; row++) {
		for (enum side side = BEFORE; side < NR_SIDES; side++) {
			const struct design *design = &scenario->design[side];

			for (unsigned int run = 0; run < design->runs; run++) {
				double cost = true_cost(row, side, scenario) *
					      (1 + gsl_ran_gaussian(random, scenario->noise));

				if (design->step > 0)
					cost = design->step *
					       gsl_ran_poisson(random, cost / design->step);
				series_add(&costs[row].series[side], cost);
			}
		}
	}
}

static bool misses_the_truth(const struct change *change, unsigned int row,
			     const struct scenario *scenario)
{
	double delta = true_cost(row, AFTER, scenario) - true_cost(row, BEFORE, scenario);

	assert_int_equal(change->verdict == VERDICT_MORE, change->ratio.low > 1);
	assert_int_equal(change->verdict == VERDICT_LESS, change->ratio.high < 1);
	return delta < change->delta.low || delta > change->delta.high ||
	       1 + scenario->growth < change->ratio.low ||
	       1 + scenario->growth > change->ratio.high;
}

static unsigned int count_misses(const struct scenario *scenario, const gsl_rng *random)
{
	unsigned int misses = 0;

	for (unsigned int trial = 0; trial < TRIALS; trial++) {
		struct cost costs[ROWS] = {}, *all[ROWS];
		bool missed = false;

		simulate(costs, scenario, random);
		for (unsigned int row = 0; row < ROWS; row++)
			all[row] = &costs[row];
		costs_estimate(all, ROWS, scenario->design, RISK);
		for (unsigned int row = 0; row < ROWS; row++)
			missed |= misses_the_truth(&costs[row].change, row, scenario);
		misses += missed;
	}
	return misses;
}

static void all_intervals_hold_together(void **state)
{
	static const struct scenario scenarios[] = {
		{ "one run a side", { { 1, 1e6 }, { 1, 1e6 } }, 0, 0 },
		{ "one run a side, rates 100 to 1", { { 1, 1e5 }, { 1, 1e7 } }, 0, 0 },
		{ "one run a side, twice the work", { { 1, 1e6 }, { 1, 1e6 } }, 0, 1 },
		{ "two runs a side", { { 2, 1e6 }, { 2, 1e6 } }, 0.02, 0 },
		{ "five runs a side", { { 5, 1e6 }, { 5, 1e6 } }, 0.02, 0 },
		{ "five runs a side, 10% more work", { { 5, 1e6 }, { 5, 1e6 } }, 0.02, 0.1 },
		{ "three runs a side, rates 10 to 1", { { 3, 1e6 }, { 3, 1e7 } }, 0.02, 0 },
		{ "ten runs and two", { { 10, 1e6 }, { 2, 1e6 } }, 0.1, 0 },
		{ "one run at a lower rate and five", { { 1, 1e7 }, { 5, 1e6 } }, 0.02, 0 },
		{ "five exact runs a side", { { 5, 0 }, { 5, 0 } }, 0.02, 0 },
	};
	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);

	for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
		unsigned int misses;

		gsl_rng_set(random, i + 1);
		misses = count_misses(&scenarios[i], random);
		print_message("# %s: some interval missed in %u of %d\n", scenarios[i].name, misses,
			      TRIALS);
		assert_in_range(misses, 0, RISK * TRIALS);
	}
	gsl_rng_free(random);
}

/* GSL aborts where it cannot invert a distribution. */
static void the_least_risk_has_an_interval(void **state)
{
	for (unsigned int runs = 2; runs <= 1000; runs += runs / 2) {
		const struct design design[] = { { runs, 0 }, { runs, 0 } };

		for (int skew = 0; skew < 12; skew++) {
			const struct series series[] = { { runs, 1e6, 1e6 },
							 { runs, 1e6, ldexp(1e6, skew) } };

			assert_true(isfinite(change_estimate(series, design, 1e-10).delta.high));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(welch_gives_the_textbook_interval),
		cmocka_unit_test(one_run_has_the_limits_of_poisson),
		cmocka_unit_test(steady_runs_do_not_make_a_few_ticks_certain),
		cmocka_unit_test(one_exact_run_has_no_interval),
		cmocka_unit_test(all_intervals_hold_together),
		cmocka_unit_test(the_least_risk_has_an_interval),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
