// SPDX-License-Identifier: MIT
/*
 * One HTML page that needs nothing else. Users' text reaches it in two ways only: through
 * html_write_text(), and as JSON that the script puts into text nodes. Should both fail, the
 * page's policy lets no other script run and nothing be fetched.
 */
#include "pictures/page.h"

#include "formats/html.h"
#include "listing/listing.h"
#include "pictures/assets.h"
#include "pictures/filter_note.h"
#include "pictures/palette.h"
#include "views/head.h"

#define MAX_BOXES 100000
#define SHA256_BYTES 32

struct page {
	const struct document *document;
	struct flame *flame;
	json_t *timeline; /* may be NULL */
	const char *timeline_hint; /* may be NULL */
	const struct document *source; /* may be NULL */
	FILE *stream;
};

static char *policy_hash(const char *text)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	guint8 digest[SHA256_BYTES];
	size_t size = sizeof(digest);

	g_checksum_update(checksum, (const guchar *)text, -1);
	g_checksum_get_digest(checksum, digest, &size);
	return g_base64_encode(digest, size);
}

static void write_head(const struct page *page)
{
	g_autofree char *script_hash = policy_hash(asset_page_script);
	g_autofree char *style_hash = policy_hash(asset_page_style);

	fprintf(page->stream,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
		" script-src 'sha256-%s'; style-src 'sha256-%s'; base-uri 'none';"
		" form-action 'none'; require-trusted-types-for 'script'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<style>%s</style>\n<title>",
		script_hash, style_hash, asset_page_style);
	html_write_text(page->document->title, page->stream);
	fputs("</title>\n<header><h1>", page->stream);
	html_write_text(page->document->title, page->stream);
	fputs("</h1><nav></nav></header>\n", page->stream);
}

static void write_tables(const struct page *page, bool opening)
{
	for (unsigned int i = 0; i < page->document->tables->len; i++) {
		const struct table *table = page->document->tables->pdata[i];

		if (table->opens == opening && !table->programs_only && table->rows->len)
			html_write_table(table, page->stream);
	}
}

static void write_overview(const struct page *page)
{
	fputs("<div id=\"overview\">\n", page->stream);
	write_tables(page, true);
	fputs("<section class=\"about\">\n", page->stream);
	html_write_facts(page->document, page->stream);
	fputs("</section>\n</div>\n", page->stream);
}

static void write_timeline(const struct page *page)
{
	if (!page->timeline && !page->timeline_hint)
		return;
	fputs("<section id=\"timeline\">\n<h2>Timeline</h2>\n", page->stream);
	if (page->timeline)
		fputs("<div id=\"lanes\"></div><div id=\"axis\"></div>\n"
		      "<p id=\"span\" class=\"caption\" role=\"status\"></p>\n",
		      page->stream);
	if (page->timeline_hint)
		fprintf(page->stream, "<p class=\"hint\">%s</p>\n", page->timeline_hint);
	fputs("</section>\n", page->stream);
}

static const char flame_controls[] =
	"<span id=\"legend\"></span><output id=\"matched\" for=\"search\"></output>\n"
	"<input id=\"search\" type=\"search\" placeholder=\"Search functions  /\""
	" aria-label=\"Search functions by text or regular expression\" spellcheck=\"false\">\n"
	"<button id=\"reset\" disabled>Reset zoom</button></div>\n"
	"<noscript><p class=\"warning\">The graphs need JavaScript."
	" A flame graph from -o FILE.svg does not.</p></noscript>\n"
	"<div id=\"graph\" tabindex=\"0\" role=\"application\" aria-label=\"Flame graph\""
	" aria-describedby=\"keys\"><div id=\"boxes\"></div></div>\n"
	"<p id=\"current\" role=\"status\"></p>\n"
	"<p id=\"keys\" class=\"caption\">Click or <kbd>Enter</kbd> zooms, <kbd>Backspace</kbd>"
	" zooms out, <kbd>Esc</kbd> resets, arrows move, <kbd>n</kbd> goes to the next match.</p>\n";

static void write_flame(const struct page *page)
{
	g_autofree char *omitted = flame_describe_omitted(page->flame);

	fprintf(page->stream,
		"<section id=\"flame\">\n<div class=\"toolbar\"><h2>Flame graph</h2>\n%s"
		"<p class=\"caption\">%s</p>\n",
		flame_box(page->flame, 0)->width > 0 ? flame_controls : "</div>\n",
		palette_caption(page->flame));
	if (omitted)
		fprintf(page->stream, "<p class=\"omitted\">%s</p>\n", omitted);
	fputs("</section>\n", page->stream);
}

static void write_source(const struct page *page)
{
	const struct document *source = page->source;

	if (!source || (!source->tables->len && !source->warnings->len && !source->hints->len))
		return;
	fputs("<section id=\"source\">\n<h2>Source</h2>\n", page->stream);
	html_write_facts(source, page->stream);
	for (unsigned int i = 0; i < source->tables->len; i++)
		html_write_table(source->tables->pdata[i], page->stream);
	fputs("</section>\n", page->stream);
}

/* Without a "<", nothing in a script element can end it. */
static int write_json_part(const char *part, size_t size, void *stream)
{
	for (size_t i = 0; i < size; i++) {
		if (part[i] == '<')
			fputs("\\u003c", stream);
		else
			putc(part[i], stream);
	}
	return 0;
}

static void write_scripts(const struct page *page)
{
	json_auto_t *data = json_pack("{so sO?}", "flame", flame_to_json(page->flame), "timeline",
				      page->timeline);

	fputs("<script type=\"application/json\" id=\"data\">", page->stream);
	json_dump_callback(data, write_json_part, page->stream,
			   JSON_COMPACT | JSON_REAL_PRECISION(15));
	fprintf(page->stream, "</script>\n<script>%s</script>\n", asset_page_script);
}

static void write_page(const struct page *page)
{
	flame_lay_out(page->flame, MAX_BOXES, 0);
	write_head(page);
	fputs("<main>\n", page->stream);
	write_overview(page);
	if (page->timeline)
		write_timeline(page);
	write_flame(page);
	if (!page->timeline)
		write_timeline(page);
	fputs("<div id=\"tables\">\n", page->stream);
	write_tables(page, false);
	fputs("</div>\n", page->stream);
	write_source(page);
	fputs("</main>\n<div id=\"tooltip\" hidden></div>\n", page->stream);
	write_scripts(page);
	fputs("</html>\n", page->stream);
}

void page_write_flame(struct flame *flame, const struct document *document,
		      const struct output *output)
{
	write_page(&(struct page){ document, flame, .stream = output->stream });
}

bool page_write(struct selection *selection, const struct output *output, GError **error)
{
	g_autoptr(Document) document = document_new("report");
	g_autoptr(Document) source = document_new("source");
	g_autoptr(Flame) flame = flame_new();
	json_auto_t *timeline = timeline_to_json(selection);
	struct page page = { document, flame, timeline, .source = source,
			     .stream = output->stream };

	head_build(selection, document, HEAD_FULL);
	filter_note_add(selection->options, document);
	if (!page_add_tables(selection, document, error))
		return false;
	if (!selection->options->listing.no_source &&
	    !listing_add_hottest_source(selection, source, error))
		return false;
	flame_add_run(flame, AFTER, selection, NULL, NULL);
	if (selection->measure.ticks && selection->samples->len &&
	    !(timeline && page_has_label(selection, LABEL_TID)))
		page.timeline_hint =
			"Record with <code>--by time,thread</code> to see when each thread ran.";
	write_page(&page);
	return true;
}
