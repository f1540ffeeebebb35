// SPDX-License-Identifier: MIT
/* Two listings next to each other, as text. */
#include <string.h>

#include "formats/display.h"
#include "formats/text.h"

#define MARGIN 2
#define RULE_WIDTH 3
/* What is carried over from a line starts this far in. */
#define HANGING_INDENT 8
#define LEAST_WIDTH (HANGING_INDENT + 4)

enum {
	LEFT,
	RIGHT,
	NR_HALVES
};

struct sides {
	const struct output *output;
	unsigned int widths[NR_HALVES]; /* the right one is 0 if that half is empty */
};

static char *shown(const char *text)
{
	GString *line = g_string_new(NULL);

	display_text(line, text ?: "");
	return g_string_free(line, false);
}

static unsigned int widest(const struct table *table, unsigned int half)
{
	g_autofree char *title = shown(table_column(table, half)->title);
	unsigned int width = text_width(title);

	for (unsigned int i = 0; i < table->rows->len; i++) {
		g_autofree char *text = shown(table_row(table, i)->cells[half].text);

		width = MAX(width, text_width(text));
	}
	return width;
}

/* Each half has its share, and whatever the other does not need. */
static void fit(struct sides *sides)
{
	unsigned int *widths = sides->widths, around = MARGIN + (widths[RIGHT] ? RULE_WIDTH : 0);
	unsigned int room = MAX(sides->output->width, around + NR_HALVES * LEAST_WIDTH) - around;

	if (!sides->output->width)
		return;
	widths[LEFT] = MIN(widths[LEFT], room - MIN(widths[RIGHT], room / 2));
	widths[RIGHT] = MIN(widths[RIGHT], room - widths[LEFT]);
}

/* Takes from *@rest what fits in @width, or all of it, shortened, unless it @wraps. */
static char *take(const struct sides *sides, const char **rest, unsigned int width, bool wraps)
{
	const char *ellipsis = sides->output->unicode ? "…" : "..";
	const char *start = *rest, *end = text_fit(start, width);

	if (*end && wraps) {
		const char *space = memrchr(start, ' ', end - start + 1);

		end = space && space - start > (end - start) / 2 ? space : end;
	}
	if (!*end || wraps) {
		*rest = end + strspn(end, " ");
		return g_strndup(start, end - start);
	}
	*rest = "";
	end = text_fit(start, width - text_width(ellipsis));
	return g_strdup_printf("%.*s%s", (int)(end - start), start, ellipsis);
}

static void write_line(const struct sides *sides, const char *left, const char *right,
		       const char *style, bool wraps)
{
	g_autofree char *left_shown = shown(left), *right_shown = shown(right);
	const char *rests[NR_HALVES] = { left_shown, right_shown };
	const struct output *output = sides->output;
	g_autoptr(GString) line = g_string_new(NULL);
	unsigned int indent = 0;

	do {
		g_string_printf(line, "%*s", MARGIN, "");
		for (unsigned int half = LEFT; half < NR_HALVES && sides->widths[half]; half++) {
			unsigned int own_indent = *rests[half] ? indent : 0;
			unsigned int width = sides->widths[half] - own_indent;
			g_autofree char *part = take(sides, &rests[half], width, wraps);

			if (half == RIGHT)
				text_append_styled(line, STYLE_DIM, output->unicode ? " │" : " |",
						   output);
			g_string_append_printf(line, "%*s", (int)(half + own_indent), "");
			text_append_styled(line, style, part, output);
			g_string_append_printf(line, "%*s", (int)(width - text_width(part)), "");
		}
		fprintf(output->stream, "%s\n", g_strchomp(line->str));
		indent = HANGING_INDENT;
	} while (*rests[LEFT] || *rests[RIGHT]);
}

void text_write_sides(const struct table *table, const struct output *output)
{
	struct sides sides = { output, { MAX(widest(table, LEFT), 1), widest(table, RIGHT) } };

	fit(&sides);
	if (table->title)
		text_write_paragraph("", STYLE_BOLD, 0, table->title, output);
	write_line(&sides, table_column(table, LEFT)->title, table_column(table, RIGHT)->title,
		   STYLE_BOLD, true);
	for (unsigned int i = 0; i < table->rows->len; i++) {
		const struct row *row = table_row(table, i);

		write_line(&sides, row->cells[LEFT].text, row->cells[RIGHT].text,
			   row->strong ? STYLE_BOLD : STYLE_PLAIN, row->strong);
	}
}
