// SPDX-License-Identifier: MIT
/* Taking runs in, adding up their costs and judging them. */
#include "diff/diff.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "diff/parts.h"
#include "diff/races.h"
#include "input/input.h"
#include "pictures/flame.h"
#include "profile/merge.h"
#include "timers/samples.h"
#include "views/wait_groups.h"

/* The chances of a false verdict, which add up to 5%. */
#define TOTAL_RISK 0.025
#define MODULES_RISK 0.005
#define FUNCTIONS_RISK 0.02
/* For each figure that there is, out of the functions'. */
#define FIGURE_RISK 0.003

static void run_free(void *data)
{
	struct diff_run *run = data;

	profile_free(run->profile);
	g_free(run);
}

static void close_run(struct open_run *run)
{
	selection_free(run->selection);
	profile_free(run->regrouped);
	profile_free(run->timers);
	profile_free(run->from_file);
	g_free((void *)run->module_of);
	g_free((void *)run->row_of);
}

typedef struct open_run OpenRun;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OpenRun, close_run)

struct diff *diff_new(const struct diff_options *options)
{
	struct diff *diff = g_new0(struct diff, 1);

	diff->options = *options;
	/*
	 * Patterns match only whole names. Otherwise, in a run where "add" has no tick, that
	 * pattern would pick "address_lookup".
	 */
	diff->options.report.whole_names = true;
	diff->runs = g_ptr_array_new_with_free_func(run_free);
	diff->modules = g_ptr_array_new_with_free_func(g_free);
	diff->module_rows = g_ptr_array_new_with_free_func(g_free);
	diff->function_rows = g_ptr_array_new_with_free_func(g_free);
	diff->guarded = g_ptr_array_new();
	diff->strings = g_string_chunk_new(4096);
	diff_init_figures(diff);
	diff->unmatched_filters[BEFORE] = g_ptr_array_new();
	diff->unmatched_filters[AFTER] = g_ptr_array_new();
	diff->module_matcher = module_matcher_new(diff);
	diff->function_matcher = function_matcher_new(diff);
	diff->races = race_diff_new();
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
	g_ptr_array_unref(diff->guarded);
	g_string_chunk_free(diff->strings);
	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		profile_free(diff->summaries[side]);
		g_ptr_array_unref(diff->unmatched_filters[side]);
	}
	module_matcher_free(diff->module_matcher);
	function_matcher_free(diff->function_matcher);
	race_diff_free(diff->races);
	flame_free(diff->flame);
	g_free(diff);
}

/* Of ticks, that is their nanoseconds or events, so that rates may differ. */
static const struct value_type *compared_value(const struct selection *selection)
{
	return &selection->profile->value_types[selection->measure.weight_index];
}

/* The run's profile, or that of its timers if those are what is compared. */
static const struct profile *load_run(const struct diff *diff, struct open_run *open,
				      GError **error)
{
	const struct profile *profile = open->run->profile;

	if (!profile)
		profile = open->from_file = input_read(open->run->name, error);
	if (!profile || (!diff->options.timers && !timers_are_all_it_has(profile)))
		return profile;
	open->timers = timers_as_samples(profile, diff->options.report.value, error);
	if (!open->timers)
		g_prefix_error(error, "%s: ", open->run->name);
	return open->timers;
}

/* The filters have been applied by then. */
static void regroup_run(const struct diff *diff, struct open_run *open, GError **error)
{
	struct report_options plain = { .value = diff->options.report.value };
	g_autoptr(Selection) filtered = g_steal_pointer(&open->selection);

	open->regrouped = regroup(filtered, diff->options.rows, error);
	if (open->regrouped)
		open->selection = selection_new(open->regrouped, &plain, error);
	for (unsigned int i = 0; open->selection && i < filtered->unmatched->len; i++)
		g_ptr_array_add(open->selection->unmatched,
				g_strdup(filtered->unmatched->pdata[i]));
}

static bool select_run(struct diff *diff, struct open_run *open, const struct profile *profile,
		       GError **error)
{
	struct report_options *options = &diff->options.report;

	if (diff->chosen_figure && options->value &&
	    profile_find_value(profile, options->value) < 0)
		options->value = NULL;
	/* By their other name, ticks would pass for exact. */
	if (options->value && !strcmp(profile->kind, PROFILE_KIND_TICKS) &&
	    !g_ascii_strcasecmp(options->value, profile->value_types[1].name))
		options->value = diff_keep(diff, profile->value_types[0].name);
	open->selection = selection_new(profile, options, error);
	if (open->selection && diff->options.rows)
		regroup_run(diff, open, error);
	if (!open->selection)
		g_prefix_error(error, "%s: ", open->run->name);
	return open->selection;
}

