// SPDX-License-Identifier: MIT
/* The tables of a diff. For programs they all have the same columns. */
#include <math.h>
#include <string.h>

#include "diff/parts.h"
#include "profile/timers.h"
#include "views/tally.h"

#define BRIEF_MODULES 10
#define BRIEF_FUNCTIONS 20
#define BRIEF_UNMATCHED 10

struct cell diff_amount_cell(double amount)
{
	if (!(fabs(amount) < 0x1p63))
		return (struct cell){};
	return cell_number(llround(amount));
}

static struct cell signed_cell(struct cell cell)
{
	cell.shows_sign = true;
	return cell;
}

static struct cell finite_cell(double real)
{
	return isfinite(real) ? cell_real(real) : (struct cell){};
}

/* Rounded away from 0, so that it stays on the side that its verdict says. */
static struct cell bound_cell(double bound)
{
	return signed_cell(diff_amount_cell(copysign(ceil(fabs(bound)), bound)));
}

/* In percent, as finely as it is shown, and never as "-0.0%". */
static double growth(double ratio)
{
	return round(1000 * (ratio - 1)) / 10 + 0.0;
}

static void add_column(struct table *table, const char *key, const char *title,
		       enum column_type type, unsigned int dispensable)
{
	table_add_column(table, key, title, type)->dispensable = dispensable;
}

/* For programs, timers are the functions of one module. */
static bool is_of_timers(const struct diff *diff)
{
	return diff->runs->len && profile_is_timers(diff->summaries[diff_run(diff, 0)->side]);
}

static struct table *add_table(const struct diff *diff, struct document *document, const char *name,
			       const char *title)
{
	struct table *table = document_add_table(document, name, title);
	bool changes = strcmp(name, "unmatched") != 0;
	bool has_intervals = changes && design_evidence(diff->design) != EVIDENCE_NONE;
	bool delta = changes && !diff->options.ratio, ratio = changes && diff->options.ratio;

	table->in_csv = true;
	add_column(table, "level", NULL, COLUMN_TEXT, 0);
	add_column(table, "before", "Before", diff->type, changes ? DROP_DETAIL : 0);
	add_column(table, "after", "After", diff->type, changes ? DROP_SECOND_VALUE : 0);
	add_column(table, "delta", delta ? "Delta" : NULL, diff->type, 0);
	add_column(table, "delta_low", delta && has_intervals ? "Low" : NULL, diff->type, 0);
	add_column(table, "delta_high", delta && has_intervals ? "High" : NULL, diff->type, 0);
	add_column(table, "ratio", ratio ? "Ratio" : NULL, COLUMN_REAL, 0);
	add_column(table, "ratio_low", ratio && has_intervals ? "Low" : NULL, COLUMN_REAL, 0);
	add_column(table, "ratio_high", ratio && has_intervals ? "High" : NULL, COLUMN_REAL, 0);
	add_column(table, NULL, delta ? "Change" : NULL, COLUMN_PERCENT, DROP_TIME);
	add_column(table, NULL, changes && diff->options.report.histogram ? "" : NULL, COLUMN_BAR,
		   0);
	add_column(table, "verdict", has_intervals ? "Verdict" : NULL, COLUMN_TEXT, 0);
	add_column(table, "unit", NULL, COLUMN_TEXT, 0);
	add_column(table, "module", is_of_timers(diff) || diff->options.rows ? NULL : "Module",
		   COLUMN_TEXT, strcmp(name, "modules") ? DROP_MODULE : 0);
	add_column(table, "file", "File", COLUMN_TEXT, DROP_TIME);
	add_column(table, "function",
		   is_of_timers(diff) ? "Timer" : regroup_title(diff->options.rows, false),
		   COLUMN_TEXT, 0);
	return table;
}

static void add_measured_row(struct table *table, const char *level, const struct diff_row *row,
			     const char *verdict, const char *unit)
{
	const struct change *change = &row->cost.change;

	table_add_row(table)->strong = change->verdict != VERDICT_INCONCLUSIVE;
	table_put_text(table, level);
	table_put(table, diff_amount_cell(change->means[BEFORE]));
	table_put(table, diff_amount_cell(change->means[AFTER]));
	table_put(table, signed_cell(diff_amount_cell(change->delta.value)));
	table_put(table, bound_cell(change->delta.low));
	table_put(table, bound_cell(change->delta.high));
	table_put(table, finite_cell(change->ratio.value));
	table_put(table, finite_cell(change->ratio.low));
	table_put(table, finite_cell(change->ratio.high));
	table_put(table, signed_cell(finite_cell(growth(change->ratio.value))));
	table_put(table, finite_cell(fabs(change->delta.value)));
	table_put_text(table, verdict);
	table_put_text(table, unit);
	table_put_text(table, row->module ? row->module->name : NULL);
	table_put_text(table, row->file);
	table_put_text(table, row->function);
}

static void add_row(const struct diff *diff, struct table *table, const char *level,
		    const struct diff_row *row)
{
	add_measured_row(table, level, row, diff_verdict_name(diff, row->cost.change.verdict),
			 diff->value.unit);
}

