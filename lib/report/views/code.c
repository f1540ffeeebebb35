// SPDX-License-Identifier: MIT
/* The views modules and functions, and the two that show the hottest of them. */
#include "views/code.h"

#include <string.h>

#include "profile/waits.h"
#include "views/tally.h"
#include "views/views.h"
#include "views/waits.h"

#define OVERVIEW_WAITS 10
#define OVERVIEW_MODULES 10
#define OVERVIEW_FUNCTIONS 20
#define SUMMARY_FUNCTIONS 10

struct tally *code_tally_modules(struct selection *selection)
{
	struct tally *tallies = g_new0(struct tally, selection->modules->len);

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		struct amount amount = selection_amount(selection, sample);

		for (uint32_t level = 0; level < sample->stack->depth; level++) {
			const struct mapping *mapping = sample->stack->locations[level]->mapping;
			struct tally *tally = &tallies[selection_module(selection, mapping)->index];

			if (!level)
				amount_add(&tally->self, amount);
			tally_add_total(tally, sample, amount);
		}
	}
	return tallies;
}

static struct tally *tally_frames(struct selection *selection)
{
	struct tally *tallies = g_new0(struct tally, selection->frames->len);

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		struct amount amount = selection_amount(selection, sample);
		struct frames stack = selection_stack(selection, sample);

		amount_add(&tallies[stack.frames[0]->index].self, amount);
		for (unsigned int level = 0; level < stack.depth; level++)
			tally_add_total(&tallies[stack.frames[level]->index], sample, amount);
	}
	return tallies;
}

const struct tally *code_tally_frames(struct selection *selection)
{
	if (!selection->frame_tallies)
		selection->frame_tallies = tally_frames(selection);
	return selection->frame_tallies;
}

struct ranked {
	const struct tally *tally;
	const char *name;
	const void *subject;
};

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->tally->total.weight != b->tally->total.weight)
		return a->tally->total.weight > b->tally->total.weight ? -1 : 1;
	return strcmp(a->name, b->name);
}

static void rank(GArray *ranking, const struct tally *tally, const char *name, const void *subject)
{
	struct ranked ranked = { tally, name, subject };

	if (tally->total.value || tally->total.weight || tally->self.value)
		g_array_append_val(ranking, ranked);
}

static void add_tally_columns(struct table *table, const struct selection *selection)
{
	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	table_add_amount(table, selection, "total", "Total",
			 selection_has_stacks(selection) ? AMOUNT_SECOND : AMOUNT_UNSEEN);
	table_add_bar(table, selection);
}

static void add_tally_row(struct table *table, const struct selection *selection,
			  const struct tally *tally)
{
	table_add_row(table);
	table_put_amount(table, selection, tally->self);
	table_put_amount(table, selection, tally->total);
	table_put_bar(table, tally->self);
}

const char *code_describe_names(const struct mapping *mapping)
{
	static const char *const words[] = {
		[NAMES_NONE] = "none",	       [NAMES_RANGES] = "ranges",
		[NAMES_EXPORTED] = "exported", [NAMES_SYMBOLS] = "symbols",
		[NAMES_LINES] = "lines",
	};

	if (mapping->stale)
		return "stale";
	if (mapping->kind == MAPPING_MISS || mapping->kind == MAPPING_DROPPED)
		return NULL;
	return words[mapping->names];
}

struct table *code_add_modules(struct selection *selection, struct document *document)
{
	struct table *table = document_add_table(document, "modules", "Modules");
	g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(struct ranked));
	g_autofree struct tally *tallies = code_tally_modules(selection);

	add_tally_columns(table, selection);
	table_add_column(table, "names", "Names", COLUMN_TEXT)->dispensable = DROP_DETAIL;
	table_add_column(table, "module", "Module", COLUMN_TEXT);
	table_add_column(table, "path", NULL, COLUMN_TEXT);
	table_add_column(table, "build_id", NULL, COLUMN_TEXT);

	for (unsigned int i = 0; i < selection->modules->len; i++) {
		const struct module *module = selection->modules->pdata[i];

		if (module->listed)
			rank(ranking, &tallies[i], module->name, module);
	}
	g_array_sort(ranking, compare_ranked);
	for (unsigned int i = 0; i < ranking->len; i++) {
		const struct ranked *ranked = &g_array_index(ranking, struct ranked, i);
		const struct module *module = ranked->subject;
		const struct mapping *mapping = module->mapping;
		bool is_file = mapping->kind == MAPPING_FILE || mapping->kind == MAPPING_UNKNOWN;

		add_tally_row(table, selection, ranked->tally);
		table_put_text(table, code_describe_names(mapping));
		table_put_text(table, module->name);
		table_put_text(table, is_file ? mapping->path : NULL);
		table_put_text(table, module->several_builds ? NULL : mapping->build_id);
	}
	table_scale_bars(table);
	return table;
}

struct table *code_add_functions(struct selection *selection, struct document *document)
{
	struct table *table = document_add_table(document, "functions", "Functions");
	g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(struct ranked));
	const struct tally *tallies = code_tally_frames(selection);

	add_tally_columns(table, selection);
	table_add_frame(table);
	table_add_column(table, "file", NULL, COLUMN_TEXT);

	for (unsigned int i = 0; i < selection->frames->len; i++) {
		const struct frame *frame = selection->frames->pdata[i];

		if (frame->listed)
			rank(ranking, &tallies[i], frame->name, frame);
	}
	g_array_sort(ranking, compare_ranked);
	for (unsigned int i = 0; i < ranking->len; i++) {
		const struct ranked *ranked = &g_array_index(ranking, struct ranked, i);
		const struct frame *frame = ranked->subject;

		add_tally_row(table, selection, ranked->tally);
		table_put_frame(table, frame);
		table_put_text(table, frame->function ? frame->function->file : NULL);
	}
	table_scale_bars(table);
	return table;
}

bool modules_build(struct selection *selection, struct document *document, GError **error)
{
	code_add_modules(selection, document)->in_csv = true;
	return true;
}

bool functions_build(struct selection *selection, struct document *document, GError **error)
{
	code_add_functions(selection, document)->in_csv = true;
	return true;
}

static struct table *add_hottest_functions(struct selection *selection, struct document *document,
					   uint64_t top)
{
	struct table *table = code_add_functions(selection, document);

	table->in_csv = true;
	table->top = top;
	return table;
}

bool overview_build(struct selection *selection, struct document *document, GError **error)
{
	if (profile_has_waits(selection->profile) && selection->measure.ticks)
		waits_add_longest(selection, document, OVERVIEW_WAITS);
	code_add_modules(selection, document)->top = OVERVIEW_MODULES;
	add_hottest_functions(selection, document, OVERVIEW_FUNCTIONS);
	return true;
}

bool summary_build(struct selection *selection, struct document *document, GError **error)
{
	add_hottest_functions(selection, document, SUMMARY_FUNCTIONS)->top_is_final = true;
	return true;
}
