// SPDX-License-Identifier: MIT
/* Tables as aligned text that fits a width. Names may be shortened, but never a number. */
#include <math.h>
#include <string.h>

#include "formats/display.h"
#include "formats/text.h"

#define GAP 2
#define INDENT 2
#define BAR_WIDTH 32
/* What indentation leaves of its column. Deeper rows show their depth as a number. */
#define LEAST_INDENTED_WIDTH 20
/* A column with others after it is padded no further than this, even where there is room. */
#define MOST_PADDING 60

/* How far columns of text may shrink before each further sacrifice. The last holds the name. */
enum squeeze {
	ROOMY,
	TIGHT,
	LEAST
};

static const struct {
	unsigned int last;
	unsigned int other;
} least_widths[] = { [ROOMY] = { 32, 16 }, [TIGHT] = { 20, 12 }, [LEAST] = { 6, 6 } };

struct slot {
	const struct column *column;
	unsigned int width; /* 0 if the column is not shown */
	unsigned int full_width; /* before it was fitted */
	unsigned int margin_width; /* the part of @width that is for a share's interval */
};

struct layout {
	const struct output *output;
	struct slot *slots;
	unsigned int count;
	GString *text; /* of one cell */
	GString *line;
	unsigned int owed; /* spaces that are written only if something follows them */
};

static bool is_flexible(const struct slot *slot)
{
	return slot->column->type == COLUMN_TEXT || slot->column->type == COLUMN_BAR;
}

static const char *show_cell(struct layout *layout, const struct slot *slot,
			     const struct cell *cell)
{
	g_string_truncate(layout->text, 0);
	display_cell(layout->text, slot->column->type, cell);
	return layout->text->str;
}

static const char *show_margin(struct layout *layout, const struct slot *slot,
			       const struct cell *cell)
{
	g_string_truncate(layout->text, 0);
	if (cell->has_interval && cell->real != 0)
		display_margin(g_string_assign(layout->text,
					       layout->output->unicode ? " ±" : " +-"),
			       slot->column->type, cell);
	return layout->text->str;
}

static void measure_row(struct layout *layout, const struct row *row)
{
	for (unsigned int i = 0; i < layout->count; i++) {
		struct slot *slot = &layout->slots[i];
		const struct cell *cell = &row->cells[i];
		unsigned int width;

		if (!slot->column->title || !cell->present)
			continue;
		width = text_width(show_cell(layout, slot, cell));
		if (slot->column->type == COLUMN_BAR)
			width = BAR_WIDTH;
		if (slot->column->indented)
			width += INDENT * row->depth;
		slot->width = MAX(slot->width, width);
		width = text_width(show_margin(layout, slot, cell));
		slot->margin_width = MAX(slot->margin_width, width);
	}
}

static void measure(struct layout *layout, struct table *const *tables, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		for (unsigned int row = 0; row < tables[i]->rows->len; row++)
			measure_row(layout, table_row(tables[i], row));
	}
	for (struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
		if (slot->width)
			slot->width = MAX(slot->width, text_width(slot->column->title)) +
				      slot->margin_width;
	}
}

static void drop_empty_columns(struct layout *layout, const struct table *table)
{
	for (unsigned int i = 0; i < layout->count; i++) {
		bool used = false;

		for (unsigned int row = 0; row < table->rows->len && !used; row++)
			used = table_row(table, row)->cells[i].present;
		if (!used)
			layout->slots[i].width = 0;
	}
}

static unsigned int least_width(const struct layout *layout, const struct slot *slot,
				enum squeeze squeeze)
{
	bool last = !slot->column->is_aside;

	if (!is_flexible(slot))
		return slot->width;
	for (const struct slot *later = slot + 1; later < layout->slots + layout->count; later++)
		last &= !later->width || later->column->is_aside;
	return MIN(slot->width, last ? least_widths[squeeze].last : least_widths[squeeze].other);
}

static bool is_too_wide(const struct layout *layout)
{
	uint64_t width = 0;

	for (unsigned int i = 0; i < layout->count; i++)
		width += layout->slots[i].width ? GAP + layout->slots[i].width : 0;
	return width > layout->output->width;
}

static bool could_fit(const struct layout *layout, enum squeeze squeeze)
{
	uint64_t width = 0;

	for (unsigned int i = 0; i < layout->count; i++)
		width += layout->slots[i].width ?
				 GAP + least_width(layout, &layout->slots[i], squeeze) :
				 0;
	return width <= layout->output->width;
}

static bool drop_column(struct layout *layout, unsigned int above)
{
	struct slot *victim = NULL;

	for (struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
		if (slot->width &&
		    slot->column->dispensable > (victim ? victim->column->dispensable : above))
			victim = slot;
	}
	if (victim)
		victim->width = 0;
	return victim;
}

