// SPDX-License-Identifier: MIT
#include "top/sheet.h"

#include <inttypes.h>
#include <string.h>

#include "formats/display.h"
#include "top/styled.h"

/* Formatting is most of the cost of a refresh, so rows far below the screen are put off. */
#define LEAST_FORMATTED 100

static void clear_line(void *line)
{
	g_free(((struct sheet_line *)line)->text);
}

static struct sheet *sheet_new(void)
{
	struct sheet *sheet = g_new0(struct sheet, 1);

	sheet->lines = g_array_new(false, false, sizeof(struct sheet_line));
	g_array_set_clear_func(sheet->lines, clear_line);
	return sheet;
}

static void add_line(struct sheet *sheet, struct sheet_line line)
{
	g_array_append_val(sheet->lines, line);
}

static void add_text(struct sheet *sheet, char **lines)
{
	for (char **line = lines; *line; line++)
		add_line(sheet, (struct sheet_line){ SHEET_TEXT, .text = *line });
	g_free((void *)lines);
}

static void add_title(struct sheet *sheet, const char *title)
{
	struct text_capture capture;

	text_capture_begin(&capture, &sheet->output);
	text_write_paragraph("", STYLE_BOLD, 0, title, &capture.output);
	add_text(sheet, text_capture_end(&capture));
}

static void add_rows(struct sheet *sheet, const struct table *table, const char *only)
{
	for (unsigned int i = 0; i < table->rows->len; i++) {
		struct sheet_line line = { SHEET_ROW, table, .row = table_row(table, i) };

		if (only && !sheet_matches(&line, only))
			continue;
		add_line(sheet, line);
		sheet->nr_rows++;
	}
}

struct sheet *sheet_of_document(const struct document *document, const char *only, bool with_titles,
				const struct output *output)
{
	struct sheet *sheet = sheet_new();

	sheet->output = *output;
	for (unsigned int i = 0; i < document->tables->len; i++) {
		const struct table *table = document->tables->pdata[i];
		bool is_first = !sheet->lines->len;

		if (table->programs_only)
			continue;
		if (!is_first)
			add_line(sheet, (struct sheet_line){ .kind = SHEET_GAP });
		if (with_titles)
			add_title(sheet, table->title);
		add_line(sheet, (struct sheet_line){ SHEET_HEADINGS, .table = table });
		sheet->pinned = is_first ? sheet->lines->len : 0;
		add_rows(sheet, table, only);
	}
	return sheet;
}

struct sheet *sheet_of_text(char **lines)
{
	struct sheet *sheet = sheet_new();

	add_text(sheet, lines);
	sheet->formatted = sheet->lines->len;
	return sheet;
}

void sheet_free(struct sheet *sheet)
{
	if (sheet)
		g_array_unref(sheet->lines);
	g_free(sheet);
}

static void free_excerpt(void *table)
{
	g_ptr_array_unref(((struct table *)table)->rows);
	g_free(table);
}

/* Copies of the tables, with only their headings and the rows that are to be formatted. */
static GPtrArray *make_excerpts(const struct sheet *sheet)
{
	GPtrArray *excerpts = g_ptr_array_new_with_free_func(free_excerpt);
	GPtrArray *rows = NULL;

	for (unsigned int i = 0; i < sheet->formatted; i++) {
		const struct sheet_line *line = sheet_line(sheet, i);

		if (line->kind == SHEET_HEADINGS) {
			struct table excerpt = { .columns = line->table->columns,
						 .rows = g_ptr_array_new() };

			rows = excerpt.rows;
			g_ptr_array_add(excerpts, g_memdup2(&excerpt, sizeof(excerpt)));
		} else if (line->kind == SHEET_ROW) {
			g_ptr_array_add(rows, (void *)line->row);
		}
	}
	return excerpts;
}

/* The text format writes one line for each gap, for the headings and for each row. */
void sheet_format(struct sheet *sheet, unsigned int end)
{
	g_autoptr(GPtrArray) excerpts = NULL;
	struct text_capture capture;
	g_auto(GStrv) texts = NULL;

	if (MIN(end, sheet->lines->len) <= sheet->formatted)
		return;
	sheet->formatted = MIN(MAX(2 * end, LEAST_FORMATTED) + sheet->pinned, sheet->lines->len);
	excerpts = make_excerpts(sheet);
	text_capture_begin(&capture, &sheet->output);
	if (excerpts->len)
		text_write_tables((struct table **)excerpts->pdata, excerpts->len, &capture.output);
	texts = text_capture_end(&capture);
	for (unsigned int i = 0, next = 0; i < sheet->formatted; i++) {
		struct sheet_line *line = sheet_line(sheet, i);

		if (line->kind == SHEET_TEXT)
			continue;
		g_free(line->text);
		line->text = g_strdup(texts[next] ? texts[next++] : "");
	}
}

const struct cell *sheet_cell(const struct sheet_line *line, const char *key)
{
	for (unsigned int i = 0; line->row && i < line->table->columns->len; i++) {
		if (!g_strcmp0(table_column(line->table, i)->key, key))
			return line->row->cells[i].present ? &line->row->cells[i] : NULL;
	}
	return NULL;
}

const char *sheet_cell_text(const struct sheet_line *line, const char *key)
{
	const struct cell *cell = sheet_cell(line, key);

	return cell ? cell->text : NULL;
}

static bool is_name(const struct column *column)
{
	return column->type == COLUMN_TEXT || column->type == COLUMN_ID ||
	       column->type == COLUMN_OFFSET;
}

bool sheet_matches(const struct sheet_line *line, const char *text)
{
	g_autoptr(GString) shown = g_string_new(NULL);

	for (unsigned int i = 0; line->row && i < line->table->columns->len; i++) {
		const struct column *column = table_column(line->table, i);

		/* How well a module is named is no part of its name, nor is a function's caller. */
		if (!column->title || !is_name(column) || column->is_aside ||
		    !g_strcmp0(column->key, "names"))
			continue;
		display_cell(shown, column->type, &line->row->cells[i]);
		g_string_append_c(shown, '\n');
	}
	return strcasestr(shown->str, text);
}

char *sheet_identify(const struct sheet_line *line)
{
	static const char *const texts[] = { "relation", "module", "function", "file", "process" };
	static const char *const numbers[] = { "pid", "tid", "line", "address" };
	GString *identity = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_string_append_printf(identity, "%s\n", sheet_cell_text(line, texts[i]) ?: "");
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		const struct cell *cell = sheet_cell(line, numbers[i]);

		g_string_append_printf(identity, "%" PRId64 "\n", cell ? cell->number : 0);
	}
	return g_string_free(identity, false);
}