static void take_measure(struct diff *diff, const struct selection *selection)
{
	const struct value_type *value = compared_value(selection);
	const struct measure *measure = &selection->measure;

	diff->value = (struct value_type){ diff_keep(diff, value->name),
					   diff_keep(diff, value->unit) };
	diff->cost_name = diff_keep(diff, measure->weight_words);
	diff->sampled = measure->ticks;
	diff->type = measure->ticks && profile_measures_time(selection->profile) ?
			     COLUMN_NANOSECONDS :
			     measure->type;
}

static bool check_same_value(const struct diff *diff, const struct selection *selection,
			     GError **error)
{
	const struct value_type *value = compared_value(selection);

	if (!strcmp(value->name, diff->value.name) && !strcmp(value->unit, diff->value.unit))
		return true;
	return error_fail(error,
			  "they are of different kinds: one is about %s in %s, the other about %s "
			  "in %s; if they share a value, name it with --value",
			  diff->value.name, diff->value.unit, value->name, value->unit);
}

static bool summarize(struct diff *diff, enum side side, const struct profile *profile,
		      GError **error)
{
	g_autoptr(GPtrArray) no_samples = g_ptr_array_new();
	g_autoptr(Profile) summary = profile_extract(profile, no_samples);

	for (unsigned int i = 0; i < profile->ledger->len; i++) {
		const struct counter *counter = &g_array_index(profile->ledger, struct counter, i);

		profile_add_counter(summary, counter->name, counter->value);
	}
	if (diff->summaries[side])
		return profile_merge(diff->summaries[side], summary, error);
	diff->summaries[side] = g_steal_pointer(&summary);
	return true;
}

static bool refuse_run(const struct diff *diff, const struct diff_run *run, GError **error)
{
	g_prefix_error(error, "cannot compare %s and %s: ", diff_run(diff, 0)->name, run->name);
	return false;
}

static bool accept_run(struct diff *diff, struct open_run *open, GError **error)
{
	const struct diff_run *run = open->run;
	const struct profile *profile;

	if (diff->design[run->side].runs == DIFF_MAX_RUNS) {
		error_usage(error, "a side can have at most %d runs", DIFF_MAX_RUNS);
		return false;
	}
	profile = load_run(diff, open, error);
	if (!profile)
		return false;
	if (!profile->samples->len && profile_counter(profile, "user") > 0) {
		error_fail(error, "%s has ticks but no tables; record without --no-tables",
			   run->name);
		return false;
	}
	if (diff->runs->len &&
	    !profile_check_alike(diff->summaries[diff_run(diff, 0)->side], profile, error))
		return refuse_run(diff, run, error);
	if (!select_run(diff, open, profile, error))
		return false;
	if (!diff->runs->len)
		take_measure(diff, open->selection);
	return (check_same_value(diff, open->selection, error) &&
		summarize(diff, run->side, open->regrouped ?: profile, error)) ||
	       refuse_run(diff, run, error);
}

/* Leaves those that this run does not match either. */
static void narrow_unmatched_filters(struct diff *diff, enum side side, GPtrArray *own)
{
	GPtrArray *sentences = diff->unmatched_filters[side];

	for (unsigned int i = 0; !diff->design[side].runs && i < own->len; i++)
		g_ptr_array_add(sentences, (char *)diff_keep(diff, own->pdata[i]));
	for (unsigned int left = sentences->len; left--;) {
		if (!g_ptr_array_find_with_equal_func(own, sentences->pdata[left], g_str_equal,
						      NULL))
			g_ptr_array_remove_index(sentences, left);
	}
}

bool diff_add_run(struct diff *diff, enum side side, const char *name, struct profile *profile,
		  GError **error)
{
	struct diff_run *run = g_new(struct diff_run, 1);
	g_auto(OpenRun) open = { .run = run };

	*run = (struct diff_run){ .side = side, .name = diff_keep(diff, name), .profile = profile };
	if (!accept_run(diff, &open, error)) {
		g_clear_pointer(&open.selection, selection_free);
		run_free(run);
		return false;
	}
	run->command = diff_keep(diff, open.selection->profile->command);
	run->recordings = open.selection->profile->recordings;
	run->total = open.selection->selected.weight;
	module_matcher_survey(diff->module_matcher, &open);
	function_matcher_survey(diff->function_matcher, &open);
	race_diff_add_run(diff->races, run, open.selection);
	narrow_unmatched_filters(diff, side, open.selection->unmatched);
	diff_add_to_figures(diff, side, open.selection->profile);
	design_add_run(&diff->design[side], selection_step(open.selection));
	g_ptr_array_add(diff->runs, run);
	return true;
}

bool diff_add_file(struct diff *diff, enum side side, const char *path, GError **error)
{
	bool can_read_again = strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR);
	struct profile *profile = NULL;

	/* The first of each side is kept as well, so that a diff of two files reads each once. */
	if (!can_read_again || !diff->design[side].runs) {
		profile = input_read(path, error);
		if (!profile)
			return false;
	}
	return diff_add_run(diff, side, path, profile, error);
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

