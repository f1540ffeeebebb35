// SPDX-License-Identifier: MIT
/* --fail-over: which costs it guards, and whether one has surely grown too much. */
#include <math.h>
#include <string.h>

#include "diff/parts.h"
#include "races/format.h"

/* The gate asks about one end of the interval only, which misses half as often. */
#define GATE_RISK 0.1

/* A function may really be gone from one side. A program has more likely changed its name. */
static bool check_gate_filters(const struct diff *diff, enum side side, GError **error)
{
	const GPtrArray *filters = diff->unmatched_filters[side];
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

static bool is_filtered(const struct report_options *options)
{
	return options->modules || options->functions || options->processes || options->threads ||
	       options->regions || options->labels || span_is_given(&options->span);
}

/* The length of any other recording is its user's choice, and a filter asks about only a part. */
static bool guards_times(const struct diff *diff)
{
	return diff->are_whole_runs && !diff->options.report.value && !diff->options.timers &&
	       !is_filtered(&diff->options.report) && diff->runs->len > NR_SIDES;
}

static void guard(struct diff *diff, const char *what, const char *more, const struct change *shown,
		  struct change change)
{
	double growth = 100 * (change.ratio.low - 1);

	g_ptr_array_add(diff->guarded, (char *)what);
	if (shown->verdict != VERDICT_MORE || !(growth > diff->options.fail_over) ||
	    (diff->gate_failure.what && growth <= diff->gate_failure.least_growth))
		return;
	diff->gate_failure = (struct gate_failure){ what, more, growth };
}

static void guard_figure(struct diff *diff, const struct diff_figure *figure)
{
	g_autofree char *words = g_strdup(figure->title);

	if (!g_ascii_isupper(words[1]))
		words[0] = g_ascii_tolower(words[0]);
	guard(diff, diff_keep(diff, words), diff_figure_verdict(figure, VERDICT_MORE),
	      &figure->row.cost.change, diff_estimate_figure(diff, figure, GATE_RISK));
}

static bool refuse_one_run(const char *what, GError **error)
{
	return error_fail(
		error, "--fail-over: one run a side does not tell how much %s varies; give several",
		what);
}

bool diff_judge_gate(struct diff *diff, GError **error)
{
	const struct diff_figure *chosen = diff->chosen_figure;
	const struct cost *total = &diff->total.cost;
	bool has_times = guards_times(diff);

	if (chosen) {
		guard_figure(diff, chosen);
		return diff->runs->len > NR_SIDES || refuse_one_run(chosen->name, error);
	}
	if (!strcmp(diff->value.name, RACE_ACCESSES))
		return error_fail(error,
				  "--fail-over: the number of races says nothing of which are "
				  "new; gate with --fail-on-new-race, or name another --value");
	if (design_evidence(diff->design) == EVIDENCE_NONE)
		return refuse_one_run(diff->value.name, error);
	if (!check_gate_filters(diff, BEFORE, error) || !check_gate_filters(diff, AFTER, error))
		return false;
	/* The total of wall time grows with each thread that idles. */
	if (!has_times || strcmp(diff->summaries[BEFORE]->event, PROFILE_EVENT_WALL_TIME) != 0 ||
	    !diff->sampled)
		guard(diff, "the total", diff_verdict_name(diff, VERDICT_MORE), &total->change,
		      change_estimate(total->series, diff->design, GATE_RISK));
	for (enum figure figure = FIGURE_WALL; has_times && figure <= FIGURE_CPU; figure++)
		guard_figure(diff, &diff->figures[figure]);
	return true;
}

char *diff_describe_gate(const struct diff *diff)
{
	const struct gate_failure *failure = &diff->gate_failure;
	GString *text = g_string_new(NULL);

	if (failure->what) {
		g_string_printf(
			text,
			"failed: with 95%% confidence %s is at least %.1f%% %s, and the limit is %g%%",
			failure->what, failure->least_growth, failure->more,
			diff->options.fail_over);
		return g_string_free(text, false);
	}
	for (guint i = 0; i < diff->guarded->len; i++)
		g_string_append_printf(text, "%s%s",
				       !i			  ? "passed: " :
				       i + 1 < diff->guarded->len ? ", " :
								    " and ",
				       (char *)diff->guarded->pdata[i]);
	g_string_append_printf(text, " %s not shown to be over %g%% %s",
			       diff->guarded->len > 1 ? "are" : "is", diff->options.fail_over,
			       diff->chosen_figure ?
				       diff_figure_verdict(diff->chosen_figure, VERDICT_MORE) :
				       diff_verdict_name(diff, VERDICT_MORE));
	return g_string_free(text, false);
}
