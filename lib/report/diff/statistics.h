/* SPDX-License-Identifier: MIT */
/* Whether a cost has changed between two sets of runs, and by how much. */
#ifndef DIFF_STATISTICS_H
#define DIFF_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

enum side {
	BEFORE,
	AFTER,
	NR_SIDES,
};

/* How one side was measured. The calls below take one for each side as @designs. */
struct design {
	unsigned int runs;
	/* What one sample stands for, in the unit of the costs; 0 if they were counted exactly. */
	double step;
};

/* Where intervals come from. */
enum evidence {
	EVIDENCE_NONE, /* one run a side, not sampled */
	EVIDENCE_SAMPLING, /* one run a side */
	EVIDENCE_RUNS, /* their variance, which includes the sampling error */
};

/* One cost in the runs of one side. In runs that were not added, it is 0. */
struct series {
	unsigned int count;
	double mean;
	double squares; /* of the distances from @mean, summed */
};

enum verdict {
	VERDICT_INCONCLUSIVE,
	VERDICT_MORE,
	VERDICT_LESS,
};

/* What is not known is NAN, and a ratio without a bound is INFINITY. */
struct interval {
	double value;
	double low;
	double high;
};

struct change {
	double means[NR_SIDES];
	struct interval delta; /* after less before */
	struct interval ratio; /* after over before */
	enum verdict verdict;
};

struct cost {
	struct series series[NR_SIDES];
	struct change change;
};

void series_add(struct series *series, double value);
double series_mean(const struct series *series, unsigned int runs);

void design_add_run(struct design *design, double step);
enum evidence design_evidence(const struct design *designs);

/* @risk is the chance that an interval misses the truth, and so that of a false verdict. */
struct change change_estimate(const struct series series[NR_SIDES], const struct design *designs,
			      double risk);

/* Sets the @change of each, so that @risk is the chance that any interval among them misses. */
void costs_estimate(struct cost *const *costs, size_t count, const struct design *designs,
		    double risk);

#endif
