// SPDX-License-Identifier: MIT
/* One header row, then raw numbers. Quoting is as in RFC 4180; lines end in a bare newline. */
#include <inttypes.h>
#include <string.h>

#include "formats/display.h"
#include "formats/formats.h"

static void append_text(GString *line, const char *text)
{
	g_autoptr(GString) field = g_string_new(NULL);

	display_text(field, text);
	/* A spreadsheet would run it as a formula. */
	if (strspn(field->str + strspn(field->str, " "), "=+-@"))
		g_string_prepend_c(field, '\'');
	if (strpbrk(field->str, "\",;")) {
		g_string_replace(field, "\"", "\"\"", 0);
		g_string_append_printf(line, "\"%s\"", field->str);
	} else {
		g_string_append(line, field->str);
	}
}

static void append_value(GString *line, enum column_type type, const struct cell *cell)
{
	switch (type) {
	case COLUMN_TEXT:
		append_text(line, cell->text);
		break;
	case COLUMN_OFFSET:
		display_cell(line, type, cell);
		break;
	case COLUMN_COUNT:
	case COLUMN_NANOSECONDS:
	case COLUMN_BYTES:
	case COLUMN_ID:
		g_string_append_printf(line, "%" PRId64, cell->number);
		break;
	case COLUMN_RATIO:
		g_string_append_printf(line, "%.5g", cell->real);
		break;
	default:
		g_string_append_printf(line, "%.4f", cell->real);
	}
}

static void append_cell(GString *line, const struct column *column, const struct cell *cell)
{
	if (cell->present)
		append_value(line, column->type, cell);
	for (int end = 0; column_has_interval(column->type) && end < 2; end++) {
		struct cell bound = cell_real(end ? cell->high : cell->low);

		g_string_append_c(line, ',');
		if (cell->has_interval)
			append_value(line, column->type, &bound);
	}
}

static void append_heading(GString *line, const struct column *column)
{
	append_text(line, column->key);
	if (column_has_interval(column->type))
		g_string_append_printf(line, ",%s_low,%s_high", column->key, column->key);
}

/* The header if @row is NULL. */
static void write_line(const struct table *table, const struct row *row, FILE *stream)
{
	g_autoptr(GString) line = g_string_new(NULL);
	const char *separator = "";

	for (unsigned int i = 0; i < table->columns->len; i++) {
		const struct column *column = table_column(table, i);

		if (!column->key)
			continue;
		g_string_append(line, separator);
		separator = ",";
		if (row)
			append_cell(line, column, &row->cells[i]);
		else
			append_heading(line, column);
	}
	fprintf(stream, "%s\n", line->str);
}

void csv_write(const struct document *document, const struct output *output)
{
	bool has_header = false;

	for (unsigned int i = 0; i < document->tables->len; i++) {
		const struct table *table = document->tables->pdata[i];

		if (!table->in_csv)
			continue;
		if (!has_header)
			write_line(table, NULL, output->stream);
		has_header = true;
		for (unsigned int row = 0; row < table->rows->len; row++)
			write_line(table, table_row(table, row), output->stream);
	}
}
