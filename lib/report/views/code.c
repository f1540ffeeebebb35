// SPDX-License-Identifier: MIT
/* The views modules and functions, and the two that show the hottest of them. */
#include "views/code.h"

#include <string.h>

#include "formats/display.h"
#include "profile/call_costs.h"
#include "profile/waits.h"
#include "views/labels.h"
#include "views/own_column.h"
#include "views/owners.h"
#include "views/ratios.h"
#include "views/tally.h"
#include "views/views.h"
#include "views/waits.h"

#define OVERVIEW_WAITS 10
#define OVERVIEW_PROGRAMS 10
#define OVERVIEW_MODULES 10
#define OVERVIEW_FUNCTIONS 20
#define SUMMARY_PROGRAMS 5
#define SUMMARY_FUNCTIONS 10
/* The head names so many own functions, once libraries under them have this part of the ticks. */
#define HEAD_OWN_FUNCTIONS 3
#define HEAD_OWN_ONE_IN 4

/* What the table of functions says of the user's code. Both arrays are by frame. */
struct own_tallies {
	struct leader *callers; /* of its self, by the nearest own function */
	struct amount *charged; /* its self as it would be with --own */
};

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

static void tally_own(const struct selection *selection, const struct own_tallies *own,
		      struct frames stack, struct amount amount)
{
	const struct frame *nearest = owners_nearest(selection, stack);

	if (!nearest)
		return;
	leader_add(&own->callers[stack.frames[0]->index], nearest, amount.weight);
	amount_add(&own->charged[nearest->index], amount);
}

GPtrArray *code_call_costs(const struct selection *selection, uint32_t depth)
{
	return call_costs_select(selection->profile, selection->samples,
				 selection->measure.weight_index, depth);
}

bool code_has_call_costs(const struct frame *frame)
{
	return frame->listed && frame->function && frame->module->detail == MODULE_SHOW;
}

/* A profile that has call costs may have stacks that are cut, whose totals are too low. */
static void take_totals_from_calls(const struct selection *selection, struct tally *tallies)
{
	g_autoptr(GPtrArray) costs = code_call_costs(selection, 1);
	g_autofree bool *is_taken = g_new0(bool, selection->frames->len);

	for (unsigned int i = 0; i < costs->len; i++) {
		const struct sample *cost = costs->pdata[i];
		const struct frame *frame =
			selection_location(selection, cost->stack->locations[0]).frames[0];

		if (!code_has_call_costs(frame))
			continue;
		if (!is_taken[frame->index])
			tallies[frame->index].total = (struct amount){};
		is_taken[frame->index] = true;
		tally_add_total(&tallies[frame->index], cost, selection_amount(selection, cost));
	}
}

/* Spelling out the stacks is most of the cost, so this pass also fills in @own unless that is NULL. */
static struct tally *tally_frames(struct selection *selection, const struct own_tallies *own)
{
	struct tally *tallies = g_new0(struct tally, selection->frames->len);

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		struct amount amount = selection_amount(selection, sample);
		struct frames stack = selection_stack(selection, sample);

		amount_add(&tallies[stack.frames[0]->index].self, amount);
		if (own)
			tally_own(selection, own, stack, amount);
		for (unsigned int level = 0; level < stack.depth; level++)
			tally_add_total(&tallies[stack.frames[level]->index], sample, amount);
	}
	take_totals_from_calls(selection, tallies);
	return tallies;
}

const struct tally *code_tally_frames(struct selection *selection)
{
	if (!selection->frame_tallies)
		selection->frame_tallies = tally_frames(selection, NULL);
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

	g_array_append_val(ranking, ranked);
}

static bool has_amount(const struct tally *tally)
{
	return tally->total.value || tally->total.weight || tally->self.value;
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
	g_autoptr(Ratios) ratios = ratios_new(selection, RATIOS_BY_MODULE);

	add_tally_columns(table, selection);
	table_add_ratios(table, ratios);
	table_add_column(table, "names", "Names", COLUMN_TEXT)->dispensable = DROP_DETAIL;
	table_add_column(table, "module", "Module", COLUMN_TEXT);
	table_add_column(table, "path", NULL, COLUMN_TEXT);
	table_add_column(table, "build_id", NULL, COLUMN_TEXT);

	for (unsigned int i = 0; i < selection->modules->len; i++) {
		const struct module *module = selection->modules->pdata[i];

		if (module->listed && (has_amount(&tallies[i]) || ratios_have_any(ratios, i)))
			rank(ranking, &tallies[i], module->name, module);
	}
	g_array_sort(ranking, compare_ranked);
	for (unsigned int i = 0; i < ranking->len; i++) {
		const struct ranked *ranked = &g_array_index(ranking, struct ranked, i);
		const struct module *module = ranked->subject;
		const struct mapping *mapping = module->mapping;
		bool is_file = mapping->kind == MAPPING_FILE || mapping->kind == MAPPING_UNKNOWN;

		add_tally_row(table, selection, ranked->tally);
		table_put_ratios(table, ratios, module->index);
		table_put_text(table, code_describe_names(mapping));
		table_put_text(table, module->name);
		table_put_text(table, is_file ? mapping->path : NULL);
		table_put_text(table, module->several_builds ? NULL : mapping->build_id);
	}
	table_scale_bars(table);
	return table;
}

