// SPDX-License-Identifier: MIT
/* A flame graph as an image with no script. Its font is monospaced so that we know what fits. */
#include <math.h>
#include <string.h>

#include "formats/display.h"
#include "formats/html.h"
#include "formats/text.h"
#include "pictures/assets.h"
#include "pictures/filter_note.h"
#include "pictures/palette.h"
#include "views/head.h"

/* In pixels. */
#define IMAGE_WIDTH 1200
#define MARGIN 16
#define GRAPH_WIDTH (IMAGE_WIDTH - 2 * MARGIN)
#define ROW 18
#define BASELINE 13
#define CHARACTER 7.25
#define PADDING 3
#define SWATCH 11
#define MIN_BOX_WIDTH 0.2

#define LINE_COLUMNS ((unsigned int)(GRAPH_WIDTH / CHARACTER))
#define FACT_COLUMNS 10
#define MAX_PARAGRAPH_LINES 4
#define MAX_WARNINGS 10
#define MAX_BOXES 20000
/* Templates make names of many kilobytes, and each box repeats its own. */
#define MAX_TOOLTIP_COLUMNS 1000

#define INK "class=\"ink\" fill=\"#1c2128\""
#define FAINT "class=\"faint\" fill=\"#5f6875\""
#define WARNING "class=\"warning\" fill=\"#9a5b00\""

/* The image's height opens the file but is known last, so the body is gathered first. */
struct canvas {
	GString *body;
	unsigned int y;
};

/* @text has been through display_text(), here and below. */
static void draw_text(struct canvas *canvas, double x, unsigned int y, const char *style,
		      const char *text)
{
	g_autofree char *escaped = g_markup_escape_text(text, -1);

	g_string_append_printf(canvas->body, "<text x=\"%.1f\" y=\"%u\"%s%s>%s</text>", x,
			       y + BASELINE, *style ? " " : "", style, escaped);
}

static char *shorten(const char *text, unsigned int columns)
{
	if (!*text_fit(text, columns))
		return g_strdup(text);
	return g_strdup_printf("%.*s…", (int)(text_fit(text, columns - 1) - text), text);
}

static void draw_paragraph(struct canvas *canvas, unsigned int indent, const char *style,
			   const char *text)
{
	unsigned int columns = LINE_COLUMNS - indent;

	for (unsigned int count = 1; *text && count <= MAX_PARAGRAPH_LINES; count++) {
		const char *end = text_fit(text, columns);
		const char *space = *end ? memrchr(text, ' ', end - text) : NULL;
		g_autofree char *line = NULL;

		end = space ? space + 1 : end;
		line = count < MAX_PARAGRAPH_LINES ? g_strndup(text, end - text) :
						     shorten(text, columns);
		draw_text(canvas, MARGIN + indent * CHARACTER, canvas->y, style, line);
		g_string_append_c(canvas->body, '\n');
		canvas->y += ROW;
		text = end;
	}
}

static void draw_fact(struct canvas *canvas, const char *title, const char *style,
		      enum column_type type, struct cell cell)
{
	g_autoptr(GString) text = g_string_new(NULL);

	display_cell(text, type, &cell);
	draw_text(canvas, MARGIN, canvas->y, FAINT, title);
	draw_paragraph(canvas, MAX(FACT_COLUMNS, text_width(title) + 1), style, text->str);
}

static void draw_warning(struct canvas *canvas, const char *text)
{
	draw_fact(canvas, "Warning", WARNING, COLUMN_TEXT,
		  (struct cell){ .present = true, .text = text });
}

static void draw_head(struct canvas *canvas, const struct document *document)
{
	g_autoptr(GString) title = g_string_new(NULL);
	g_autofree char *heading = NULL;
	const GPtrArray *warnings = document->warnings;

	display_text(title, document->title);
	heading = shorten(title->str, LINE_COLUMNS * 3 / 4);
	draw_text(canvas, MARGIN, canvas->y, INK " font-size=\"16\" font-weight=\"bold\"", heading);
	canvas->y += ROW * 3 / 2;

	for (unsigned int i = 0; i < document->facts->len; i++) {
		const struct fact *fact = &g_array_index(document->facts, struct fact, i);

		if (fact->column.title && fact->cell.present)
			draw_fact(canvas, fact->column.title, INK, fact->column.type, fact->cell);
	}
	for (unsigned int i = 0; i < MIN(warnings->len, MAX_WARNINGS); i++)
		draw_warning(canvas, warnings->pdata[i]);
	if (warnings->len > MAX_WARNINGS)
		draw_warning(canvas, "there are more warnings, which the text report lists");
}

static void draw_legend(struct canvas *canvas, const struct flame *flame)
{
	struct palette_key keys[PALETTE_MAX_KEYS];
	unsigned int count = palette_legend(flame, keys);
	double x = MARGIN;

	for (unsigned int i = 0; i < count; i++) {
		g_string_append_printf(canvas->body,
				       "<rect class=\"key\" x=\"%.1f\" y=\"%u\" width=\"%d\""
				       " height=\"%d\" rx=\"2\" fill=\"#%06x\"/>",
				       x, canvas->y + PADDING, SWATCH, SWATCH, keys[i].color);
		draw_text(canvas, x + ROW, canvas->y, INK, keys[i].meaning);
		x += ROW + (text_width(keys[i].meaning) + 3) * CHARACTER;
	}
	canvas->y += count ? ROW : 0;
}