/* Takes one character from the column that can best spare it. */
static bool shrink_column(struct layout *layout, enum squeeze squeeze)
{
	struct slot *victim = NULL;
	unsigned int most = 0;

	for (struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
		unsigned int spare = slot->width - least_width(layout, slot, squeeze);

		if (spare > most) {
			most = spare;
			victim = slot;
		}
	}
	if (victim)
		victim->width--;
	return victim;
}

static bool drop_margins(struct layout *layout)
{
	bool dropped = false;

	for (struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
		if (slot->width && slot->margin_width) {
			slot->width -= slot->margin_width;
			slot->margin_width = 0;
			dropped = true;
		}
	}
	return dropped;
}

static bool drop_bar(struct layout *layout)
{
	for (struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
		if (slot->width && slot->column->type == COLUMN_BAR) {
			slot->width = 0;
			return true;
		}
	}
	return false;
}

static void fit(struct layout *layout)
{
	unsigned int width = layout->output->width;

	for (struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
		slot->full_width = slot->width;
		if (is_flexible(slot))
			slot->width = MIN(slot->width, width ?: MOST_PADDING);
	}
	if (!width)
		return;
	while (!could_fit(layout, ROOMY) && drop_column(layout, 1))
		continue;
	while (!could_fit(layout, TIGHT) && drop_column(layout, 0))
		continue;
	while (is_too_wide(layout) &&
	       (shrink_column(layout, ROOMY) || shrink_column(layout, TIGHT) ||
		drop_margins(layout) || shrink_column(layout, LEAST) || drop_bar(layout)))
		continue;
}

/* Appends @text, padded to @width on the right or on the left. */
static void put(struct layout *layout, const char *text, const char *style, unsigned int width,
		bool flush_right)
{
	unsigned int used = text_width(text);
	unsigned int padding = MAX(width, used) - used;

	if (flush_right)
		layout->owed += padding;
	if (*text) {
		for (; layout->owed; layout->owed--)
			g_string_append_c(layout->line, ' ');
		text_append_styled(layout->line, style, text, layout->output);
	}
	if (!flush_right)
		layout->owed += padding;
}

static const char *ellipsis_of(const struct layout *layout)
{
	return layout->output->unicode ? "…" : "..";
}

/* The longest end of @text that takes no more than @width columns. */
static const char *fit_end(const char *text, unsigned int width)
{
	unsigned int full = text_width(text);
	const char *tail = text_fit(text, full - MIN(full, width));

	while (text_width(tail) > width)
		tail = g_utf8_next_char(tail);
	return tail;
}

/* Keeps both ends: a path says most at its end, and a function at its start. */
static void put_shortened(struct layout *layout, const char *text, const char *style,
			  unsigned int width)
{
	const char *ellipsis = ellipsis_of(layout);
	g_autofree char *shortened = NULL;

	if (layout->output->width && text_width(text) > width) {
		unsigned int room = width - MIN(width, text_width(ellipsis));

		shortened = g_strdup_printf("%.*s%s%s",
					    (int)(text_fit(text, room - room / 2) - text), text,
					    ellipsis, fit_end(text, room / 2));
	}
	put(layout, shortened ?: text, style, width, false);
}

/* So many of the cell's first bytes, as they are displayed. The caller frees them. */
static char *display_start(const struct cell *cell, size_t length)
{
	g_autofree char *start = g_strndup(cell->text, length);
	GString *shown = g_string_new(NULL);

	display_text(shown, start);
	return g_string_free(shown, false);
}

/* @text is too wide. Its focus stays, or else the end of that, and then as much around it as fits. */
static void put_focus(struct layout *layout, const char *text, const struct cell *cell,
		      const char *style, unsigned int width)
{
	g_autofree char *before = display_start(cell, cell->focus.start);
	g_autofree char *through = display_start(cell, cell->focus.end);
	const char *ellipsis = ellipsis_of(layout), *start = text, *end;
	unsigned int mark = text_width(ellipsis), room = width - MIN(width, mark);
	g_autofree char *shortened = NULL;

	if (text_width(through) > room) {
		const char *last_part = fit_end(text, room);

		room -= MIN(room, mark);
		start += MAX(strlen(before), (size_t)(fit_end(through, room) - through));
		if (last_part <= start) {
			start = last_part;
			room += mark;
		}
	}
	end = text_fit(start, room);
	shortened = g_strdup_printf("%s%.*s%s", start > text ? ellipsis : "", (int)(end - start),
				    start, *end ? ellipsis : "");
	put(layout, shortened, style, width, false);
}

static void put_name(struct layout *layout, const struct slot *slot, const struct cell *cell,
		     const struct row *row, const char *style)
{
	unsigned int indent = slot->column->indented ? INDENT * row->depth : 0;
	unsigned int most = slot->width - MIN(slot->width, LEAST_INDENTED_WIDTH);
	unsigned int width;
	const char *text;

	if (layout->output->width && slot->width < slot->full_width && indent > most) {
		g_string_printf(layout->text, "%u> ", row->depth);
		indent = MAX(most, layout->text->len);
		put(layout, layout->text->str, STYLE_DIM, indent, true);
	} else {
		layout->owed += indent;
	}
	text = show_cell(layout, slot, cell);
	width = slot->width - MIN(slot->width, indent);
	if (cell->focus.end && layout->output->width && text_width(text) > width)
		put_focus(layout, text, cell, style, width);
	else
		put_shortened(layout, text, style, width);
}

