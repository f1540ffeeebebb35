// SPDX-License-Identifier: MIT
/*
 * The view remarks: what the compiler failed to do, by ticks. A tick is in the self of the innermost
 * loop or call that it is in. So a function that is called once and then loops for a second counts
 * for its loop, and not for the call, which inlining could not have made any faster.
 */
#include <string.h>

#include "base/demangle.h"
#include "formats/brief_name.h"
#include "formats/display.h"
#include "remarks/commentary.h"
#include "views/views.h"

#define MAX_FACTS 3
#define MAX_LACKS 3
/* Code without a record is worth a warning from this share of the ticks on. */
#define LEAST_LACK_PERCENT 1

/* One row. Copies of a loop or a call share it if they fared alike. */
struct failure {
	const struct verdict *verdict;
	const struct module *module;
	const char *compiler;
	struct tally tally;
};

/* What a location's ticks count for. */
struct site {
	bool is_known;
	bool is_listed;
	struct spot spot;
	struct failure *loop; /* NULL unless the innermost loop with a verdict failed */
	GPtrArray *loops; /* all failed loops around it; may be NULL */
	struct failure *call;
};

struct lack {
	const char *text;
	struct tally tally;
};

struct ranking {
	struct selection *selection;
	struct commentary *commentary;
	struct site *sites; /* by location */
	GHashTable *by_key;
	GPtrArray *failures;
	GHashTable *lacks; /* by text */
	bool any_record;
	struct amount explained; /* the self of all failures */
};

static struct failure *failure_of(struct ranking *ranking, const struct location *location,
				  const struct spot *spot, const struct verdict *verdict)
{
	const struct module *module = selection_module(ranking->selection, location->mapping);
	g_autofree char *text = NULL, *key = NULL;
	struct failure *failure;

	if (!verdict || !verdict->missed)
		return NULL;
	text = verdict_text(verdict);
	key = g_strdup_printf("%u %u %u %s\n%s\n%s", module->index, verdict->at.line,
			      verdict->at.column, verdict->at.file, verdict->function ?: "", text);
	failure = g_hash_table_lookup(ranking->by_key, key);
	if (!failure) {
		failure = g_new(struct failure, 1);
		*failure = (struct failure){ verdict, module,
					     .compiler = spot->unit->origin->unit.producer };
		g_hash_table_insert(ranking->by_key, g_steal_pointer(&key), failure);
		g_ptr_array_add(ranking->failures, failure);
	}
	return failure;
}

static void find_failures(struct ranking *ranking, const struct location *location,
			  struct site *site)
{
	const struct spot *spot = &site->spot;
	const struct loops *loops = spot->body->loops;
	bool is_innermost = true;

	site->loops = g_ptr_array_new();
	site->call = failure_of(ranking, location, spot,
				spot->verdicts->by_instruction[spot->instruction]);
	for (uint32_t loop = loops->innermost[spot->instruction]; loop != NO_LOOP;
	     loop = loops_parent(loops, loop)) {
		const struct verdict *verdict = spot->verdicts->by_loop[loop];
		struct failure *failure = failure_of(ranking, location, spot, verdict);

		if (failure)
			g_ptr_array_add(site->loops, failure);
		if (is_innermost)
			site->loop = failure;
		is_innermost &= !verdict;
	}
}

static const struct site *site_of(struct ranking *ranking, const struct location *location)
{
	struct site *site = &ranking->sites[location->index];
	struct frames own;

	if (site->is_known)
		return site;
	site->is_known = true;
	own = selection_location(ranking->selection, location);
	for (unsigned int i = 0; i < own.depth; i++)
		site->is_listed |= own.frames[i]->listed;
	if (!site->is_listed)
		return site;
	site->spot = commentary_find(ranking->commentary, location);
	if (site->spot.verdicts) {
		ranking->any_record = true;
		find_failures(ranking, location, site);
	}
	return site;
}

/* Whether a tick at @leaf is in the function that @call leads to, and in none of its loops. */
static bool is_cost_of_call(struct ranking *ranking, const struct site *call,
			    const struct location *leaf)
{
	uint64_t target = body_instruction(call->spot.body, call->spot.instruction)->target;
	struct binary *binary = call->spot.body->binary;
	struct spot callee = commentary_find_code(ranking->commentary, leaf);

	if (!callee.body || callee.body->loops->innermost[callee.instruction] != NO_LOOP)
		return false;
	/* Otherwise the callee has gone on to this function by a tail call. */
	return (callee.body->binary == binary && callee.body->address == target) ||
	       g_str_has_suffix(body_locate(binary, target)->item, "@plt");
}

