// SPDX-License-Identifier: MIT
/* The views of who calls whom: callers, callees and tree. */
#include <string.h>

#include "views/call_tree.h"
#include "views/code.h"
#include "views/tally.h"
#include "views/views.h"

/* A pattern that names more functions than this is a search, which the functions view does. */
#define MAX_SUBJECTS 8

struct neighbours {
	const struct frame *subject;
	struct tally own;
	/* By frame: the ticks that came through it to the subject, or through the subject to it. */
	struct tally *callers;
	struct tally *callees;
};

static void hint_at_stacks(const struct selection *selection, struct document *document)
{
	if (selection->samples->len && !selection_has_stacks(selection))
		document_warn(document, "the profile has no stacks, so no callers are known; use "
					"profctl record, or init --stacks");
}

static void tally_neighbours(struct selection *selection, struct neighbours *found)
{
	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		struct amount amount = selection_amount(selection, sample);
		struct frames stack = selection_stack(selection, sample);

		for (unsigned int level = 0; level < stack.depth; level++) {
			if (stack.frames[level] != found->subject)
				continue;
			tally_add_total(&found->own, sample, amount);
			if (level + 1 < stack.depth)
				tally_add_total(&found->callers[stack.frames[level + 1]->index],
						sample, amount);
			if (level)
				tally_add_total(&found->callees[stack.frames[level - 1]->index],
						sample, amount);
			else
				amount_add(&found->own.self, amount);
		}
	}
}

static void take_neighbours_from_calls(struct selection *selection, struct neighbours *found)
{
	g_autoptr(GPtrArray) calls = code_call_costs(selection, 2);

	if (!calls->len || !code_has_call_costs(found->subject))
		return;
	found->own = code_tally_frames(selection)[found->subject->index];
	memset(found->callers, 0, selection->frames->len * sizeof(struct tally));
	memset(found->callees, 0, selection->frames->len * sizeof(struct tally));
	for (unsigned int i = 0; i < calls->len; i++) {
		const struct sample *call = calls->pdata[i];
		struct amount amount = selection_amount(selection, call);
		struct frames ends = selection_stack(selection, call);
		const struct frame *callee = ends.frames[0], *caller = ends.frames[ends.depth - 1];

		if (callee == found->subject)
			tally_add_total(&found->callers[caller->index], call, amount);
		if (caller == found->subject)
			tally_add_total(&found->callees[callee->index], call, amount);
	}
}

static struct table *add_calls_table(const struct selection *selection, struct document *document,
				     const char *heading, const struct frame *subject)
{
	const char *title = document_printf(document, "%s %s (%s)", heading, subject->name,
					    subject->module->name);
	struct table *table = document_add_table(document, "calls", title);

	table->in_csv = true;
	table_add_column(table, "relation", NULL, COLUMN_TEXT);
	table_add_amount(table, selection, "total", "Total", AMOUNT_MAIN);
	table_add_bar(table, selection);
	/* People get the name with a remark on the relation. */
	table_add_frame(table)->title = NULL;
	table_add_column(table, NULL, "Function", COLUMN_TEXT);
	table_add_column(table, "of_module", NULL, COLUMN_TEXT);
	table_add_column(table, "of_function", NULL, COLUMN_TEXT);
	return table;
}

struct relation {
	const char *key;
	const char *remark;
};

static void add_call(struct table *table, const struct selection *selection,
		     const struct frame *subject, struct relation relation,
		     const struct frame *frame, struct amount amount)
{
	if (!amount.value && !amount.weight)
		return;
	table_add_row(table);
	table_put_text(table, relation.key);
	table_put_amount(table, selection, amount);
	table_put_bar(table, amount);
	table_put_frame(table, frame);
	table_put_text(table,
		       document_printf(table->document, "%s%s", frame->name, relation.remark));
	table_put_frame(table, subject);
}

static void add_calls(struct table *table, const struct selection *selection,
		      const struct frame *subject, const char *key, const struct tally *tallies)
{
	for (unsigned int i = 0; i < selection->frames->len; i++) {
		struct relation relation = { key, i == subject->index ? " (recursion)" : "" };

		add_call(table, selection, subject, relation, selection->frames->pdata[i],
			 tallies[i].total);
	}
	table_scale_bars(table);
}

static void add_subject(struct selection *selection, struct document *document,
			const struct frame *subject, bool with_callers)
{
	g_autofree struct tally *callers = g_new0(struct tally, selection->frames->len);
	g_autofree struct tally *callees = g_new0(struct tally, selection->frames->len);
	struct neighbours found = { .subject = subject, .callers = callers, .callees = callees };
	struct table *table;

	tally_neighbours(selection, &found);
	take_neighbours_from_calls(selection, &found);
	if (with_callers) {
		table = add_calls_table(selection, document, "Callers of", subject);
		add_calls(table, selection, subject, "caller", callers);
	}
	table = add_calls_table(selection, document, "In and under", subject);
	add_call(table, selection, subject, (struct relation){ "total", " (in all)" }, subject,
		 found.own.total);
	if (table->rows->len)
		((struct row *)table->rows->pdata[0])->strong = true;
	add_call(table, selection, subject, (struct relation){ "self", " (itself)" }, subject,
		 found.own.self);
	add_calls(table, selection, subject, "callee", callees);
}