static void put_bar(struct layout *layout, const struct slot *slot, const struct cell *cell)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	double length = cell->present ? CLAMP(cell->real, 0, 1) * slot->width : 0;

	g_string_truncate(layout->text, 0);
	for (long left = lround(ceil(length * 8)); left > 0; left -= 8)
		g_string_append(layout->text,
				layout->output->unicode ? eighths[MIN(left, 8)] : "#");
	put(layout, layout->text->str, STYLE_BAR, slot->width, false);
}

static void put_cell(struct layout *layout, unsigned int index, const struct row *row)
{
	const char *style = row->strong ? STYLE_BOLD : STYLE_PLAIN;
	const struct slot *slot = &layout->slots[index];
	const struct cell *cell = &row->cells[index];

	if (slot->column->type == COLUMN_TEXT) {
		put_name(layout, slot, cell, row, style);
	} else if (slot->column->type == COLUMN_BAR) {
		put_bar(layout, slot, cell);
	} else {
		put(layout, show_cell(layout, slot, cell), style, slot->width - slot->margin_width,
		    true);
		if (slot->margin_width)
			put(layout, show_margin(layout, slot, cell), STYLE_DIM, slot->margin_width,
			    false);
	}
}

static void put_heading(struct layout *layout, const struct slot *slot)
{
	if (is_flexible(slot)) {
		put_shortened(layout, slot->column->title, STYLE_DIM, slot->width);
	} else {
		put(layout, slot->column->title, STYLE_DIM, slot->width - slot->margin_width, true);
		layout->owed += slot->margin_width;
	}
}

/* The headings if @row is NULL. */
static void write_line(struct layout *layout, const struct row *row)
{
	g_string_truncate(layout->line, 0);
	layout->owed = 0;
	for (unsigned int i = 0; i < layout->count; i++) {
		if (!layout->slots[i].width)
			continue;
		layout->owed += GAP;
		if (row)
			put_cell(layout, i, row);
		else
			put_heading(layout, &layout->slots[i]);
	}
	g_string_append_c(layout->line, '\n');
	fputs(layout->line->str, layout->output->stream);
}

/* They start a little inside the last column, unless that leaves too little room. */
static void write_notes(const struct layout *layout, const char *notes)
{
	g_auto(GStrv) paragraphs = g_strsplit(notes, "\n", 0);
	unsigned int indent = 0, end = 0, width = layout->output->width;

	for (unsigned int i = 0; i < layout->count; i++) {
		if (!layout->slots[i].width)
			continue;
		indent = end + GAP + INDENT;
		end += GAP + layout->slots[i].width;
	}
	for (char **paragraph = paragraphs; *paragraph; paragraph++)
		text_write_paragraph("", STYLE_WARNING, width ? MIN(indent, width / 2) : indent,
				     *paragraph, layout->output);
}

static void write_table(struct layout *layout, const struct table *table)
{
	const struct output *output = layout->output;

	if (table->title)
		text_write_paragraph("", STYLE_BOLD, 0, table->title, output);
	if (!table->rows->len) {
		text_write_paragraph("", STYLE_DIM, GAP, "none", output);
		return;
	}
	write_line(layout, NULL);
	for (unsigned int i = 0; i < table->rows->len; i++) {
		write_line(layout, table_row(table, i));
		if (table_row(table, i)->notes)
			write_notes(layout, table_row(table, i)->notes);
	}
	if (table->omitted) {
		g_string_assign(layout->text, "and ");
		display_count(layout->text, (int64_t)table->omitted);
		g_string_append(layout->text, table->top_is_final ? " more" : " more (--top all)");
		text_write_paragraph("", STYLE_DIM, GAP, layout->text->str, output);
	}
}

void text_write_tables(struct table *const *tables, unsigned int count, const struct output *output)
{
	g_autofree struct slot *slots = g_new0(struct slot, tables[0]->columns->len);
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GString) line = g_string_new(NULL);
	struct layout layout = { output, slots, tables[0]->columns->len, text, line, 0 };

	for (unsigned int i = 0; i < layout.count; i++)
		slots[i].column = table_column(tables[0], i);
	measure(&layout, tables, count);
	for (unsigned int i = 0; i < count; i++) {
		g_autofree struct slot *fitted = g_memdup2(slots, layout.count * sizeof(*slots));

		layout.slots = fitted;
		drop_empty_columns(&layout, tables[i]);
		fit(&layout);
		if (i)
			fputc('\n', output->stream);
		write_table(&layout, tables[i]);
	}
}