static void note_lack(struct ranking *ranking, const char *text, const struct sample *sample,
		      uint32_t level)
{
	struct amount amount = selection_amount(ranking->selection, sample);
	struct lack *lack = g_hash_table_lookup(ranking->lacks, text);

	if (!lack) {
		lack = g_new0(struct lack, 1);
		lack->text = text;
		g_hash_table_insert(ranking->lacks, (char *)text, lack);
	}
	tally_add_total(&lack->tally, sample, amount);
	if (!level)
		amount_add(&lack->tally.self, amount);
}

static struct failure *innermost_failure(struct ranking *ranking, const struct stack *stack)
{
	const struct location *leaf = stack->locations[0];
	const struct site *site = site_of(ranking, leaf), *caller;

	/* With --own, a library's ticks stand at the call that led there. */
	if (site->call && (leaf->kind == LOCATION_RETURN || !site->loop))
		return site->call;
	if (site->loop || stack->depth == 1 || stack->locations[1]->kind == LOCATION_INTERRUPTED)
		return site->loop;
	caller = site_of(ranking, stack->locations[1]);
	return caller->call && is_cost_of_call(ranking, caller, leaf) ? caller->call : NULL;
}

static void tally_place(const struct sample *sample, uint32_t level, void *data)
{
	struct ranking *ranking = data;
	const struct site *site = site_of(ranking, sample->stack->locations[level]);
	struct amount amount = selection_amount(ranking->selection, sample);
	struct failure *innermost = level ? NULL : innermost_failure(ranking, sample->stack);

	if (innermost) {
		amount_add(&innermost->tally.self, amount);
		amount_add(&ranking->explained, amount);
	}
	if (!level && site->spot.unit)
		site->spot.unit->weight += amount.weight;
	if (site->call)
		tally_add_total(&site->call->tally, sample, amount);
	for (unsigned int i = 0; site->loops && i < site->loops->len; i++)
		tally_add_total(&((struct failure *)site->loops->pdata[i])->tally, sample, amount);
	if (site->spot.lack)
		note_lack(ranking, site->spot.lack, sample, level);
}

static int compare_tallies(const struct tally *a, const struct tally *b)
{
	if (a->self.weight != b->self.weight)
		return a->self.weight > b->self.weight ? -1 : 1;
	return (a->total.weight < b->total.weight) - (a->total.weight > b->total.weight);
}

static int compare_failures(const void *left, const void *right)
{
	const struct failure *a = *(struct failure *const *)left;
	const struct failure *b = *(struct failure *const *)right;

	return compare_tallies(&a->tally, &b->tally)			?:
		       strcmp(a->verdict->at.file, b->verdict->at.file) ?:
		       (a->verdict->at.line > b->verdict->at.line) -
			       (a->verdict->at.line < b->verdict->at.line);
}

static int compare_lacks(const void *left, const void *right)
{
	const struct lack *a = left, *b = right;

	return compare_tallies(&a->tally, &b->tally) ?: strcmp(a->text, b->text);
}

static struct table *add_table(struct selection *selection, struct document *document)
{
	struct table *table = document_add_table(document, "remarks",
						 "What the compiler did not do");

	table->in_csv = true;
	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	/* The remarks need the room more than the time does. */
	g_array_index(table->columns, struct column, table->columns->len - 1).title = NULL;
	table_add_amount(table, selection, "total", "Total", AMOUNT_UNSEEN);
	table_add_column(table, NULL, "Total", selection->measure.type)->dispensable =
		DROP_SECOND_VALUE;
	table_add_bar(table, selection);
	table_add_column(table, "file", NULL, COLUMN_TEXT);
	table_add_column(table, "line", NULL, COLUMN_ID);
	table_add_column(table, "column", NULL, COLUMN_ID);
	table_add_column(table, "remark", NULL, COLUMN_TEXT);
	table_add_column(table, "kind", NULL, COLUMN_TEXT);
	table_add_column(table, "callee", NULL, COLUMN_TEXT);
	table_add_column(table, "reason", NULL, COLUMN_TEXT);
	listing_add_frame(table);
	table_add_column(table, "compiler", NULL, COLUMN_TEXT);
	table_add_column(table, NULL, "Place and remark", COLUMN_TEXT);
	return table;
}

