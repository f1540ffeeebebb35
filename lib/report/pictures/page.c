// SPDX-License-Identifier: MIT
/*
 * One HTML page that needs nothing else. Users' text reaches it in two ways only: through
 * html_write_text(), and as JSON that the script puts into text nodes. Should both fail, the
 * page's policy lets no other script run and nothing be fetched.
 */
#include "pictures/page.h"

#include <string.h>

#include "formats/html.h"
#include "listing/listing.h"
#include "pictures/assets.h"
#include "pictures/filter_note.h"
#include "profile/waits.h"
#include "views/code.h"
#include "views/head.h"
#include "views/races.h"
#include "views/views.h"
#include "views/waits.h"

#define MAX_COMPARED_BOXES 100000
#define SHA256_BYTES 32

static char *policy_hash(const char *text)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	guint8 digest[SHA256_BYTES];
	size_t size = sizeof(digest);

	g_checksum_update(checksum, (const guchar *)text, -1);
	g_checksum_get_digest(checksum, digest, &size);
	return g_base64_encode(digest, size);
}

static void write_head(const struct document *document, FILE *stream)
{
	g_autofree char *script_hash = policy_hash(asset_page_script);
	g_autofree char *style_hash = policy_hash(asset_page_style);

	fprintf(stream,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
		" script-src 'sha256-%s'; style-src 'sha256-%s'; base-uri 'none';"
		" form-action 'none'; require-trusted-types-for 'script'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<style>%s</style>\n<title>",
		script_hash, style_hash, asset_page_style);
	html_write_text(document->title, stream);
	fputs("</title>\n<header><h1>", stream);
	html_write_text(document->title, stream);
	fputs("</h1><nav id=\"sections\"></nav></header>\n", stream);
}

static void write_tables(const struct document *document, bool opening, FILE *stream)
{
	for (unsigned int i = 0; i < document->tables->len; i++) {
		const struct table *table = document->tables->pdata[i];

		if (table->opens == opening && !table->programs_only && table->rows->len)
			html_write_table(table, stream);
	}
}

static void write_overview(const struct document *document, FILE *stream)
{
	fputs("<div id=\"overview\">\n", stream);
	write_tables(document, true, stream);
	fputs("<section class=\"about\">\n", stream);
	html_write_facts(document, stream);
	fputs("</section>\n</div>\n", stream);
}

static const char timeline_markup[] =
	"<section id=\"timeline\">\n<div class=\"toolbar\"><h2>Timeline</h2>"
	"<output id=\"marked\"></output></div>\n<div id=\"lanes\"></div>\n"
	"<div id=\"axis\" tabindex=\"0\" role=\"application\" aria-label=\"Time\""
	" aria-describedby=\"time-keys\"></div>\n"
	"<p id=\"time-keys\" class=\"caption\">Arrows move, with <kbd>Shift</kbd> they mark a span;"
	" <kbd>Enter</kbd> shows it alone, <kbd>Esc</kbd> shows all.</p>\n"
	"<p id=\"span\" class=\"caption\"></p>\n</section>\n";

static const char direction_markup[] =
	"<span class=\"switch\"><button id=\"top-down\">Top-down</button>"
	"<button id=\"bottom-up\">Bottom-up</button></span>\n";

static const char graph_markup[] =
	"<output id=\"matched\" for=\"search\"></output>\n"
	"<span id=\"finder\"><input id=\"search\" type=\"search\" autocomplete=\"off\""
	" placeholder=\"Search functions  /\" aria-label=\"Search functions\" spellcheck=\"false\">"
	"<button id=\"pattern\" title=\"Search by regular expression\""
	" aria-label=\"Search by regular expression\">.*</button></span>\n"
	"<button id=\"reset\" disabled>Reset zoom</button></div>\n"
	"<noscript><p class=\"warning\">This page needs JavaScript. The SVG of -o FILE.svg and the"
	" pages of other views, such as \"report functions\", do not.</p></noscript>\n"
	"<div id=\"graph\" tabindex=\"0\" role=\"application\" aria-label=\"Flame graph\""
	" aria-describedby=\"keys\"><div id=\"boxes\"></div></div>\n"
	"<p id=\"current\" role=\"status\"></p>\n<p id=\"legend\"></p>\n"
	"<p id=\"caption\" class=\"caption\"></p>\n"
	"<p id=\"keys\" class=\"caption\">Click or <kbd>Enter</kbd> zooms and chooses,"
	" <kbd>Backspace</kbd> zooms out, <kbd>Esc</kbd> resets, arrows move,"
	" <kbd>n</kbd> goes to the next match.</p>\n";

/* @controls are markup. @omitted may be NULL. */
static void write_analysis(const struct document *document, const char *controls,
			   const char *omitted, FILE *stream)
{
	fprintf(stream,
		"<div id=\"analysis\">\n<section id=\"flame\">\n"
		"<div class=\"toolbar\"><h2>Flame graph</h2>\n%s%s",
		controls, graph_markup);
	if (omitted)
		fprintf(stream, "<p class=\"omitted\">%s</p>\n", omitted);
	fputs("</section>\n<aside id=\"calls\"><div id=\"subject\"></div></aside>\n"
	      "<div id=\"main-tables\">\n",
	      stream);
	write_tables(document, false, stream);
	fputs("</div>\n</div>\n", stream);
}

