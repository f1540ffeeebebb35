/* SPDX-License-Identifier: MIT */
/*
 * Runs before and after a change, compared by their absolute costs.
 *
 *	diff_new(), diff_add_file() or diff_add_run() for each run, diff_judge(), diff_write()
 *
 * Which code is which is known only once all runs have been seen. So each is gone over twice: as it
 * is added, for its names, and in diff_judge(), for its costs. A file is not kept in between, which
 * makes memory follow the number of distinct rows.
 *
 * All intervals of a diff hold together with 95% confidence, so equal work gets a verdict other
 * than "inconclusive", in any row at all, in at most one diff of twenty.
 */
#ifndef DIFF_DIFF_H
#define DIFF_DIFF_H

#include "data/regroup.h"
#include "diff/statistics.h"
#include "views/selection.h"

/* On each side. */
#define DIFF_MAX_RUNS 1000

struct diff_options {
	struct report_options report;
	bool inclusive; /* a row has the cost of what it calls, too */
	bool ratio; /* people see ratios rather than deltas */
	bool timers; /* they are compared in place of the samples */
	enum regrouping rows; /* in place of functions */
	bool gated;
	double fail_over; /* percent */
	bool gates_races;
};

/* A code module in all runs, whatever its path and build. */
struct diff_module {
	const char *name;
	const struct mapping *mappings[NR_SIDES]; /* the first on that side, or NULL */
	bool several_builds;
	bool names_differ; /* it has better names in some runs than in others */
	bool stripped; /* in some run */
	struct diff_row *row;
};

struct diff_row {
	struct cost cost;
	const struct diff_module *module; /* NULL for the total */
	const char *function; /* NULL for the total and for a module */
	const char *file; /* only where it tells two functions apart, or else NULL */
	bool listed; /* passes the filters */
	/* No name says what it is on the other side, so it has costs but no change. */
	bool unmatched;
	bool seen[NR_SIDES]; /* in a profile, if only as a caller */

	/* While one run is added up. */
	double sum;
	const struct sample *last;
};

enum figure {
	FIGURE_WALL,
	FIGURE_CPU,
	FIGURE_MEMORY,
	NR_FIGURES,
};

/* What the kernel has counted for each run as a whole, whatever the filters. */
struct diff_figure {
	const char *name;
	const char *title;
	enum column_type type;
	unsigned int nr_runs; /* that have it */
	struct diff_row row;
};

/* "The total" is at least so many percent "slower", with 95% confidence. */
struct gate_failure {
	const char *what; /* NULL if the gate has not failed */
	const char *more;
	double least_growth;
};

struct diff_run {
	enum side side;
	const char *name;
	const char *command;
	uint32_t recordings;
	int64_t total;
	struct profile *profile; /* NULL if it is read again from the file @name */
};

struct diff {
	struct diff_options options;
	GPtrArray *runs;
	/* The facts, notes and ledgers of each side's runs, merged. They have no samples. */
	struct profile *summaries[NR_SIDES];
	struct design design[NR_SIDES];
	/* Sentences on the filters that match nothing in any run of a side. */
	GPtrArray *unmatched_filters[NR_SIDES];
	struct module_matcher *module_matcher;
	struct function_matcher *function_matcher;
	struct race_diff *races;

	/* What is compared, from the first run on. */
	struct value_type value;
	enum column_type type;
	const char *cost_name; /* "cpu-time", "microseconds of delay" */
	bool sampled;

	struct diff_figure figures[NR_FIGURES];
	const struct diff_figure *chosen_figure; /* by --value, or NULL */
	bool are_whole_runs;

	/* From diff_judge(). */
	GPtrArray *modules; /* struct diff_module */
	struct diff_row total;
	GPtrArray *module_rows;
	GPtrArray *function_rows;
	GPtrArray *guarded; /* what the gate has judged, in words */
	struct gate_failure gate_failure;
	unsigned int new_races;
	struct flame *flame; /* NULL unless the format draws one */

	GStringChunk *strings;
};

/* The strings of @options must outlive the result. */
struct diff *diff_new(const struct diff_options *options);
void diff_free(struct diff *diff);

typedef struct diff Diff;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

/*
 * Takes over @profile, even if it is refused for measuring something else than the others. If it is
 * NULL, the file @name is read whenever it is needed.
 */
bool diff_add_run(struct diff *diff, enum side side, const char *name, struct profile *profile,
		  GError **error);

/* The same for a saved profile. The file must stay as it is until diff_judge() has returned. */
bool diff_add_file(struct diff *diff, enum side side, const char *path, GError **error);

/* Call it once, with a run or more on each side. A gate that could never fail is an error. */
bool diff_judge(struct diff *diff, GError **error);

/* Finds a format or a column that a diff lacks, as a usage error, before any work is done. */
bool diff_check_options(const struct diff_options *options, GError **error);

/* To the path and in the format of the options. */
bool diff_write(const struct diff *diff, GError **error);

/* "failed: the total is slower by at least ...". The caller frees it. */
char *diff_describe_gate(const struct diff *diff);

const char *diff_side_name(enum side side);

static inline struct diff_run *diff_run(const struct diff *diff, unsigned int index)
{
	return g_ptr_array_index(diff->runs, index);
}

#endif
