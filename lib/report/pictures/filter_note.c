// SPDX-License-Identifier: MIT
#include "pictures/filter_note.h"

#include "base/clock.h"
#include "base/quote.h"

static void add_patterns(GStrvBuilder *words, const char *option, char *const *patterns)
{
	for (; patterns && *patterns; patterns++)
		g_strv_builder_add_many(words, option, *patterns, NULL);
}

static void add_time(GStrvBuilder *words, const char *option, uint64_t ns)
{
	g_autofree char *time = g_strdup_printf("%.15gs", (double)ns / NS_PER_SECOND);

	if (ns)
		g_strv_builder_add_many(words, option, time, NULL);
}

void filter_note_add(const struct report_options *options, struct document *document)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *text = NULL;
	g_auto(GStrv) words = NULL;

	add_patterns(builder, "--module", options->modules);
	add_patterns(builder, "--function", options->functions);
	add_patterns(builder, "--process", options->processes);
	add_patterns(builder, "--thread", options->threads);
	add_patterns(builder, "--region", options->regions);
	add_patterns(builder, "--label", options->labels);
	add_time(builder, "--from", options->from_ns);
	add_time(builder, "--to", options->to_ns);
	add_patterns(builder, "--show", options->show);
	add_patterns(builder, "--hide", options->hide);
	add_patterns(builder, "--api", options->api);
	if (options->charge.no_inline)
		g_strv_builder_add(builder, "--no-inline");
	if (options->charge.own)
		g_strv_builder_add(builder, "--own");
	add_patterns(builder, "--own-code", options->charge.own_code);
	add_patterns(builder, "--library-code", options->charge.library_code);
	if (options->root)
		g_strv_builder_add_many(builder, "--root", options->root, NULL);

	words = g_strv_builder_end(builder);
	text = quote_command(words);
	document_add_text(document, NULL, "Made with", text);
}
