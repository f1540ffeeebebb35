// SPDX-License-Identifier: MIT
#include "top/icicle.h"

#include <math.h>
#include <string.h>

#include "formats/display.h"
#include "pictures/palette.h"
#include "top/styled.h"

struct columns {
	const struct flame_box *box;
	unsigned int start, end;
};

static unsigned int column_at(const struct icicle *icicle, double position)
{
	double part = (position - icicle->zoom->left) / icicle->zoom->width;

	return lround(CLAMP(part, 0, 1) * icicle->output->width);
}

static struct columns span_of(const struct icicle *icicle, const struct flame_box *box)
{
	if (icicle->zoom->width <= 0)
		return (struct columns){ box, 0, icicle->output->width };
	return (struct columns){ box, column_at(icicle, box->left),
				 column_at(icicle, box->left + box->width) };
}

bool icicle_shows(const struct icicle *icicle, const struct flame_box *box)
{
	struct columns span = span_of(icicle, box);

	return span.end > span.start;
}

static int compare_spans(const void *left, const void *right)
{
	return (int)((const struct columns *)left)->start -
	       (int)((const struct columns *)right)->start;
}

/* From left to right. */
static GArray *spans_at(const struct icicle *icicle, unsigned int depth)
{
	GArray *spans = g_array_new(false, false, sizeof(struct columns));

	for (unsigned int i = 0; i < icicle->flame->shown; i++) {
		const struct flame_box *box = flame_box(icicle->flame, i);

		if (box->depth == depth && icicle_shows(icicle, box)) {
			struct columns span = span_of(icicle, box);

			g_array_append_val(spans, span);
		}
	}
	g_array_sort(spans, compare_spans);
	return spans;
}

static bool matches(const struct icicle *icicle, const struct flame_box *box)
{
	return icicle->search && strcasestr(box->label->name.function, icicle->search);
}

/* The levels of a terminal's cube of colours are 0, and 95 to 255 in steps of 40. */
static unsigned int cube_level(uint32_t intensity)
{
	return MAX((int)(intensity & 0xff) - 35, 0) / 40;
}

static char *style_of(const struct icicle *icicle, const struct flame_box *box)
{
	uint32_t color = palette_color(icicle->flame, box);

	if (box == icicle->cursor)
		return g_strdup(STYLE_REVERSE);
	if (matches(icicle, box))
		return g_strdup(STYLE_MATCH);
	return g_strdup_printf("\033[30;48;5;%um", 16 + 36 * cube_level(color >> 16) +
							   6 * cube_level(color >> 8) +
							   cube_level(color));
}

/* Without colours, only its ends tell a box from its neighbour or from a gap. */
static void append_box(GString *line, const struct icicle *icicle, const struct columns *span)
{
	g_autofree char *style = style_of(icicle, span->box);
	unsigned int width = span->end - span->start;
	g_autoptr(GString) text = g_string_new(width > 1 ? "[" : "|");
	struct output plain = { .unicode = icicle->output->unicode };

	if (width > 1) {
		styled_append_fitted(text, STYLE_PLAIN, span->box->label->name.function, width - 2,
				     &plain);
		g_string_append_c(text, ']');
	}
	text_append_styled(line, style, text->str, icicle->output);
}

char *icicle_line(const struct icicle *icicle, unsigned int depth)
{
	g_autoptr(GArray) spans = spans_at(icicle, depth);
	GString *line = g_string_new(NULL);
	unsigned int column = 0;

	for (unsigned int i = 0; i < spans->len; i++) {
		const struct columns *span = &g_array_index(spans, struct columns, i);

		g_string_append_printf(line, "%*s", (int)(MAX(span->start, column) - column), "");
		append_box(line, icicle, span);
		column = span->end;
	}
	return g_string_free(line, false);
}

char *icicle_describe(const struct icicle *icicle, const struct flame_box *box)
{
	const struct flame *flame = icicle->flame;
	const struct flame_name *name = &box->label->name;
	struct cell total = cell_number(llround(flame_total(flame, box, AFTER)));
	double base = flame->base ?: 1;
	GString *text = g_string_new("Total ");

	display_percent(text, 100 * flame_total(flame, box, AFTER) / base);
	g_string_append(text, " (");
	display_cell(text, flame->type, &total);
	g_string_append(text, "), self ");
	display_percent(text, 100 * flame_self(flame, box, AFTER) / base);
	g_string_append_printf(text, ": %s", name->function);
	if (name->module && *name->module)
		g_string_append_printf(text, " (%s)", name->module);
	return g_string_free(text, false);
}

/* The boxes are in order of width, so the first child is the widest. */
const struct flame_box *icicle_below(const struct icicle *icicle)
{
	for (unsigned int i = icicle->cursor->index; i < icicle->flame->shown; i++) {
		const struct flame_box *box = flame_box(icicle->flame, i);

		if (box->parent == icicle->cursor && icicle_shows(icicle, box))
			return box;
	}
	return icicle->cursor;
}

const struct flame_box *icicle_beside(const struct icicle *icicle, int direction)
{
	g_autoptr(GArray) spans = spans_at(icicle, icicle->cursor->depth);

	for (unsigned int i = 0; i < spans->len; i++) {
		if (g_array_index(spans, struct columns, i).box == icicle->cursor &&
		    i + direction < spans->len)
			return g_array_index(spans, struct columns, i + direction).box;
	}
	return icicle->cursor;
}

const struct flame_box *icicle_next_match(const struct icicle *icicle, const struct flame_box *box,
					  int direction)
{
	unsigned int count = icicle->flame->shown;

	for (unsigned int step = 0; step < count; step++) {
		box = flame_box(icicle->flame, (box->index + count + direction) % count);
		if (matches(icicle, box))
			return box;
	}
	return NULL;
}

/* Names that are ready for display hold neither a tab nor a new line. */
static char *path_step(const struct flame_box *box)
{
	return g_strdup_printf("%s\t%s\n", box->label->name.module ?: "",
			       box->label->name.function);
}

char *icicle_path(const struct flame_box *box)
{
	GString *path = g_string_new(NULL);

	for (; box->parent; box = box->parent) {
		g_autofree char *step = path_step(box);

		g_string_prepend(path, step);
	}
	return g_string_free(path, false);
}

/* Each box comes after its parent, so one pass goes down the whole path. */
const struct flame_box *icicle_follow(const struct flame *flame, const char *path)
{
	const struct flame_box *reached = flame_box(flame, 0);

	for (unsigned int i = 1; path && *path && i < flame->shown; i++) {
		const struct flame_box *box = flame_box(flame, i);
		g_autofree char *step = box->parent == reached ? path_step(box) : NULL;

		if (step && g_str_has_prefix(path, step)) {
			path += strlen(step);
			reached = box;
		}
	}
	return reached;
}