static void append_amount(GString *text, const struct flame *flame, double amount)
{
	struct cell cell = cell_number(llround(amount));

	display_cell(text, flame->type, &cell);
	if (flame->type == COLUMN_COUNT)
		g_string_append_printf(text, " %s", flame->noun);
}

static void describe_share(GString *text, const struct flame *flame, const struct flame_box *box)
{
	const struct flame_sum *sum = &box->sums[AFTER];

	if (flame->base > 0) {
		display_percent(text, 100 * (sum->total / flame->base));
		g_string_append(text, ", ");
	}
	if (flame->ticks) {
		display_count(text, llround(sum->ticks));
		g_string_append(text, sum->ticks == 1 ? " tick, " : " ticks, ");
	}
	append_amount(text, flame, sum->total);
	g_string_append(text, "; self ");
	append_amount(text, flame, sum->self);
}

static void describe_change(GString *text, const struct flame *flame, const struct flame_box *box)
{
	double before = flame_total(flame, box, BEFORE);
	double after = flame_total(flame, box, AFTER);

	append_amount(text, flame, before);
	g_string_append(text, " → ");
	append_amount(text, flame, after);
	if (before == 0 || after == 0)
		g_string_append_printf(text, " a run (%s)", before == 0 ? "new" : "gone");
	else
		g_string_append_printf(text, " a run (%+.1f%%)", 100 * (after / before - 1));
}

static char *make_tooltip(const struct flame *flame, const struct flame_box *box)
{
	const struct flame_name *name = &box->label->name;
	bool fits = !*text_fit(name->function, MAX_TOOLTIP_COLUMNS);
	g_autoptr(GString) text = g_string_new(fits ? name->function : box->label->brief.text);

	if (*name->module)
		g_string_append_printf(text, " (%s)", name->module);
	g_string_append_c(text, '\n');
	(flame_compares(flame) ? describe_change : describe_share)(text, flame, box);
	return g_markup_escape_text(text->str, -1);
}

static char *fit_name(const struct brief_name *name, unsigned int columns)
{
	g_autofree char *method = NULL;

	if (!name->method || !*text_fit(name->text, columns))
		return shorten(name->text, columns);
	method = g_strconcat("…", name->text + name->method, NULL);
	return shorten(method, columns);
}

static void draw_box(struct canvas *canvas, const struct flame *flame, const struct flame_box *box)
{
	double scale = GRAPH_WIDTH / flame_box(flame, 0)->width;
	double x = MARGIN + box->left * scale, width = box->width * scale;
	int columns = (int)((width - 2 * PADDING) / CHARACTER);
	unsigned int y = canvas->y + box->depth * ROW;
	g_autofree char *tooltip = make_tooltip(flame, box);

	/* The gap between neighbours must not swallow a narrow box. */
	g_string_append_printf(canvas->body,
			       "<g class=\"box\"><title>%s</title><rect x=\"%.2f\" y=\"%u\""
			       " width=\"%.2f\" height=\"%d\" rx=\"2\" fill=\"#%06x\"/>",
			       tooltip, x, y, width - fmin(1, width / 4), ROW - 1,
			       palette_color(flame, box));
	if (columns >= 3) {
		g_autofree char *name = fit_name(&box->label->brief, columns);

		draw_text(canvas, x + PADDING, y, "", name);
	}
	g_string_append(canvas->body, "</g>\n");
}

static void draw_graph(struct canvas *canvas, const struct flame *flame)
{
	unsigned int depth = 0;

	if (flame_box(flame, 0)->width <= 0)
		return;
	for (unsigned int i = 0; i < flame->shown; i++) {
		draw_box(canvas, flame, flame_box(flame, i));
		depth = MAX(depth, flame_box(flame, i)->depth);
	}
	canvas->y += (depth + 1) * ROW;
}

void svg_write_flame(struct flame *flame, const struct document *document,
		     const struct output *output)
{
	g_autoptr(GString) body = g_string_new(NULL);
	struct canvas canvas = { body, MARGIN };
	g_autofree char *omitted = NULL;

	flame_lay_out(flame, MAX_BOXES, MIN_BOX_WIDTH / GRAPH_WIDTH);
	omitted = flame_describe_omitted(flame);

	draw_head(&canvas, document);
	canvas.y += ROW / 2;
	draw_legend(&canvas, flame);
	draw_paragraph(&canvas, 0, FAINT, palette_caption(flame));
	draw_paragraph(&canvas, 0, FAINT, omitted ?: "");
	canvas.y += ROW / 2;
	draw_graph(&canvas, flame);
	canvas.y += MARGIN;

	fprintf(output->stream,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\""
		" viewBox=\"0 0 %d %u\" font-size=\"12\" fill=\"#1c2128\""
		" font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\">\n<title>",
		IMAGE_WIDTH, canvas.y, IMAGE_WIDTH, canvas.y);
	html_write_text(document->title, output->stream);
	fprintf(output->stream,
		"</title>\n<style>%s</style>\n"
		"<rect class=\"paper\" width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s</svg>\n",
		asset_svg_style, body->str);
}

bool svg_write(struct selection *selection, const struct output *output, GError **error)
{
	g_autoptr(Document) document = document_new("flame graph");
	g_autoptr(Flame) flame = flame_new();

	head_build(selection, document, HEAD_NORMAL);
	filter_note_add(selection->options, document);
	flame_add_run(flame, AFTER, selection, NULL, NULL);
	svg_write_flame(flame, document, output);
	return true;
}
