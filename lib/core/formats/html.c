// SPDX-License-Identifier: MIT
/* A page of plain tables, with no script and nothing to fetch. */
#include "formats/html.h"

#include <inttypes.h>

#include "formats/display.h"

static const char page_head[] =
	"<!DOCTYPE html>\n"
	"<html lang=\"en\">\n"
	"<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width\">\n"
	"<meta http-equiv=\"Content-Security-Policy\""
	" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<style>\n"
	":root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }\n"
	"body { margin: 2em }\n"
	"h1 { font-size: 1.4em } h2 { font-size: 1.1em; margin: 1.6em 0 .4em }\n"
	"dl { display: grid; grid-template-columns: max-content auto; gap: 0 1.5em }\n"
	"dt, .strong { font-weight: 600 } dd { margin: 0 }\n"
	"table { border-collapse: collapse }\n"
	"th, td { padding: .1em .7em; text-align: left; vertical-align: top }\n"
	"th { border-bottom: 1px solid #888 } td { white-space: pre-wrap }\n"
	"section:not(.sides) tbody tr:nth-child(even) { background: #8881 }\n"
	".number { text-align: right; white-space: pre; font-variant-numeric: tabular-nums }\n"
	".sides table { width: 100%; table-layout: fixed } .sides .strong { background: #f803 }\n"
	".sides td { padding-block: 0; font: 12px/1.5 monospace; overflow-wrap: anywhere }\n"
	".sides td:empty { height: 1em } .sides tr > :last-child { border-left: 1px solid #888 }\n"
	"small, .hint, .omitted { color: #888 } .warning, .notes { color: #c60 }\n"
	"</style>\n";

void html_write_text(const char *text, FILE *stream)
{
	g_autoptr(GString) shown = g_string_new(NULL);
	g_autofree char *escaped = NULL;

	display_text(shown, text);
	escaped = g_markup_escape_text(shown->str, -1);
	fputs(escaped, stream);
}

static void write_element(const char *open, const char *text, const char *close, FILE *stream)
{
	fputs(open, stream);
	html_write_text(text, stream);
	fputs(close, stream);
}

static void write_value(enum column_type type, const struct cell *cell, FILE *stream)
{
	g_autoptr(GString) text = g_string_new(NULL);

	display_cell(text, type, cell);
	html_write_text(text->str, stream);
	if (cell->has_interval) {
		display_margin(g_string_truncate(text, 0), type, cell);
		fprintf(stream,
			type == COLUMN_RATIO ?
				" <small title=\"95%% interval: %.3g to %.3g\">±%s</small>" :
				" <small title=\"95%% interval: %.2f%% to %.2f%%\">±%s</small>",
			cell->low, cell->high, text->str);
	}
	if (type == COLUMN_BAR && cell->present)
		fprintf(stream, "<meter value=\"%.4f\"></meter>", cell->real);
}

void html_write_facts(const struct document *document, FILE *stream)
{
	fputs("<dl class=\"facts\">\n", stream);
	for (unsigned int i = 0; i < document->facts->len; i++) {
		const struct fact *fact = &g_array_index(document->facts, struct fact, i);

		if (!fact->column.title || !fact->cell.present)
			continue;
		write_element("<dt>", fact->column.title, "</dt><dd>", stream);
		write_value(fact->column.type, &fact->cell, stream);
		fputs("</dd>\n", stream);
	}
	fputs("</dl>\n", stream);
	for (unsigned int i = 0; i < document->warnings->len; i++)
		write_element("<p class=\"warning\">Warning: ", document->warnings->pdata[i],
			      "</p>\n", stream);
	for (unsigned int i = 0; i < document->hints->len; i++)
		write_element("<p class=\"hint\">Hint: ", document->hints->pdata[i], "</p>\n",
			      stream);
}

static void write_cell(const struct column *column, const struct cell *cell, unsigned int depth,
		       FILE *stream)
{
	if (column->indented)
		fprintf(stream, "<td style=\"padding-left: %u.7em\">", depth);
	else if (column->type == COLUMN_TEXT || !cell->present)
		fputs("<td>", stream);
	else if (column->type >= COLUMN_REAL)
		fprintf(stream, "<td class=\"number\" data-value=\"%g\">", cell->real);
	else
		fprintf(stream, "<td class=\"number\" data-value=\"%" PRId64 "\">", cell->number);
	write_value(column->type, cell, stream);
	fputs("</td>", stream);
}

static void write_notes(const struct table *table, const char *notes, FILE *stream)
{
	g_auto(GStrv) paragraphs = g_strsplit(notes, "\n", 0);
	int shown = 0;

	for (unsigned int i = 0; i < table->columns->len; i++)
		shown += table_column(table, i)->title != NULL;
	fprintf(stream, "<tr class=\"notes\"><td colspan=\"%d\"></td><td>", shown - 1);
	for (char **paragraph = paragraphs; *paragraph; paragraph++)
		write_element("<div>", *paragraph, "</div>", stream);
	fputs("</td></tr>\n", stream);
}

static void write_row(const struct table *table, const struct row *row, FILE *stream)
{
	fputs(row->strong ? "<tr class=\"strong\">" : "<tr>", stream);
	for (unsigned int i = 0; i < table->columns->len; i++) {
		if (table_column(table, i)->title)
			write_cell(table_column(table, i), &row->cells[i], row->depth, stream);
	}
	fputs("</tr>\n", stream);
	if (row->notes)
		write_notes(table, row->notes, stream);
}

void html_write_table(const struct table *table, FILE *stream)
{
	write_element("<section class=\"", table->name, "\">\n", stream);
	if (table->title)
		write_element("<h2>", table->title, "</h2>\n", stream);
	fputs("<table>\n<thead><tr>", stream);
	for (unsigned int i = 0; i < table->columns->len; i++) {
		const struct column *column = table_column(table, i);

		if (column->title)
			write_element(column->type == COLUMN_TEXT ? "<th>" :
								    "<th class=\"number\">",
				      column->title, "</th>", stream);
	}
	fputs("</tr></thead>\n<tbody>\n", stream);
	for (unsigned int i = 0; i < table->rows->len; i++)
		write_row(table, table_row(table, i), stream);
	fputs("</tbody>\n</table>\n", stream);
	if (table->omitted)
		fprintf(stream, "<p class=\"omitted\">and %s more</p>\n",
			display_number(table->document, COLUMN_COUNT, (int64_t)table->omitted));
	fputs("</section>\n", stream);
}

static void write_tables(const struct document *document, bool opening, FILE *stream)
{
	for (unsigned int i = 0; i < document->tables->len; i++) {
		const struct table *table = document->tables->pdata[i];

		if (table->opens == opening && !table->programs_only)
			html_write_table(table, stream);
	}
}

void html_write(const struct document *document, const struct output *output)
{
	FILE *stream = output->stream;

	fputs(page_head, stream);
	write_element("<title>", document->title, "</title>\n", stream);
	write_element("<h1>", document->title, "</h1>\n", stream);
	write_tables(document, true, stream);
	html_write_facts(document, stream);
	write_tables(document, false, stream);
	fputs("</html>\n", stream);
}