static void add_row(struct table *table, const struct selection *selection,
		    const struct failure *failure)
{
	const struct verdict *verdict = failure->verdict;
	g_autofree char *text = verdict_text(verdict);
	g_autofree char *file = g_path_get_basename(verdict->at.file);
	g_autofree char *demangled = verdict->function ? demangle(verdict->function) : NULL;
	const char *function = demangled ?: verdict->function;
	g_autofree char *bare = function ? brief_name_bare(function) : NULL;
	struct document *document = table->document;

	table_add_row(table)->notes = document_printf(document, "%s", text);
	table_put_amount(table, selection, failure->tally.self);
	table_put_amount(table, selection, failure->tally.total);
	table_put_number(table, failure->tally.total.value);
	table_put_bar(table, failure->tally.self);
	table_put_text(table, verdict->at.file);
	table_put_number(table, verdict->at.line);
	table_put(table, verdict->at.column ? cell_number(verdict->at.column) : (struct cell){});
	table_put_text(table, text);
	table_put_text(table, verdict->kind == REMARK_INLINE ? "inline" : "vectorize");
	table_put_text(table, verdict->callee);
	table_put_text(table, verdict->reason);
	table_put_text(table, failure->module->name);
	table_put_text(table, function);
	table_put_text(table, failure->compiler);
	table_put_text(table, document_printf(document, "%s:%u%s%s", file, verdict->at.line,
					      bare ? " in " : "", bare ?: ""));
}

static void describe_coverage(const struct ranking *ranking, struct document *document)
{
	const struct selection *selection = ranking->selection;
	g_autoptr(GString) text = g_string_new(NULL);

	display_percent(text, selection_share(selection, ranking->explained).real);
	g_string_append_printf(text, " of the %s are in loops and calls that were not optimised",
			       selection->measure.noun);
	document_add_text(document, NULL, "Missed", text->str);
}

static void warn_of_lacks(struct listing *listing, const GList *lacks)
{
	const struct selection *selection = listing->selection;

	for (unsigned int i = 0; lacks && i <= MAX_LACKS; lacks = lacks->next, i++) {
		const struct lack *lack = lacks->data;
		double percent = selection_share(selection, lack->tally.self).real;
		g_autoptr(GString) share = g_string_new(NULL);

		if (percent < LEAST_LACK_PERCENT)
			return;
		display_percent(share, percent);
		if (i < MAX_LACKS)
			listing_warn(listing, "no remarks for %s of the %s: %s", share->str,
				     selection->measure.noun, lack->text);
		else
			listing_warn(listing, "further code has no remarks either");
	}
}

static bool explain_no_records(const struct selection *selection, const GList *lacks,
			       GError **error)
{
	if (lacks)
		return error_fail(error, "%s", ((struct lack *)lacks->data)->text);
	if (selection->unmatched->len)
		return error_fail(error, "there is nothing to list, as %s",
				  (char *)selection->unmatched->pdata[0]);
	return error_fail(error, "no samples are in a program or library of your own; remarks need "
				 "one that GCC or Clang built with -g -fsave-optimization-record");
}

static bool report_ranking(struct ranking *ranking, struct listing *listing, GError **error)
{
	g_autoptr(GList) lacks = g_list_sort(g_hash_table_get_values(ranking->lacks),
					     compare_lacks);
	struct selection *selection = ranking->selection;
	struct document *document = listing->document;
	struct table *table;

	if (!ranking->any_record)
		return explain_no_records(selection, lacks, error);
	table = add_table(selection, document);
	g_ptr_array_sort(ranking->failures, compare_failures);
	for (unsigned int i = 0; i < ranking->failures->len; i++)
		add_row(table, selection, ranking->failures->pdata[i]);
	table_scale_bars(table);
	commentary_describe_units(ranking->commentary, MAX_FACTS);
	describe_coverage(ranking, document);
	warn_of_lacks(listing, lacks);
	if (!table->rows->len)
		document_hint(document, "a compiler has remarks only on what it tried; it "
					"vectorises from -O2 on, and GCC does more at -O3");
	if (!selection_has_stacks(selection))
		document_hint(document, "the profile has no stacks, so a call has none of its "
					"callee's ticks");
	return true;
}

bool remarks_build(struct selection *selection, struct document *document, GError **error)
{
	g_autoptr(Listing) listing = listing_new(selection, document, error);
	g_autoptr(Commentary) commentary = listing ? commentary_new(listing, false) : NULL;
	unsigned int nr_sites = selection->profile->locations->len;
	g_autofree struct site *sites = g_new0(struct site, nr_sites);
	g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) lacks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	struct ranking ranking = { selection, commentary, sites, by_key, failures, .lacks = lacks };

	if (!listing)
		return false;
	listing_add_up(listing, tally_place, &ranking);
	for (unsigned int i = 0; i < nr_sites; i++)
		g_clear_pointer(&sites[i].loops, g_ptr_array_unref);
	return report_ranking(&ranking, listing, error);
}
