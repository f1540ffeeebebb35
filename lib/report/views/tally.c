// SPDX-License-Identifier: MIT
#include "views/tally.h"

#include <math.h>

void table_add_amount(struct table *table, const struct selection *selection, const char *key,
		      const char *title, enum amount_role role)
{
	struct document *document = table->document;
	const char *share_key = document_printf(document, "%s_percent", key);
	bool timed = profile_measures_time(selection->profile);
	const char *weight_key = NULL, *weight_title = NULL;
	const char *unit = selection->measure.unit, *value_title = title;
	bool seen = role != AMOUNT_UNSEEN;

	if (selection->measure.ticks) {
		weight_key = document_printf(document, "%s_%s", key, timed ? "ns" : "events");
		if (role == AMOUNT_MAIN)
			weight_title = timed ? "Time" : unit ?: "Events";
	} else if (unit && role == AMOUNT_MAIN) {
		value_title = document_printf(document, "%s (%s)", title, unit);
	}
	table_add_column(table, key, seen ? value_title : NULL, selection->measure.type)
		->dispensable = role == AMOUNT_SECOND ? DROP_SECOND_VALUE : 0;
	table_add_column(table, share_key, seen ? document_printf(document, "%s%%", title) : NULL,
			 COLUMN_SHARE);
	table_add_column(table, weight_key, weight_title, timed ? COLUMN_NANOSECONDS : COLUMN_COUNT)
		->dispensable = DROP_TIME;
	if (role == AMOUNT_MAIN)
		table->order = share_key;
}

void table_put_amount(struct table *table, const struct selection *selection, struct amount amount)
{
	table_put_number(table, amount.value);
	table_put(table, selection_share(selection, amount));
	table_put_number(table, amount.weight);
}

void table_add_bar(struct table *table, const struct selection *selection)
{
	table_add_column(table, NULL, selection->options->histogram ? "" : NULL, COLUMN_BAR);
}

void table_put_bar(struct table *table, struct amount amount)
{
	table_put_real(table, (double)amount.weight);
}

void table_scale_bars(struct table *table)
{
	for (unsigned int column = 0; column < table->columns->len; column++) {
		double longest = 1;

		if (table_column(table, column)->type != COLUMN_BAR)
			continue;
		for (unsigned int i = 0; i < table->rows->len; i++)
			longest = fmax(longest, table_row(table, i)->cells[column].real);
		for (unsigned int i = 0; i < table->rows->len; i++)
			((struct row *)table->rows->pdata[i])->cells[column].real /= longest;
	}
}

struct column *table_add_frame(struct table *table)
{
	table_add_column(table, "module", "Module", COLUMN_TEXT)->dispensable = DROP_MODULE;
	return table_add_column(table, "function", "Function", COLUMN_TEXT);
}

void table_put_frame(struct table *table, const struct frame *frame)
{
	table_put_text(table, frame->module ? frame->module->name : NULL);
	table_put_focused(table, frame->name, frame->focus);
}