static void write_source(const struct document *source, FILE *stream)
{
	if (!source->tables->len && !source->warnings->len && !source->hints->len)
		return;
	fputs("<section id=\"source\">\n<h2>Source</h2>\n"
	      "<p class=\"warning whole\">These lines keep the figures with which the page opened.</p>\n",
	      stream);
	html_write_facts(source, stream);
	for (unsigned int i = 0; i < source->tables->len; i++)
		html_write_table(source->tables->pdata[i], stream);
	fputs("</section>\n", stream);
}

static void write_races(const struct document *races, FILE *stream)
{
	if (!races->tables->len)
		return;
	fputs("<section id=\"races\">\n<h2>Races</h2>\n", stream);
	html_write_facts(races, stream);
	write_tables(races, false, stream);
	fputs("</section>\n", stream);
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

/* Takes @data over. */
static void write_data(const char *id, json_t *data, FILE *stream)
{
	fprintf(stream, "<script type=\"application/json\" id=\"%s\">", id);
	json_dump_callback(data, write_json_part, stream, JSON_COMPACT | JSON_REAL_PRECISION(15));
	fputs("</script>\n", stream);
	json_decref(data);
}

static void begin_page(const struct document *document, FILE *stream)
{
	write_head(document, stream);
	fputs("<main>\n", stream);
	write_overview(document, stream);
}

static void end_page(FILE *stream)
{
	fprintf(stream,
		"</main>\n<div id=\"tooltip\" hidden></div>\n<script>%s</script>\n</html>\n",
		asset_page_script);
}

void page_write_flame(struct flame *flame, const struct document *document,
		      const struct output *output)
{
	g_autofree char *omitted = NULL;

	flame_lay_out(flame, MAX_COMPARED_BOXES, 0);
	omitted = flame_describe_omitted(flame);
	begin_page(document, output->stream);
	write_analysis(document, "", omitted, output->stream);
	write_data("comparison", comparison_to_json(flame), output->stream);
	end_page(output->stream);
}

/* The script sorts the tables, but a column that none of them has is the user's mistake. */
static bool check_sort(struct selection *selection, GError **error)
{
	g_autoptr(Document) tables = document_new("");

	if (!selection->options->sort)
		return true;
	if (profile_has_waits(selection->profile) && selection->measure.ticks)
		waits_add_longest(selection, tables, 0);
	if (!threads_build(selection, tables, error) || !cpus_build(selection, tables, error))
		return false;
	code_add_modules(selection, tables);
	/* A refusal lists the columns of the last table. */
	code_add_functions(selection, tables);
	return document_arrange(tables, selection->options->sort, 0, REPORT_ALL_ROWS, error);
}

static bool has_threads(const struct page_samples *samples)
{
	for (unsigned int i = 0; i < samples->tasks->len; i++) {
		if (label_set_find(((struct page_task *)samples->tasks->pdata[i])->labels,
				   LABEL_TID))
			return true;
	}
	return false;
}

static void add_notes(const struct page_samples *samples, const struct selection *opening,
		      struct document *document)
{
	if (samples->has_gaps)
		document_warn(document,
			      "the page has no room for every stack, so the lightest have [frames "
			      "left out]. Self is exact, and so are the tables' totals as the page "
			      "opens; other totals may be too low. A filter makes room.");
	if (opening->measure.ticks && opening->samples->len &&
	    !(samples->axis.nr_columns && has_threads(samples)))
		document_hint(document, "record with --by time,thread to see when each thread ran");
}

static void write_profile(const struct page_samples *samples, struct selection *opening,
			  const struct document *document, const struct document *source,
			  const struct document *races, FILE *stream)
{
	json_t *mpi;

	begin_page(document, stream);
	write_races(races, stream);
	mpi = mpi_write_section(opening, stream);
	if (mpi)
		write_data("mpi-data", mpi, stream);
	fputs("<div id=\"values\" class=\"switch\" role=\"group\" aria-label=\"Value\"></div>\n",
	      stream);
	if (samples->axis.nr_columns)
		fputs(timeline_markup, stream);
	fputs("<div id=\"narrowing\" hidden></div>\n", stream);
	write_analysis(document, direction_markup, NULL, stream);
	fputs("<div id=\"tables\"></div>\n", stream);
	write_source(source, stream);
	write_data("profile", profile_to_json(samples, opening), stream);
	fputs("<script type=\"application/json\" id=\"samples\">", stream);
	page_samples_write(samples, stream);
	fputs("</script>\n", stream);
	end_page(stream);
}

bool page_write(struct selection *selection, const struct output *output, GError **error)
{
	const struct profile *profile = selection->profile;
	struct report_options for_ticks = *selection->options;
	g_autoptr(Document) document = document_new("report");
	g_autoptr(Document) source = document_new("source");
	g_autoptr(Document) races = document_new("races");
	g_autoptr(Selection) ticks = NULL;
	g_autoptr(PageSamples) samples = NULL;

	head_build(selection, document, HEAD_FULL);
	filter_note_add(selection->options, document);
	if (!check_sort(selection, error) || !races_add_to_page(selection, races, error))
		return false;
	if (!selection->options->listing.no_source &&
	    !listing_add_hottest_source(selection, source, error))
		return false;

	/* The reader may turn to the ticks, whose intervals and waits only their selection knows. */
	if (!selection->measure.ticks && !strcmp(profile->kind, PROFILE_KIND_TICKS)) {
		for_ticks.value = profile->value_types[0].name;
		ticks = selection_new(profile, &for_ticks, error);
		if (!ticks)
			return false;
	}
	samples = page_samples_new(ticks ?: selection, error);
	if (!samples)
		return false;
	add_notes(samples, selection, document);
	write_profile(samples, selection, document, source, races, output->stream);
	return true;
}
