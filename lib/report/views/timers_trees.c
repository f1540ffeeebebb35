// SPDX-License-Identifier: MIT
/* The view timers: a tree for each thread, then the summaries. */
#include <math.h>
#include <string.h>

#include "formats/display.h"
#include "profile/store.h"
#include "views/timers.h"
#include "views/tally.h"

/* Past this share of a timer's wall time, its overhead deserves a word. */
#define NOTABLE_OVERHEAD 0.2
#define NOTABLE_OVERHEAD_NS 1000000

struct layout {
	const struct profile *profile;
	GHashTable *selected;
	uint64_t wanted; /* by any thread */
	uint64_t measured;
	bool any_recursions;
	bool any_running;
	const struct timer *costliest;
	int64_t most_overhead;
};

GHashTable *timers_select(const struct selection *selection)
{
	g_autoptr(GHashTable) samples = store_sample_set_new();
	GHashTable *selected = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < selection->passing->len; i++)
		g_hash_table_add(samples, selection->passing->pdata[i]);
	for (unsigned int i = 0; i < selection->profile->timer_trees->len; i++) {
		const struct timer_tree *tree = timers_tree(selection->profile, i);

		for (unsigned int at = 0; at < tree->timers->len; at++) {
			struct sample key = { .stack = timers_at(tree, at)->stack,
					      .labels = tree->labels };

			if (g_hash_table_contains(samples, &key))
				g_hash_table_add(selected, timers_at(tree, at));
		}
	}
	return selected;
}

const char *timers_name_process(struct document *document, const struct profile *profile,
				const struct timer_tree *tree)
{
	if (tree->rank >= 0)
		return document_printf(document, "rank %d", tree->rank);
	if (strcmp(tree->host, profile->host) != 0)
		return document_printf(document, "pid %u on %s", tree->pid, tree->host);
	return document_printf(document, "pid %u", tree->pid);
}

static int64_t overhead_of(const struct timer_tree *tree, const struct timer *timer)
{
	double outermost = (double)(timer->calls - MIN(timer->recursions, timer->calls));

	return llround(
		fmin(outermost * (double)tree->overhead_ps / 1000, (double)TIMERS_MAX_TOTAL));
}

static void survey(struct layout *layout, const struct timer_tree *tree)
{
	for (unsigned int i = 0; i < tree->timers->len; i++) {
		const struct timer *timer = timers_at(tree, i);
		int64_t overhead = overhead_of(tree, timer);

		if (!g_hash_table_contains(layout->selected, timer))
			continue;
		layout->wanted |= tree->wanted;
		layout->measured |= tree->measured;
		layout->any_recursions |= timer->recursions != 0;
		layout->any_running |= timer->running;
		if (overhead > layout->most_overhead &&
		    tree->measured & MEASURE_BIT(MEASURE_WALL) &&
		    (double)overhead > NOTABLE_OVERHEAD * (double)timer->totals[MEASURE_WALL]) {
			layout->most_overhead = overhead;
			layout->costliest = timer;
		}
	}
}

static void add_column(struct table *table, const char *key, const char *title,
		       enum column_type type, unsigned int dispensable)
{
	table_add_column(table, key, title, type)->dispensable = dispensable;
}

static bool has_column(const struct layout *layout, enum timer_measure measure)
{
	return measure < FIRST_COUNTER || layout->wanted & MEASURE_BIT(measure);
}

/* Each has a second column, in which people read that it is unavailable. */
static void add_measure_columns(const struct layout *layout, struct table *table)
{
	for (enum timer_measure measure = MEASURE_USER; measure < NR_MEASURES; measure++) {
		bool is_time = measure < FIRST_COUNTER;
		g_autofree char *key = g_strconcat(measure_name(measure), is_time ? "_ns" : "",
						   NULL);
		g_autofree char *title = g_strdelimit(g_strdup(measure_name(measure)), "-", ' ');
		bool measured = layout->measured & MEASURE_BIT(measure);
		bool wanted = layout->wanted & MEASURE_BIT(measure);

		if (!has_column(layout, measure))
			continue;
		*title = g_ascii_toupper(*title);
		add_column(table,
			   document_printf(table->document, "%s", g_strdelimit(key, "-", '_')),
			   measured ? document_printf(table->document, "%s", title) : NULL,
			   is_time ? COLUMN_NANOSECONDS : COLUMN_COUNT, 0);
		add_column(table, NULL,
			   wanted && !measured ? document_printf(table->document, "%s", title) :
						 NULL,
			   COLUMN_TEXT, DROP_TIME);
	}
}