static void add_costs(struct diff *diff, const struct open_run *run)
{
	g_autoptr(GPtrArray) charged = g_ptr_array_new();
	struct selection *selection = run->selection;

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		double cost = (double)selection_amount(selection, sample).weight;
		struct frames stack = selection_stack(selection, sample);
		/* A wait always ends in the kernel, and is the cost of whoever asked for it. */
		bool is_wait = state_of(sample->labels) > PROFCTL_THREAD_RUNNING;
		unsigned int first = is_wait && !diff->options.inclusive ?
					     wait_asker_level(selection, stack) :
					     0;
		unsigned int depth = diff->options.inclusive ? stack.depth : first + 1;

		charge(&diff->total, sample, cost, charged);
		for (unsigned int level = first; level < depth; level++) {
			struct diff_row *row = run->row_of[stack.frames[level]->index];

			if (!row)
				continue;
			charge(row, sample, cost, charged);
			charge(row->module->row, sample, cost, charged);
		}
	}
	for (unsigned int i = 0; i < charged->len; i++) {
		struct diff_row *row = charged->pdata[i];

		series_add(&row->cost.series[run->run->side], row->sum);
		row->sum = 0;
		row->last = NULL;
	}
}

static struct flame_name matched_name(const struct frame *frame, void *data)
{
	const struct diff_row *row = ((const struct open_run *)data)->row_of[frame->index];

	if (!row)
		return (struct flame_name){ .function = frame->name };
	return (struct flame_name){ .module = row->module->name,
				    .function = row->function,
				    .unmatched = frame->function ? &row->unmatched : NULL };
}

/* False if the run has a module that it did not have when it was added. */
static bool assign_modules(const struct diff *diff, struct open_run *run)
{
	const GPtrArray *modules = run->selection->modules;

	run->module_of = g_new(struct diff_module *, modules->len);
	for (unsigned int i = 0; i < modules->len; i++) {
		const struct mapping *mapping = ((const struct module *)modules->pdata[i])->mapping;

		run->module_of[i] = module_matcher_find(diff->module_matcher, mapping->name,
							mapping->path);
		if (!run->module_of[i])
			return false;
	}
	return true;
}

static bool count_run(struct diff *diff, const struct diff_run *run, GError **error)
{
	g_auto(OpenRun) open = { .run = run };
	const struct profile *profile = load_run(diff, &open, error);

	if (!profile || !select_run(diff, &open, profile, error))
		return false;
	if (open.selection->selected.weight != run->total || !assign_modules(diff, &open))
		return error_fail(error, "%s changed while it was being compared; try again",
				  run->name);
	function_matcher_assign(diff->function_matcher, &open);
	add_costs(diff, &open);
	if (diff->flame)
		flame_add_run(diff->flame, run->side, open.selection, matched_name, &open);
	return true;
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

/* Returns the part of the risk that they have taken. */
static double judge_figures(struct diff *diff)
{
	double risk = 0;

	for (struct diff_figure *figure = diff->figures; figure < diff->figures + NR_FIGURES;
	     figure++) {
		if (!diff_has_figure(diff, figure))
			continue;
		figure->row.cost.change = diff_estimate_figure(diff, figure, FIGURE_RISK);
		risk += FIGURE_RISK;
	}
	return risk;
}

/* Of a name that the samples have too, such as "cpu", the figure is only preferred. */
static bool check_chosen_figure(struct diff *diff, GError **error)
{
	const struct diff_figure *figure = diff->chosen_figure;

	if (!figure || (diff_has_figure(diff, figure) &&
			!(diff->options.report.value && g_str_equal(diff->value.name, "cpu"))))
		return true;
	diff->chosen_figure = NULL;
	return diff->options.report.value ||
	       error_fail(
		       error,
		       "--value: not every run has its %s; record and compare take it, and 'profctl report stats' shows it",
		       figure->name);
}

bool diff_judge(struct diff *diff, GError **error)
{
	if (!check_chosen_figure(diff, error) || !diff_judge_races(diff, error))
		return false;
	module_matcher_match(diff->module_matcher);
	function_matcher_match(diff->function_matcher);
	if (diff_is_drawn(diff))
		diff->flame = flame_new();
	for (unsigned int i = 0; i < diff->runs->len; i++) {
		progress_update("Adding up run %u of %u", i + 1, diff->runs->len);
		if (!count_run(diff, diff_run(diff, i), error))
			return false;
	}
	progress_clear();
	function_matcher_finish(diff->function_matcher);

	diff->total.cost.change = change_estimate(diff->total.cost.series, diff->design,
						  TOTAL_RISK);
	judge_rows(diff, diff->module_rows, MODULES_RISK);
	judge_rows(diff, diff->function_rows, FUNCTIONS_RISK - judge_figures(diff));
	return !diff->options.gated || diff_judge_gate(diff, error);
}