/* Leaves out frames that are in no selected stack, such as those of a hidden module. */
static GPtrArray *find_subjects(struct selection *selection, GError **error)
{
	const char *pattern = selection->options->argument;
	g_autoptr(GPtrArray) subjects = selection_find_frames(selection, pattern);
	const struct tally *tallies = code_tally_frames(selection);

	for (unsigned int i = subjects->len; i--;) {
		if (!tallies[((const struct frame *)subjects->pdata[i])->index].last)
			g_ptr_array_remove_index_fast(subjects, i);
	}
	if (!subjects->len)
		error_fail(error,
			   "no function with ticks matches '%s'; profctl report functions "
			   "lists them",
			   pattern);
	else if (subjects->len > MAX_SUBJECTS)
		error_fail(error,
			   "%u functions match '%s'; give a whole name, as profctl report "
			   "functions lists them, or add --module",
			   subjects->len, pattern);
	else
		return g_steal_pointer(&subjects);
	return NULL;
}

static bool build_calls(struct selection *selection, struct document *document, bool with_callers,
			GError **error)
{
	g_autoptr(GPtrArray) subjects = find_subjects(selection, error);

	if (!subjects)
		return false;
	hint_at_stacks(selection, document);
	for (unsigned int i = 0; i < subjects->len; i++)
		add_subject(selection, document, subjects->pdata[i], with_callers);
	return true;
}

bool callers_build(struct selection *selection, struct document *document, GError **error)
{
	return build_calls(selection, document, true, error);
}

bool callees_build(struct selection *selection, struct document *document, GError **error)
{
	return build_calls(selection, document, false, error);
}

/* Nodes heavier than @weight are shown, and of those that equal it the first @ties. */
struct threshold {
	int64_t weight;
	unsigned int ties;
};

static int compare_weights(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a < b) - (a > b);
}

/* A parent weighs no less than its children and comes first, so the heaviest nodes form a tree. */
static struct threshold find_threshold(const GPtrArray *nodes, uint64_t most)
{
	struct threshold threshold = { .weight = INT64_MIN };
	g_autofree int64_t *weights = NULL;

	if (nodes->len <= most)
		return threshold;
	weights = g_new(int64_t, nodes->len);
	for (unsigned int i = 0; i < nodes->len; i++)
		weights[i] = ((const struct call_node *)nodes->pdata[i])->total.weight;
	qsort(weights, nodes->len, sizeof(*weights), compare_weights);
	threshold.weight = weights[most];
	for (uint64_t i = 0; i < most; i++)
		threshold.ties += weights[i] == threshold.weight;
	return threshold;
}

static bool passes(struct threshold *threshold, const struct call_node *node)
{
	if (node->total.weight != threshold->weight || !threshold->ties)
		return node->total.weight > threshold->weight;
	threshold->ties--;
	return true;
}

bool tree_build(struct selection *selection, struct document *document, GError **error)
{
	bool bottom_up = selection->options->bottom_up;
	const char *title = bottom_up ? "Functions, each above its callers" :
					"Functions, each above those it calls";
	struct table *table = document_add_table(document, "tree", title);
	g_autoptr(GPtrArray) nodes = call_tree_build(selection, bottom_up);
	struct threshold threshold = find_threshold(nodes, selection->most_rows);

	table->in_csv = true;
	table->fixed = true;
	table->omitted = nodes->len - MIN(nodes->len, selection->most_rows);
	table_add_column(table, "id", NULL, COLUMN_ID);
	table_add_column(table, "parent", NULL, COLUMN_ID);
	table_add_column(table, "depth", NULL, COLUMN_ID);
	table_add_amount(table, selection, "total", "Total", AMOUNT_MAIN);
	table_add_amount(table, selection, "self", "Self",
			 bottom_up ? AMOUNT_UNSEEN : AMOUNT_SECOND);
	table_add_bar(table, selection);
	table_add_frame(table)->indented = true;

	for (unsigned int i = 0; i < nodes->len; i++) {
		const struct call_node *node = nodes->pdata[i];

		if (!passes(&threshold, node))
			continue;
		table_add_row(table)->depth = node->depth;
		table_put_number(table, node->index + 1);
		table_put(table,
			  node->parent ? cell_number(node->parent->index + 1) : (struct cell){});
		table_put_number(table, node->depth);
		table_put_amount(table, selection, node->total);
		table_put_amount(table, selection, node->self);
		table_put_bar(table, node->total);
		table_put_frame(table, node->frame);
	}
	table_scale_bars(table);
	hint_at_stacks(selection, document);
	return true;
}
