// SPDX-License-Identifier: MIT
/* Plain text for people: the opening tables, the facts, the notes, then the other tables. */
#include "formats/text.h"

#include <string.h>

#include "formats/display.h"

#define LABEL_WIDTH 10
#define STYLE_RESET "\033[0m"

static unsigned int character_width(const char *text)
{
	gunichar character;

	if (!(*text & 0x80))
		return 1;
	character = g_utf8_get_char(text);
	return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

unsigned int text_width(const char *text)
{
	unsigned int width = 0;

	for (; *text; text = g_utf8_next_char(text))
		width += character_width(text);
	return width;
}

const char *text_fit(const char *text, unsigned int width)
{
	for (; *text && character_width(text) <= width; text = g_utf8_next_char(text))
		width -= character_width(text);
	return text;
}

void text_append_styled(GString *line, const char *style, const char *text,
			const struct output *output)
{
	if (output->color && *style && *text)
		g_string_append_printf(line, "%s%s" STYLE_RESET, style, text);
	else
		g_string_append(line, text);
}

/* At a space if there is one, and always after at least one character. */
static const char *find_break(const char *text, unsigned int width)
{
	const char *end = text_fit(text, MAX(width, 2));
	const char *space = *end ? memrchr(text, ' ', end - text + 1) : NULL;

	return space && space > text ? space : end;
}

void text_write_paragraph(const char *label, const char *label_style, unsigned int indent,
			  const char *text, const struct output *output)
{
	unsigned int room = output->width > indent ? output->width - indent : UINT_MAX;
	g_autoptr(GString) shown = g_string_new(NULL);
	g_autoptr(GString) line = g_string_new(NULL);
	unsigned int used = text_width(label);

	display_text(shown, text);
	text_append_styled(line, label_style, label, output);
	for (const char *next = shown->str; *next; used = 0) {
		const char *end = find_break(next, room);
		g_autofree char *part = g_strndup(next, end - next);

		g_string_append_printf(line, "%*s", (int)(MAX(indent, used) - used), "");
		text_append_styled(line, *label ? STYLE_PLAIN : label_style, part, output);
		g_string_append_c(line, '\n');
		next = end + strspn(end, " ");
	}
	fputs(line->str, output->stream);
}

static void write_facts(const GArray *facts, const struct output *output)
{
	for (unsigned int i = 0; i < facts->len; i++) {
		const struct fact *fact = &g_array_index(facts, struct fact, i);

		if (fact->column.title && fact->cell.present)
			text_write_paragraph(fact->column.title, STYLE_BOLD, LABEL_WIDTH,
					     fact->cell.text, output);
	}
}

static void write_notes(const GPtrArray *notes, const char *label, const char *style,
			const struct output *output)
{
	for (unsigned int i = 0; i < notes->len; i++)
		text_write_paragraph(label, style, LABEL_WIDTH, notes->pdata[i], output);
}

static void write_tables(const struct document *document, bool opening, const struct output *output)
{
	g_autofree struct table **tables = g_new(struct table *, document->tables->len);
	unsigned int shown = 0, count;

	for (unsigned int i = 0; i < document->tables->len; i++) {
		struct table *table = document->tables->pdata[i];

		if (table->opens == opening && !table->programs_only)
			tables[shown++] = table;
	}
	for (unsigned int i = 0; i < shown; i += count) {
		count = 1;
		while (i + count < shown && !tables[i]->has_sides &&
		       !strcmp(tables[i + count]->name, tables[i]->name))
			count++;
		if (!opening)
			fputc('\n', output->stream);
		if (tables[i]->has_sides)
			text_write_sides(tables[i], output);
		else
			text_write_tables(&tables[i], count, output);
		if (opening)
			fputc('\n', output->stream);
	}
}

void text_write(const struct document *document, const struct output *output)
{
	write_tables(document, true, output);
	write_facts(document->facts, output);
	write_notes(document->warnings, "Warning", STYLE_WARNING, output);
	write_notes(document->hints, "Hint", STYLE_BOLD, output);
	write_tables(document, false, output);
}
