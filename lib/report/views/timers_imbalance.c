// SPDX-License-Identifier: MIT
/*
 * Each timer across threads and across processes. Timers are matched by name alone, since the main
 * thread of a parallel loop runs it inside other timers, and the workers do not.
 */
#include <math.h>

#include "views/mpi.h"
#include "views/timers.h"
#include "views/tally.h"

struct extreme {
	uint64_t value;
	const struct timer_tree *tree;
};

/* The values of one timer in the members, threads or processes, that ran it. */
struct spread {
	unsigned int members;
	double sum;
	struct extreme most, least;
};

struct summary {
	const char *name;
	uint64_t calls;
	/* The member being added up. A process takes as long as its slowest thread. */
	struct extreme thread, process;
	struct spread threads, processes;
};

struct survey {
	const struct selection *selection;
	GHashTable *by_name;
	GPtrArray *summaries;
	unsigned int nr_threads;
	unsigned int nr_processes;
};

static void close_member(struct spread *spread, struct extreme *member)
{
	if (!member->tree)
		return;
	if (!spread->members || member->value > spread->most.value)
		spread->most = *member;
	if (!spread->members || member->value < spread->least.value)
		spread->least = *member;
	spread->members++;
	spread->sum += (double)member->value;
	*member = (struct extreme){};
}

static void close_thread(struct summary *summary)
{
	const struct timer_tree *tree = summary->thread.tree;

	if (summary->process.tree && summary->process.tree->process != tree->process)
		close_member(&summary->processes, &summary->process);
	if (!summary->process.tree || summary->thread.value > summary->process.value)
		summary->process = summary->thread;
	close_member(&summary->threads, &summary->thread);
}

/* What --value chose, with the timers inside it. */
static uint64_t value_of(const struct selection *selection, const struct timer *timer)
{
	for (enum timer_measure measure = 0; measure < NR_MEASURES; measure++) {
		if (g_str_equal(selection->measure.noun, measure_name(measure)))
			return timer->totals[measure];
	}
	return timer->calls;
}

static void add_timer(struct survey *survey, const struct timer_tree *tree,
		      const struct timer *timer)
{
	struct summary *summary = g_hash_table_lookup(survey->by_name, timer->name);

	if (!summary) {
		summary = g_new0(struct summary, 1);
		summary->name = timer->name;
		g_hash_table_insert(survey->by_name, (char *)timer->name, summary);
		g_ptr_array_add(survey->summaries, summary);
	}
	if (summary->thread.tree && summary->thread.tree != tree)
		close_thread(summary);
	summary->thread.tree = tree;
	summary->thread.value = MIN(summary->thread.value + value_of(survey->selection, timer),
				    TIMERS_MAX_TOTAL);
	summary->calls += timer->calls;
}

static void add_up(struct survey *survey, GHashTable *selected)
{
	const struct profile *profile = survey->selection->profile;
	const struct timer_tree *last = NULL;

	for (unsigned int i = 0; i < profile->timer_trees->len; i++) {
		const struct timer_tree *tree = timers_tree(profile, i);

		for (unsigned int at = 0; at < tree->timers->len; at++) {
			if (!g_hash_table_contains(selected, timers_at(tree, at)))
				continue;
			add_timer(survey, tree, timers_at(tree, at));
			survey->nr_threads += last != tree;
			survey->nr_processes += !last || last->process != tree->process;
			last = tree;
		}
	}
	for (unsigned int i = 0; i < survey->summaries->len; i++) {
		struct summary *summary = survey->summaries->pdata[i];

		close_thread(summary);
		close_member(&summary->processes, &summary->process);
	}
}

static void put_extreme(const struct survey *survey, struct table *table, struct extreme extreme,
			bool of_threads)
{
	struct document *document = table->document;
	const char *who = timers_name_process(document, survey->selection->profile, extreme.tree);

	if (of_threads && survey->nr_processes > 1)
		who = document_printf(document, "thread %u of %s", extreme.tree->thread, who);
	else if (of_threads)
		who = document_printf(document, "thread %u", extreme.tree->thread);
	table_put_number(table, (int64_t)extreme.value);
	table_put_text(table, who);
}

static struct table *add_table(const struct survey *survey, struct document *document,
			       bool of_threads)
{
	const struct measure *measure = &survey->selection->measure;
	const char *across = of_threads ? "threads" : "processes";
	unsigned int count = of_threads ? survey->nr_threads : survey->nr_processes;
	struct table *table = document_add_table(
		document, across,
		document_printf(document, "Across %u %s: %s%s", count,
				count == 1 ? "thread" : across, measure->noun,
				measure->type == COLUMN_NANOSECONDS ? " time" : ""));

	table->order = "max";
	table_add_column(table, "across", NULL, COLUMN_TEXT);
	table_add_column(table, "timer", "Timer", COLUMN_TEXT);
	table_add_column(table, "members", of_threads ? "Threads" : "Processes", COLUMN_COUNT);
	table_add_column(table, "calls", "Calls", COLUMN_COUNT)->dispensable = DROP_TIME;
	table_add_column(table, "mean", "Mean", measure->type);
	table_add_column(table, "max", "Max", measure->type);
	table_add_column(table, "max_in", "In", COLUMN_TEXT);
	table_add_column(table, "min", "Min", measure->type)->dispensable = DROP_DETAIL;
	table_add_column(table, "min_in", "In", COLUMN_TEXT)->dispensable = DROP_SECOND_VALUE;
	table_add_column(table, "imbalance_percent", "Imbalance", COLUMN_PERCENT);

	for (unsigned int i = 0; i < survey->summaries->len; i++) {
		const struct summary *summary = survey->summaries->pdata[i];
		const struct spread *spread = of_threads ? &summary->threads : &summary->processes;
		double mean = spread->sum / spread->members;

		table_add_row(table);
		table_put_text(table, across);
		table_put_text(table, summary->name);
		table_put_number(table, spread->members);
		table_put_number(table, (int64_t)summary->calls);
		table_put_number(table, llround(mean));
		put_extreme(survey, table, spread->most, of_threads);
		put_extreme(survey, table, spread->least, of_threads);
		table_put(table, spread->members > 1 && mean > 0 ?
					 cell_real(100 * ((double)spread->most.value / mean - 1)) :
					 (struct cell){});
	}
	return table;
}

void timers_add_summaries(const struct selection *selection, GHashTable *selected,
			  struct document *document, bool alone)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(g_free);
	struct survey survey = { selection, by_name, .summaries = summaries };

	add_up(&survey, selected);
	if (survey.nr_threads > survey.nr_processes || (alone && survey.nr_processes <= 1))
		add_table(&survey, document, true)->in_csv = alone;
	if (survey.nr_processes > 1)
		add_table(&survey, document, false)->in_csv = alone;
}

bool imbalance_build(struct selection *selection, struct document *document, GError **error)
{
	g_autoptr(GHashTable) selected = NULL;

	if (!profile_is_timers(selection->profile))
		return mpi_imbalance_build(selection, document, error);
	selected = timers_select(selection);
	timers_add_summaries(selection, selected, document, true);
	return true;
}
