// SPDX-License-Identifier: MIT
#include "formats/document.h"

#define STRING_CHUNK_SIZE (16 << 10)

static const char *keep(struct document *document, const char *text)
{
	return text ? g_string_chunk_insert_const(document->strings, text) : NULL;
}

static G_GNUC_PRINTF(2, 0) const
	char *keep_printed(struct document *document, const char *format, va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);

	return keep(document, text);
}

static void table_free(void *data)
{
	struct table *table = data;

	g_array_unref(table->columns);
	g_ptr_array_unref(table->rows);
	g_free(table);
}

struct document *document_new(const char *name)
{
	struct document *document = g_new0(struct document, 1);

	document->strings = g_string_chunk_new(STRING_CHUNK_SIZE);
	document->name = keep(document, name);
	document->title = document->name;
	document->facts = g_array_new(false, false, sizeof(struct fact));
	document->warnings = g_ptr_array_new();
	document->hints = g_ptr_array_new();
	document->tables = g_ptr_array_new_with_free_func(table_free);
	return document;
}

void document_free(struct document *document)
{
	if (!document)
		return;
	g_array_unref(document->facts);
	g_ptr_array_unref(document->warnings);
	g_ptr_array_unref(document->hints);
	g_ptr_array_unref(document->tables);
	g_string_chunk_free(document->strings);
	g_free(document);
}

const char *document_printf(struct document *document, const char *format, ...)
{
	const char *text;
	va_list args;

	va_start(args, format);
	text = keep_printed(document, format, args);
	va_end(args);
	return text;
}

static struct cell text_cell(struct document *document, const char *text)
{
	if (!text || !*text)
		return (struct cell){};
	return (struct cell){ .present = true, .text = keep(document, text) };
}

void document_add_text(struct document *document, const char *key, const char *title,
		       const char *text)
{
	struct fact fact = {
		.column = { .key = keep(document, key), .title = keep(document, title) },
		.cell = text_cell(document, text),
	};

	g_array_append_val(document->facts, fact);
}

void document_add_fact(struct document *document, const char *key, enum column_type type,
		       struct cell cell)
{
	struct fact fact = { .column = { .key = keep(document, key), .type = type }, .cell = cell };

	g_array_append_val(document->facts, fact);
}

void document_warn(struct document *document, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(document->warnings, (char *)keep_printed(document, format, args));
	va_end(args);
}

void document_hint(struct document *document, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(document->hints, (char *)keep_printed(document, format, args));
	va_end(args);
}

struct table *document_add_table(struct document *document, const char *name, const char *title)
{
	struct table *table = g_new0(struct table, 1);

	table->document = document;
	table->name = keep(document, name);
	table->title = keep(document, title);
	table->columns = g_array_new(false, false, sizeof(struct column));
	table->rows = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(document->tables, table);
	return table;
}

struct table *document_add_sides(struct document *document, const char *title, const char *left,
				 const char *right)
{
	struct table *table = document_add_table(document, "sides", title);

	table->has_sides = table->fixed = true;
	table_add_column(table, NULL, left, COLUMN_TEXT);
	table_add_column(table, NULL, right, COLUMN_TEXT);
	return table;
}

struct column *table_add_column(struct table *table, const char *key, const char *title,
				enum column_type type)
{
	struct column column = {
		.key = keep(table->document, key),
		.title = keep(table->document, title),
		.type = type,
	};

	g_assert(!table->rows->len);
	g_array_append_val(table->columns, column);
	return &g_array_index(table->columns, struct column, table->columns->len - 1);
}

struct row *table_add_row(struct table *table)
{
	struct row *row = g_malloc0(sizeof(*row) + table->columns->len * sizeof(struct cell));

	g_ptr_array_add(table->rows, row);
	table->next_cell = 0;
	return row;
}

void table_put(struct table *table, struct cell cell)
{
	struct row *row = g_ptr_array_index(table->rows, table->rows->len - 1);

	g_assert(table->next_cell < table->columns->len);
	row->cells[table->next_cell++] = cell;
}

void table_put_text(struct table *table, const char *text)
{
	table_put(table, text_cell(table->document, text));
}

void table_put_focused(struct table *table, const char *text, struct focus focus)
{
	struct cell cell = text_cell(table->document, text);

	cell.focus = focus;
	table_put(table, cell);
}