/* People have them in the head. */
static void add_figures(const struct diff *diff, struct document *document)
{
	struct table *table = add_table(diff, document, "figures", NULL);

	table->fixed = true;
	table->programs_only = true;
	for (const struct diff_figure *figure = diff->figures; figure < diff->figures + NR_FIGURES;
	     figure++) {
		if (diff_has_figure(diff, figure))
			add_measured_row(table, figure->name, &figure->row,
					 diff_figure_verdict(figure,
							     figure->row.cost.change.verdict),
					 figure->type == COLUMN_BYTES ? "bytes" : "nanoseconds");
	}
}

/* A change that may be chance says less about a row than its size does. */
static double importance(const struct diff_row *row)
{
	const struct change *change = &row->cost.change;
	bool may_be_chance = change->verdict == VERDICT_INCONCLUSIVE && !isnan(change->delta.low);

	if (row->unmatched || may_be_chance)
		return fmax(change->means[BEFORE], change->means[AFTER]);
	return fabs(change->delta.value);
}

static int compare_rows(const void *left, const void *right)
{
	const struct diff_row *a = *(struct diff_row *const *)left;
	const struct diff_row *b = *(struct diff_row *const *)right;
	int order = (a->cost.change.verdict == VERDICT_INCONCLUSIVE) -
		    (b->cost.change.verdict == VERDICT_INCONCLUSIVE);

	if (order)
		return order;
	if (importance(a) != importance(b))
		return importance(a) > importance(b) ? -1 : 1;
	return g_strcmp0(a->function, b->function) ?: strcmp(a->module->name, b->module->name);
}

/* If @top is not 0, the table keeps that many rows, or else all that have a verdict. */
static void add_rows(const struct diff *diff, struct table *table, const char *level,
		     const GPtrArray *rows, uint64_t top)
{
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	bool unmatched = !strcmp(level, "unmatched");
	uint64_t verdicts = 0;

	for (unsigned int i = 0; i < rows->len; i++) {
		struct diff_row *row = rows->pdata[i];

		if (row->listed && row->unmatched == unmatched)
			g_ptr_array_add(chosen, row);
	}
	g_ptr_array_sort(chosen, compare_rows);
	for (unsigned int i = 0; i < chosen->len; i++) {
		const struct diff_row *row = chosen->pdata[i];

		add_row(diff, table, level, row);
		verdicts += row->cost.change.verdict != VERDICT_INCONCLUSIVE;
	}
	table->top = top ? MAX(top, verdicts) : 0;
	table->programs_only = (unmatched && !chosen->len) ||
			       ((is_of_timers(diff) || diff->options.rows) &&
				rows == diff->module_rows);
	table_scale_bars(table);
}

static void hide_empty_columns(struct table *table)
{
	for (unsigned int i = 0; i < table->columns->len; i++) {
		bool used = false;

		for (unsigned int row = 0; row < table->rows->len && !used; row++)
			used = table_row(table, row)->cells[i].present;
		if (!used)
			g_array_index(table->columns, struct column, i).title = NULL;
	}
}

static void add_runs(const struct diff *diff, struct document *document)
{
	struct table *table = document_add_table(document, "runs", NULL);

	table->programs_only = true;
	table->fixed = true;
	add_column(table, "side", NULL, COLUMN_TEXT, 0);
	add_column(table, "name", NULL, COLUMN_TEXT, 0);
	add_column(table, "command", NULL, COLUMN_TEXT, 0);
	add_column(table, "total", NULL, COLUMN_COUNT, 0);
	for (unsigned int i = 0; i < diff->runs->len; i++) {
		const struct diff_run *run = diff_run(diff, i);

		table_add_row(table);
		table_put_text(table, diff_side_name(run->side));
		table_put_text(table, run->name);
		table_put_text(table, run->command);
		table_put_number(table, run->total);
	}
}

void diff_add_tables(const struct diff *diff, struct document *document, bool brief)
{
	struct table *total = add_table(diff, document, "total", "Total");

	total->fixed = true;
	add_row(diff, total, "total", &diff->total);
	table_scale_bars(total);
	add_rows(diff, add_table(diff, document, "modules", "Modules"), "module", diff->module_rows,
		 brief ? BRIEF_MODULES : 0);
	add_rows(diff,
		 add_table(diff, document, "functions",
			   is_of_timers(diff) ? "Timers" : regroup_title(diff->options.rows, true)),
		 "function", diff->function_rows, brief ? BRIEF_FUNCTIONS : 0);
	add_rows(diff,
		 add_table(
			 diff, document, "unmatched",
			 "Code without a name to match it by, compared only as part of its module"),
		 "unmatched", diff->function_rows, brief ? BRIEF_UNMATCHED : 0);
	add_figures(diff, document);
	for (unsigned int i = 0; i < document->tables->len; i++)
		hide_empty_columns(document->tables->pdata[i]);
	add_runs(diff, document);
}
