// SPDX-License-Identifier: MIT
/* The view waits: what threads wait for, in the terms of the program's own code. */
#include "views/waits.h"

#include <string.h>

#include "formats/display.h"
#include "views/own_column.h"
#include "views/tally.h"
#include "views/views.h"
#include "views/wait_groups.h"

#define BRIEF_WAITS 10
#define SIDE_ROWS 3
/* The longest waits are spelled out to so many callers. */
#define CHAIN_ROWS 2
#define CHAIN_LENGTH 10

enum part {
	PART_WAITS,
	PART_IDLE,
	PART_RUNNING,
};

static enum part part_of(const struct wait_group *group)
{
	if (group->state == PROFCTL_THREAD_RUNNING)
		return PART_RUNNING;
	return group->is_idle ? PART_IDLE : PART_WAITS;
}

static const char *describe_waker(struct document *document, const struct wait_waker *waker)
{
	if (!waker->function)
		return waker->thread;
	return document_printf(document, "%s in %s", waker->function, waker->thread);
}

static struct table *add_table(struct selection *selection, struct document *document,
			       enum part part)
{
	static const char *const titles[] = { "Waits", "Threads that only idle", "Running" };
	bool is_wait = part != PART_RUNNING;
	struct table *table = document_add_table(document, is_wait ? "waits" : "running",
						 titles[part]);

	table->in_csv = is_wait;
	table->order = "ns";
	table_add_column(table, "ns", "Time", COLUMN_NANOSECONDS);
	table_add_column(table, "percent", "Share", COLUMN_PERCENT);
	table_add_bar(table, selection);
	table_add_column(table, "threads", "Threads", COLUMN_COUNT)->dispensable =
		DROP_SECOND_VALUE;
	table_add_column(table, "state", is_wait ? "State" : NULL, COLUMN_TEXT)->dispensable =
		DROP_TIME;
	table_add_column(table, "reason", is_wait ? "Reason" : NULL, COLUMN_TEXT);
	table_add_column(table, "call", is_wait ? "Call" : NULL, COLUMN_TEXT);
	table_add_column(table, "module", "Module", COLUMN_TEXT)->dispensable = DROP_TIME + 1;
	table_add_column(table, "function", "Function", COLUMN_TEXT);
	table_add_column(table, NULL, part == PART_WAITS ? "Ended by" : NULL, COLUMN_TEXT);
	table_add_column(table, "waker", NULL, COLUMN_TEXT);
	table_add_column(table, "waker_tid", NULL, COLUMN_ID);
	table_add_column(table, "waker_function", NULL, COLUMN_TEXT);
	table_add_column(table, "waker_ns", NULL, COLUMN_NANOSECONDS);
	table_add_column(table, "idle", NULL, COLUMN_COUNT);
	table_add_own(table)->dispensable = DROP_MODULE;
	return table;
}

static void add_row(struct table *table, const struct selection *selection,
		    const struct wait_group *group)
{
	const struct wait_waker *waker = &group->waker;

	table_add_row(table);
	table_put_number(table, group->amount.weight);
	table_put_real(table, selection_share(selection, group->amount).real);
	table_put_bar(table, group->amount);
	table_put_number(table, group->nr_threads);
	table_put_text(table, state_name(group->state));
	table_put_text(table, group->reason);
	table_put_text(table, group->call);
	table_put_frame(table, group->frame);
	table_put_text(table, describe_waker(table->document, waker));
	table_put_text(table, waker->thread);
	table_put(table, waker->tid ? cell_number(waker->tid) : (struct cell){});
	table_put_text(table, waker->function);
	table_put(table, waker->thread ? cell_number(waker->weight) : (struct cell){});
	table_put_number(table, (int64_t)group->is_idle);
	table_put_own(table, &group->own, group->amount.weight, group->frame);
}

static struct table *add_part(struct selection *selection, struct document *document,
			      const GPtrArray *groups, enum part part)
{
	struct table *table = add_table(selection, document, part);

	for (unsigned int i = 0; i < groups->len; i++) {
		if (part_of(groups->pdata[i]) == part)
			add_row(table, selection, groups->pdata[i]);
	}
	table->programs_only = !table->rows->len;
	table_scale_bars(table);
	return table;
}

struct chain {
	char *text;
	int64_t weight;
};