/* Where libraries fill the table, this line still says which of the user's functions are hot. */
static void describe_own(const struct selection *selection, struct document *document,
			 const struct tally *tallies, const struct amount *charged)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct frame *hottest[HEAD_OWN_FUNCTIONS + 1] = {};
	int64_t in_libraries = 0;

	for (unsigned int i = 0; i < selection->frames->len; i++) {
		unsigned int place = HEAD_OWN_FUNCTIONS;

		if (charged[i].weight <= 0)
			continue;
		in_libraries += charged[i].weight - tallies[i].self.weight;
		for (; place && (!hottest[place - 1] ||
				 charged[hottest[place - 1]->index].weight < charged[i].weight);
		     place--)
			hottest[place] = hottest[place - 1];
		hottest[place] = selection->frames->pdata[i];
	}
	for (unsigned int i = 0; i < HEAD_OWN_FUNCTIONS && hottest[i]; i++) {
		const char *name = own_column_name(document, hottest[i]);

		if (!name)
			break;
		g_string_append_printf(text, "%s ", name);
		display_percent(text, selection_share(selection, charged[hottest[i]->index]).real);
		g_string_append(text, ", ");
	}
	if (text->len && in_libraries > selection->selected.weight / HEAD_OWN_ONE_IN)
		document_add_text(document, NULL, "Own code",
				  g_string_append(text, "with libraries (--own)")->str);
}

static struct table *add_functions(struct selection *selection, struct document *document,
				   bool with_head)
{
	struct table *table = document_add_table(document, "functions", "Functions");
	g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(struct ranked));
	g_autofree struct leader *callers = g_new0(struct leader, selection->frames->len);
	g_autofree struct amount *charged = g_new0(struct amount, selection->frames->len);
	g_autofree struct tally *tallies = tally_frames(selection,
							&(struct own_tallies){ callers, charged });
	g_autoptr(Ratios) ratios = ratios_new(selection, RATIOS_BY_FRAME);

	if (with_head)
		describe_own(selection, document, tallies, charged);
	add_tally_columns(table, selection);
	table_add_ratios(table, ratios);
	table_add_frame(table);
	table_add_column(table, "file", NULL, COLUMN_TEXT);
	table_add_own(table);

	for (unsigned int i = 0; i < selection->frames->len; i++) {
		const struct frame *frame = selection->frames->pdata[i];

		if (frame->listed && (has_amount(&tallies[i]) || ratios_have_any(ratios, i)))
			rank(ranking, &tallies[i], frame->name, frame);
	}
	g_array_sort(ranking, compare_ranked);
	for (unsigned int i = 0; i < ranking->len; i++) {
		const struct ranked *ranked = &g_array_index(ranking, struct ranked, i);
		const struct frame *frame = ranked->subject;

		add_tally_row(table, selection, ranked->tally);
		table_put_ratios(table, ratios, frame->index);
		table_put_frame(table, frame);
		table_put_text(table, frame->function ? frame->function->file : NULL);
		table_put_own(table, &callers[frame->index], ranked->tally->self.weight, frame);
	}
	for (unsigned int i = 0; i < selection->frames->len; i++)
		leader_clear(&callers[i]);
	table_scale_bars(table);
	return table;
}

struct table *code_add_functions(struct selection *selection, struct document *document)
{
	return add_functions(selection, document, false);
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
	struct table *table = add_functions(selection, document, true);

	table->in_csv = true;
	table->top = top;
	return table;
}

bool overview_build(struct selection *selection, struct document *document, GError **error)
{
	struct table *programs;

	if (profile_has_waits(selection->profile) && selection->measure.ticks)
		waits_add_longest(selection, document, OVERVIEW_WAITS);
	programs = labels_add_crowded_programs(selection, document);
	if (programs)
		programs->top = OVERVIEW_PROGRAMS;
	code_add_modules(selection, document)->top = OVERVIEW_MODULES;
	add_hottest_functions(selection, document, OVERVIEW_FUNCTIONS);
	return true;
}

bool summary_build(struct selection *selection, struct document *document, GError **error)
{
	struct table *programs = labels_add_crowded_programs(selection, document);

	if (programs) {
		programs->top = SUMMARY_PROGRAMS;
		programs->top_is_final = true;
	}
	add_hottest_functions(selection, document, SUMMARY_FUNCTIONS)->top_is_final = true;
	return true;
}
