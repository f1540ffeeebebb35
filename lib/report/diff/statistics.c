// SPDX-License-Identifier: MIT
/*
 * Each side's mean gets an error bar, from Welch's t or from Poisson's distribution. The bars of
 * the two sides are then added in squares (Zou and Donner's MOVER, which for a ratio of even bars
 * is Fieller's interval), so the delta's interval leaves out 0 just when the ratio's leaves out 1.
 */
#include "diff/statistics.h"

#include <math.h>

#include <gsl/gsl_cdf.h>

/*
 * A few small counts often agree by chance, so their variance is taken to be at least Poisson's,
 * for one sample or more. That stops growing at this many: the timer spreads its ticks more evenly
 * than chance would, and a steady program really does vary less.
 */
#define FEW_SAMPLES 4
/* Of rounding to a whole unit. */
#define ROUNDING_VARIANCE (1.0 / 12)

struct bar {
	double mean;
	double down;
	double up;
};

static double square(double x)
{
	return x * x;
}

/* Welford's method, which keeps a small variance of large values. */
void series_add(struct series *series, double value)
{
	double distance = value - series->mean;

	series->count++;
	series->mean += distance / series->count;
	series->squares += distance * (value - series->mean);
}

double series_mean(const struct series *series, unsigned int runs)
{
	return series->mean * ((double)series->count / runs);
}

static double series_variance(const struct series *series, unsigned int runs)
{
	double of_zeros = square(series->mean) * series->count * (runs - series->count) / runs;

	return runs > 1 ? (series->squares + of_zeros) / (runs - 1) : 0;
}

void design_add_run(struct design *design, double step)
{
	design->runs++;
	design->step += (step - design->step) / design->runs;
}

enum evidence design_evidence(const struct design *designs)
{
	if (designs[BEFORE].runs > 1 || designs[AFTER].runs > 1)
		return EVIDENCE_RUNS;
	return designs[BEFORE].step > 0 && designs[AFTER].step > 0 ? EVIDENCE_SAMPLING :
								     EVIDENCE_NONE;
}

/* Byar's form of the limits of a Poisson count, @z standard deviations out. */
static double poisson_limit(double count, double z)
{
	if (count <= 0)
		return 0;
	return count * pow(fmax(1 - 1 / (9 * count) + z / (3 * sqrt(count)), 0), 3);
}

static void bars_from_sampling(struct bar bars[NR_SIDES], const struct design *designs, double risk)
{
	double z = gsl_cdf_ugaussian_Qinv(risk / 2);

	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		double step = designs[side].step, count = fabs(bars[side].mean) / step;

		bars[side].down = step * (count - poisson_limit(count, -z));
		bars[side].up = step * (poisson_limit(count + 1, z) - count);
	}
}

static double least_variance(double mean, double step)
{
	return step > 0 ? step * fmin(fmax(mean, step), FEW_SAMPLES * step) : ROUNDING_VARIANCE;
}

static void bars_from_runs(struct bar bars[NR_SIDES], const struct series series[NR_SIDES],
			   const struct design *designs, double risk)
{
	enum side few = designs[BEFORE].runs < designs[AFTER].runs ? BEFORE : AFTER;
	enum side many = few == BEFORE ? AFTER : BEFORE;
	double mean = (fabs(bars[BEFORE].mean) + fabs(bars[AFTER].mean)) / 2;
	double variances[NR_SIDES], freedom, t;

	for (enum side side = BEFORE; side < NR_SIDES; side++)
		variances[side] = fmax(series_variance(&series[side], designs[side].runs),
				       least_variance(mean, designs[side].step));
	/*
	 * Welch's test is too bold when the side with fewer runs happens to look steady, so that
	 * side varies at least as the other would at its rate. A single run has only this to go by.
	 */
	if (designs[few].runs < designs[many].runs)
		variances[few] = fmax(
			variances[few],
			variances[many] + mean * fmax(designs[few].step - designs[many].step, 0));
	for (enum side side = BEFORE; side < NR_SIDES; side++)
		variances[side] /= designs[side].runs;

	freedom = designs[many].runs - 1;
	if (designs[few].runs > 1)
		freedom = square(variances[few] + variances[many]) /
			  (square(variances[few]) / (designs[few].runs - 1) +
			   square(variances[many]) / freedom);
	t = gsl_cdf_tdist_Qinv(risk / 2, freedom);
	for (enum side side = BEFORE; side < NR_SIDES; side++)
		bars[side].down = bars[side].up = t * sqrt(variances[side]);
}

/* The r at which top - r * bottom equals hypot(top->down, r * bottom->up), or else 0. */
static double least_ratio(const struct bar *top, const struct bar *bottom)
{
	double a = square(bottom->mean) - square(bottom->up);
	double b = top->mean * bottom->mean;
	double c = square(top->mean) - square(top->down);

	return c > 0 ? c / (b + sqrt(fmax(square(b) - a * c, 0))) : 0;
}

struct change change_estimate(const struct series series[NR_SIDES], const struct design *designs,
			      double risk)
{
	struct bar bars[NR_SIDES], *before = &bars[BEFORE], *after = &bars[AFTER];
	struct change change = { .delta = { NAN, NAN, NAN }, .ratio = { NAN, NAN, NAN } };
	enum evidence evidence = design_evidence(designs);
	bool has_ratio;

	for (enum side side = BEFORE; side < NR_SIDES; side++)
		change.means[side] = bars[side].mean = series_mean(&series[side],
								   designs[side].runs);
	has_ratio = before->mean >= 0 && after->mean >= 0;
	change.delta.value = after->mean - before->mean;
	if (has_ratio)
		change.ratio.value = after->mean / before->mean;
	if (evidence == EVIDENCE_NONE)
		return change;

	if (evidence == EVIDENCE_SAMPLING)
		bars_from_sampling(bars, designs, risk);
	else
		bars_from_runs(bars, series, designs, risk);
	change.delta.low = change.delta.value - hypot(after->down, before->up);
	change.delta.high = change.delta.value + hypot(after->up, before->down);
	if (has_ratio) {
		change.ratio.low = least_ratio(after, before);
		change.ratio.high = 1 / least_ratio(before, after);
	}
	if (change.delta.low > 0)
		change.verdict = VERDICT_MORE;
	else if (change.delta.high < 0)
		change.verdict = VERDICT_LESS;
	return change;
}

static double cost_size(const struct cost *cost)
{
	return fabs(cost->series[BEFORE].mean) * cost->series[BEFORE].count +
	       fabs(cost->series[AFTER].mean) * cost->series[AFTER].count;
}

/*
 * Bonferroni's correction, weighted: half of the risk is dealt out evenly and half by size, so that
 * thousands of cold functions do not hide a change in a hot one. That is fair, as the size on both
 * sides together says nothing of which side is greater.
 */
void costs_estimate(struct cost *const *costs, size_t count, const struct design *designs,
		    double risk)
{
	double all = 0;

	for (size_t i = 0; i < count; i++)
		all += cost_size(costs[i]);
	for (size_t i = 0; i < count; i++) {
		double share = 1 / (double)count + (all > 0 ? cost_size(costs[i]) / all : 0);

		costs[i]->change = change_estimate(costs[i]->series, designs, risk * share / 2);
	}
}