static char *spell_chain(struct selection *selection, const struct wait_group *group,
			 const struct sample *sample)
{
	struct frames stack = selection_stack(selection, sample);
	GString *text = g_string_new(group->reason ?: "a wait");
	unsigned int first = wait_asker_level(selection, stack);

	for (unsigned int level = first; level < MIN(stack.depth, first + CHAIN_LENGTH); level++) {
		g_string_append_printf(text, "%s%s", level == first ? " in " : " < ",
				       stack.frames[level]->name);
		if (g_str_equal(stack.frames[level]->name, "main"))
			break;
	}
	return g_string_free(text, false);
}

static void free_chain(void *chain)
{
	g_free(((struct chain *)chain)->text);
	g_free(chain);
}

static int compare_chains(const void *left, const void *right)
{
	const struct chain *a = *(struct chain *const *)left, *b = *(struct chain *const *)right;

	return (a->weight < b->weight) - (a->weight > b->weight);
}

static void add_chains(struct selection *selection, const struct wait_group *group,
		       GPtrArray *chains)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned int i = 0; i < group->samples->len; i++) {
		g_autofree char *text = spell_chain(selection, group, group->samples->pdata[i]);
		struct chain *chain = g_hash_table_lookup(known, text);

		if (!chain) {
			chain = g_memdup2(&(struct chain){ g_steal_pointer(&text), 0 },
					  sizeof(*chain));
			g_hash_table_insert(known, chain->text, chain);
			g_ptr_array_add(chains, chain);
		}
		chain->weight += selection_amount(selection, group->samples->pdata[i]).weight;
	}
}

/* One function often does all of a program's waiting, and only its callers tell for what. */
static void describe_longest(struct selection *selection, struct document *document,
			     const GPtrArray *groups)
{
	g_autoptr(GPtrArray) chains = g_ptr_array_new_with_free_func(free_chain);
	const struct wait_group *first = NULL;

	for (unsigned int i = 0, count = 0; i < groups->len && count < CHAIN_ROWS; i++) {
		const struct wait_group *group = groups->pdata[i];

		if (group->state == PROFCTL_THREAD_RUNNING ||
		    (first && group->is_idle != first->is_idle))
			continue;
		first = first ?: group;
		add_chains(selection, group, chains);
		count++;
	}
	g_ptr_array_sort(chains, compare_chains);
	for (unsigned int i = 0; i < MIN(chains->len, CHAIN_ROWS); i++) {
		const struct chain *chain = chains->pdata[i];

		if (strchr(chain->text, '<'))
			document_add_text(document, NULL, "Longest",
					  document_printf(document, "%s, %s",
							  display_number(document,
									 COLUMN_NANOSECONDS,
									 chain->weight),
							  chain->text));
	}
}

void waits_add_longest(struct selection *selection, struct document *document, uint64_t top)
{
	g_autoptr(GPtrArray) groups = wait_groups_of(selection);
	struct table *table = add_part(selection, document, groups, PART_WAITS);

	if (!table->rows->len) {
		table->in_csv = false;
		table = add_part(selection, document, groups, PART_IDLE);
	}
	table->in_csv = false;
	table->top = top;
}

bool waits_build(struct selection *selection, struct document *document, GError **error)
{
	bool is_brief = selection->options->brief;
	g_autoptr(GPtrArray) groups = NULL;
	struct table *waits, *idle, *running;

	if (!profile_has_waits(selection->profile) || !selection->measure.ticks)
		return error_fail(error, "the profile has no waits; record with --wall%s",
				  profile_has_waits(selection->profile) ?
					  ", and leave out --value" :
					  "");
	groups = wait_groups_of(selection);
	describe_longest(selection, document, groups);
	waits = add_part(selection, document, groups, PART_WAITS);
	idle = add_part(selection, document, groups, PART_IDLE);
	running = add_part(selection, document, groups, PART_RUNNING);
	running->top = is_brief ? SIDE_ROWS : BRIEF_WAITS;
	if (!is_brief)
		return true;
	waits->top = BRIEF_WAITS;
	idle->top = MAX(BRIEF_WAITS - (int)waits->rows->len, SIDE_ROWS);
	waits->top_is_final = idle->top_is_final = running->top_is_final = true;
	return true;
}
