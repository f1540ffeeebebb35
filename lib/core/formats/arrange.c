// SPDX-License-Identifier: MIT
/* Sorting and shortening the tables of a document. */
#include <string.h>

#include "formats/document.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct sort_key {
	unsigned int column;
	enum column_type type;
};

/* Amounts go from large to small; names and places go upward; empty cells come last. */
static int compare_rows(const void *left, const void *right, void *data)
{
	const struct sort_key *key = data;
	const struct cell *a = &(*(struct row *const *)left)->cells[key->column];
	const struct cell *b = &(*(struct row *const *)right)->cells[key->column];

	if (!a->present || !b->present)
		return b->present - a->present;
	switch (key->type) {
	case COLUMN_TEXT:
		return strcmp(a->text, b->text);
	case COLUMN_ID:
		return COMPARE(a->number, b->number);
	case COLUMN_OFFSET:
		return COMPARE((uint64_t)a->number, (uint64_t)b->number);
	case COLUMN_COUNT:
	case COLUMN_NANOSECONDS:
	case COLUMN_BYTES:
		return COMPARE(b->number, a->number);
	default:
		return COMPARE(b->real, a->real);
	}
}

/* GLib's sort is stable, so rows that tie stay as they were. */
static bool sort_rows(struct table *table, const char *name)
{
	for (unsigned int i = 0; name && i < table->columns->len; i++) {
		const struct column *column = table_column(table, i);
		struct sort_key key = { i, column->type };

		if (column->key && !g_ascii_strcasecmp(column->key, name)) {
			g_ptr_array_sort_with_data(table->rows, compare_rows, &key);
			return true;
		}
	}
	return false;
}

static void shorten(struct table *table, uint64_t top)
{
	if (table->rows->len <= top)
		return;
	table->omitted += table->rows->len - top;
	g_ptr_array_set_size(table->rows, (int)top);
}

static bool refuse_sort(const struct table *table, const char *sort, GError **error)
{
	g_autoptr(GString) keys = g_string_new(NULL);

	if (!table)
		return error_usage(error, "this view has an order of its own; leave out --sort");
	for (unsigned int i = 0; i < table->columns->len; i++) {
		const char *key = table_column(table, i)->key;

		if (key)
			g_string_append_printf(keys, "%s%s", keys->len ? ", " : "", key);
	}
	return error_usage(error, "cannot sort by '%s'; the columns are %s", sort, keys->str);
}

bool document_arrange(struct document *document, const char *sort, uint64_t top,
		      uint64_t default_top, GError **error)
{
	const struct table *sortable = NULL;
	bool sorted = false;

	for (unsigned int i = 0; i < document->tables->len; i++) {
		struct table *table = document->tables->pdata[i];

		if (table->fixed)
			continue;
		sortable = table;
		sort_rows(table, table->order);
		sorted |= sort_rows(table, sort);
		shorten(table, top ?: table->top ?: default_top);
	}
	return !sort || sorted || refuse_sort(sortable, sort, error);
}
