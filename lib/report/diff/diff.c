// SPDX-License-Identifier: MIT
/* Taking runs in, adding up their costs and judging them. */
#include "diff/diff.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "diff/parts.h"
#include "profile/merge.h"
#include "timers/samples.h"

/* The chances of a false verdict, which add up to 5%. */
#define TOTAL_RISK 0.025
#define MODULES_RISK 0.005
#define FUNCTIONS_RISK 0.02
/* The gate asks about one end of the interval only, which misses half as often. */
#define GATE_RISK 0.1

static void run_free(void *data)
{
	struct diff_run *run = data;

	selection_free(run->selection);
	profile_free(run->profile);
	g_free(run->name);
	g_free((void *)run->module_of);
	g_free((void *)run->row_of);
	g_free(run);
}

struct diff *diff_new(const struct diff_options *options)
{
	struct diff *diff = g_new0(struct diff, 1);

	diff->options = *options;
	/* Or a run in which "add" had no tick would offer "address_lookup" in its place. */
	diff->options.report.whole_names = true;
	diff->runs = g_ptr_array_new_with_free_func(run_free);
	diff->modules = g_ptr_array_new_with_free_func(g_free);
	diff->module_rows = g_ptr_array_new_with_free_func(g_free);
	diff->function_rows = g_ptr_array_new_with_free_func(g_free);
	diff->strings = g_string_chunk_new(4096);
	return diff;
}

void diff_free(struct diff *diff)
{
	if (!diff)
		return;
	g_ptr_array_unref(diff->runs);
	g_ptr_array_unref(diff->modules);
	g_ptr_array_unref(diff->module_rows);
	g_ptr_array_unref(diff->function_rows);
	g_string_chunk_free(diff->strings);
	profile_free(diff->summaries[BEFORE]);
	profile_free(diff->summaries[AFTER]);
	g_free(diff);
}

/* Of ticks, that is their nanoseconds or events, so that rates may differ. */
static const struct value_type *compared_value(const struct selection *selection)
{
	return &selection->profile->value_types[selection->measure.weight_index];
}

static bool select_run(struct diff *diff, struct diff_run *run, GError **error)
{
	struct report_options *options = &diff->options.report;
	const struct profile *profile = run->profile;

	/* By their other name, ticks would pass for exact. */
	if (options->value && !strcmp(profile->kind, PROFILE_KIND_TICKS) &&
	    !g_ascii_strcasecmp(options->value, profile->value_types[1].name))
		options->value = g_string_chunk_insert(diff->strings, profile->value_types[0].name);
	run->selection = selection_new(profile, options, error);
	if (!run->selection)
		g_prefix_error(error, "%s: ", run->name);
	return run->selection;
}

static bool check_same_value(const struct diff *diff, const struct diff_run *run, GError **error)
{
	const struct value_type *value = compared_value(run->selection);

	if (!strcmp(value->name, diff->value->name) && !strcmp(value->unit, diff->value->unit))
		return true;
	return error_fail(error,
			  "they are of different kinds: one is about %s in %s, the other about %s "
			  "in %s; if they share a value, name it with --value",
			  diff->value->name, diff->value->unit, value->name, value->unit);
}

static bool summarize(struct diff *diff, const struct diff_run *run, GError **error)
{
	g_autoptr(GPtrArray) no_samples = g_ptr_array_new();
	g_autoptr(Profile) summary = profile_extract(run->profile, no_samples);
	const GArray *ledger = run->profile->ledger;

	for (unsigned int i = 0; i < ledger->len; i++) {
		const struct counter *counter = &g_array_index(ledger, struct counter, i);

		profile_add_counter(summary, counter->name, counter->value);
	}
	if (diff->summaries[run->side])
		return profile_merge(diff->summaries[run->side], summary, error);
	diff->summaries[run->side] = g_steal_pointer(&summary);
	return true;
}

static bool refuse_run(const struct diff *diff, const struct diff_run *run, GError **error)
{
	g_prefix_error(error, "cannot compare %s and %s: ", diff_run(diff, 0)->name, run->name);
	return false;
}

static bool take_timers(const struct diff *diff, struct diff_run *run, GError **error)
{
	g_autoptr(Profile) whole = run->profile;

	run->profile = timers_as_samples(whole, diff->options.report.value, error);
	if (!run->profile)
		g_prefix_error(error, "%s: ", run->name);
	return run->profile;
}

static bool accept_run(struct diff *diff, struct diff_run *run, GError **error)
{
	if (diff->design[run->side].runs == DIFF_MAX_RUNS)
		return error_usage(error, "a side can have at most %d runs", DIFF_MAX_RUNS);
	if ((diff->options.timers || timers_are_all_it_has(run->profile)) &&
	    !take_timers(diff, run, error))
		return false;
	if (!run->profile->samples->len && profile_counter(run->profile, "user") > 0)
		return error_fail(error, "%s has ticks but no tables; record without --no-tables",
				  run->name);
	if (diff->runs->len &&
	    !profile_check_alike(diff_run(diff, 0)->profile, run->profile, error))
		return refuse_run(diff, run, error);
	if (!select_run(diff, run, error))
		return false;
	if (!diff->runs->len) {
		const struct measure *measure = &run->selection->measure;

		diff->value = compared_value(run->selection);
		diff->sampled = measure->ticks;
		diff->type = measure->ticks && profile_measures_time(run->profile) ?
				     COLUMN_NANOSECONDS :
				     measure->type;
	}
	return (check_same_value(diff, run, error) && summarize(diff, run, error)) ||
	       refuse_run(diff, run, error);
}