static struct table *add_table(const struct layout *layout, struct document *document,
			       const char *title)
{
	struct table *table = document_add_table(document, "timers", title);
	bool wall = layout->measured & MEASURE_BIT(MEASURE_WALL);

	table->in_csv = true;
	table->fixed = true;
	table_add_column(table, "timer", "Timer", COLUMN_TEXT)->indented = true;
	add_column(table, "calls", "Calls", COLUMN_COUNT, 0);
	add_column(table, "recursions", "Recursions", COLUMN_COUNT,
		   layout->any_recursions ? DROP_DETAIL : DROP_TIME + 1);
	add_column(table, "wall_ns", wall ? "Wall" : NULL, COLUMN_NANOSECONDS, 0);
	add_column(table, "self_ns", wall ? "Self" : NULL, COLUMN_NANOSECONDS, 0);
	add_column(table, "max_ns", wall ? "Max" : NULL, COLUMN_NANOSECONDS, DROP_DETAIL);
	add_column(table, "min_ns", wall ? "Min" : NULL, COLUMN_NANOSECONDS, DROP_SECOND_VALUE);
	add_measure_columns(layout, table);
	add_column(table, "overhead_ns", "Overhead", COLUMN_NANOSECONDS, DROP_SECOND_VALUE);
	add_column(table, "state", layout->any_running ? "State" : NULL, COLUMN_TEXT, DROP_MODULE);
	add_column(table, "depth", NULL, COLUMN_ID, 0);
	add_column(table, "parent", NULL, COLUMN_TEXT, 0);
	add_column(table, "thread", NULL, COLUMN_ID, 0);
	add_column(table, "tid", NULL, COLUMN_ID, 0);
	add_column(table, "thread_name", NULL, COLUMN_TEXT, 0);
	add_column(table, "pid", NULL, COLUMN_ID, 0);
	add_column(table, "rank", NULL, COLUMN_ID, 0);
	add_column(table, "host", NULL, COLUMN_TEXT, 0);
	return table;
}

static void put_measured(struct table *table, const struct timer_tree *tree,
			 enum timer_measure measure, uint64_t amount)
{
	table_put(table, tree->measured & MEASURE_BIT(measure) ? cell_number((int64_t)amount) :
								 (struct cell){});
}

static void add_row(const struct layout *layout, struct table *table, const struct timer_tree *tree,
		    const struct timer *timer, uint64_t self)
{
	table_add_row(table)->depth = timer->depth;
	table_put_text(table, timer->name);
	table_put_number(table, (int64_t)timer->calls);
	table_put_number(table, (int64_t)timer->recursions);
	put_measured(table, tree, MEASURE_WALL, timer->totals[MEASURE_WALL]);
	put_measured(table, tree, MEASURE_WALL, self);
	put_measured(table, tree, MEASURE_WALL, timer->max);
	put_measured(table, tree, MEASURE_WALL, timer->min);
	for (enum timer_measure measure = MEASURE_USER; measure < NR_MEASURES; measure++) {
		if (!has_column(layout, measure))
			continue;
		put_measured(table, tree, measure, timer->totals[measure]);
		table_put_text(table, "unavailable");
	}
	table_put_number(table, overhead_of(tree, timer));
	table_put_text(table, timer->running ? "running" : NULL);
	table_put_number(table, timer->depth);
	table_put_text(table, timer->parent ? timers_at(tree, timer->parent - 1)->name : NULL);
	table_put_number(table, tree->thread);
	table_put_number(table, tree->tid);
	table_put_text(table, tree->thread_name);
	table_put_number(table, tree->pid);
	table_put(table, tree->rank < 0 ? (struct cell){} : cell_number(tree->rank));
	table_put_text(table, tree->host);
}

static const char *title_of(const struct profile *profile, struct document *document,
			    const struct timer_tree *tree)
{
	bool several = timers_next_process(profile) > 1 || tree->rank >= 0;

	return document_printf(document, "Thread %u%s%s (%s, tid %u)", tree->thread,
			       several ? " of " : "",
			       several ? timers_name_process(document, profile, tree) : "",
			       tree->thread_name, tree->tid);
}

/* Each timer is followed by those inside it, in the order in which they first ran. */
static void add_tree(const struct layout *layout, struct document *document,
		     const struct timer_tree *tree)
{
	unsigned int count = tree->timers->len;
	g_autofree uint32_t *first_child = g_new0(uint32_t, count + 1);
	g_autofree uint32_t *sibling = g_new0(uint32_t, count + 1);
	g_autofree uint64_t *self = timers_self(tree, MEASURE_WALL);
	struct table *table = NULL;

	for (uint32_t number = count; number; number--) {
		uint32_t parent = timers_at(tree, number - 1)->parent;

		sibling[number] = first_child[parent];
		first_child[parent] = number;
	}
	for (uint32_t number = first_child[0]; number;) {
		const struct timer *timer = timers_at(tree, number - 1);

		if (g_hash_table_contains(layout->selected, timer)) {
			table = table ?:
					add_table(layout, document,
						  title_of(layout->profile, document, tree));
			add_row(layout, table, tree, timer, self[number - 1]);
		}
		if (first_child[number]) {
			number = first_child[number];
			continue;
		}
		while (number && !sibling[number])
			number = timers_at(tree, number - 1)->parent;
		number = sibling[number];
	}
}

bool timers_build(struct selection *selection, struct document *document, GError **error)
{
	const struct profile *profile = selection->profile;
	g_autoptr(GHashTable) selected = timers_select(selection);
	struct layout layout = { .profile = profile,
				 .selected = selected,
				 .most_overhead = NOTABLE_OVERHEAD_NS };

	for (unsigned int i = 0; i < profile->timer_trees->len; i++)
		survey(&layout, timers_tree(profile, i));
	for (unsigned int i = 0; i < profile->timer_trees->len; i++)
		add_tree(&layout, document, timers_tree(profile, i));
	if (!g_hash_table_size(selected))
		add_table(&layout, document, "No timers");
	if (layout.costliest)
		document_hint(document,
			      "much of the time of '%s' is the timer's own overhead; time a larger "
			      "region",
			      layout.costliest->name);
	timers_add_summaries(selection, selected, document, false);
	return true;
}
