// SPDX-License-Identifier: MIT
#include "views/own_column.h"

#include "formats/brief_name.h"
#include "views/tally.h"

/* From this share on, one function passes for the only one. */
#define NEARLY_ALL_PERCENT 95

struct column *table_add_own(struct table *table)
{
	struct column *column;

	table_add_column(table, "own_module", NULL, COLUMN_TEXT);
	table_add_column(table, "own_function", NULL, COLUMN_TEXT);
	table_add_column(table, "own_percent", NULL, COLUMN_PERCENT);
	column = table_add_column(table, NULL, "Own function", COLUMN_TEXT);
	column->is_aside = true;
	return column;
}

const char *own_column_name(struct document *document, const struct frame *frame)
{
	g_autofree char *name = NULL;

	if (!frame->function || frame->function->unnamed)
		return NULL;
	name = brief_name_bare(frame->name);
	return document_printf(document, "%s", name);
}

void table_put_own(struct table *table, const struct leader *own, int64_t weight,
		   const struct frame *shown)
{
	const struct frame *frame = own->key;
	const char *name;
	double percent;

	if (!frame || weight <= 0)
		return;
	percent = 100 * ((double)own->weight / (double)weight);
	table_put_frame(table, frame);
	table_put_real(table, percent);
	name = frame == shown ? NULL : own_column_name(table->document, frame);
	if (name && percent < NEARLY_ALL_PERCENT)
		name = document_printf(table->document, "%s %.0f%%", name, MAX(percent, 1));
	table_put_text(table, name);
}