bool diff_add_run(struct diff *diff, enum side side, const char *name, struct profile *profile,
		  GError **error)
{
	struct diff_run *run = g_new0(struct diff_run, 1);

	*run = (struct diff_run){ .side = side, .name = g_strdup(name), .profile = profile };
	if (!accept_run(diff, run, error)) {
		run_free(run);
		return false;
	}
	g_ptr_array_add(diff->runs, run);
	design_add_run(&diff->design[side], selection_step(run->selection));
	return true;
}

/* A row counts once for a sample, however often it recurs in the stack. */
static void charge(struct diff_row *row, const struct sample *sample, double cost,
		   GPtrArray *charged)
{
	if (row->last == sample)
		return;
	if (!row->last)
		g_ptr_array_add(charged, row);
	row->last = sample;
	row->sum += cost;
}

static void add_costs(struct diff *diff, const struct diff_run *run)
{
	g_autoptr(GPtrArray) charged = g_ptr_array_new();
	struct selection *selection = run->selection;

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		double cost = (double)selection_amount(selection, sample).weight;
		struct frames stack = selection_stack(selection, sample);
		unsigned int depth = diff->options.inclusive ? stack.depth : 1;

		charge(&diff->total, sample, cost, charged);
		for (unsigned int level = 0; level < depth; level++) {
			struct diff_row *row = run->row_of[stack.frames[level]->index];

			if (!row)
				continue;
			charge(row, sample, cost, charged);
			charge(row->module->row, sample, cost, charged);
		}
	}
	for (unsigned int i = 0; i < charged->len; i++) {
		struct diff_row *row = charged->pdata[i];

		series_add(&row->cost.series[run->side], row->sum);
		row->sum = 0;
		row->last = NULL;
	}
}

static struct change no_change(const struct diff *diff, const struct diff_row *row)
{
	struct change change = { .delta = { NAN, NAN, NAN }, .ratio = { NAN, NAN, NAN } };

	for (enum side side = BEFORE; side < NR_SIDES; side++)
		change.means[side] = row->seen[side] ? series_mean(&row->cost.series[side],
								   diff->design[side].runs) :
						       NAN;
	return change;
}

static void judge_rows(const struct diff *diff, const GPtrArray *rows, double risk)
{
	g_autoptr(GPtrArray) costs = g_ptr_array_new();

	for (unsigned int i = 0; i < rows->len; i++) {
		struct diff_row *row = rows->pdata[i];

		row->listed &= row->cost.series[BEFORE].mean != 0 ||
			       row->cost.series[AFTER].mean != 0;
		if (row->unmatched)
			row->cost.change = no_change(diff, row);
		else if (row->listed)
			g_ptr_array_add(costs, &row->cost);
	}
	costs_estimate((struct cost **)costs->pdata, costs->len, diff->design, risk);
}

/* A function may really be gone from one side. A program has more likely changed its name. */
static bool check_gate_filters(const struct diff *diff, enum side side, GError **error)
{
	g_autoptr(GPtrArray) filters = diff_unmatched_filters(diff, side);
	const struct report_options *options = &diff->options.report;
	const struct series *series = diff->total.cost.series;

	if (!filters->len || series[side].count)
		return true;
	if (!series[BEFORE].count && !series[AFTER].count)
		return error_fail(error, "--fail-over: there is nothing to judge, as %s",
				  (const char *)filters->pdata[0]);
	if (options->modules || options->processes || options->threads)
		return error_fail(error,
				  "--fail-over: %s, %s; if it has another name there, repeat the "
				  "filter with that name",
				  diff_side_name(side), (const char *)filters->pdata[0]);
	return true;
}

static bool judge_gate(struct diff *diff, GError **error)
{
	const struct cost *total = &diff->total.cost;
	struct change change = change_estimate(total->series, diff->design, GATE_RISK);

	if (design_evidence(diff->design) == EVIDENCE_NONE)
		return error_fail(error,
				  "--fail-over: one run a side does not tell how much %s varies; "
				  "give several",
				  diff->value->name);
	if (!check_gate_filters(diff, BEFORE, error) || !check_gate_filters(diff, AFTER, error))
		return false;
	diff->least_growth = 100 * (change.ratio.low - 1);
	diff->gate_failed = total->change.verdict == VERDICT_MORE &&
			    diff->least_growth > diff->options.fail_over;
	return true;
}

bool diff_judge(struct diff *diff, GError **error)
{
	diff_match_modules(diff);
	diff_match_functions(diff);
	for (unsigned int i = 0; i < diff->runs->len; i++) {
		progress_update("Adding up run %u of %u", i + 1, diff->runs->len);
		add_costs(diff, diff_run(diff, i));
	}
	progress_clear();

	diff->total.cost.change = change_estimate(diff->total.cost.series, diff->design,
						  TOTAL_RISK);
	judge_rows(diff, diff->module_rows, MODULES_RISK);
	judge_rows(diff, diff->function_rows, FUNCTIONS_RISK);
	return !diff->options.gated || judge_gate(diff, error);
}
