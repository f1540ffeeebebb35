// SPDX-License-Identifier: MIT
#include "listing_options.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/value.h"

/* As typed. They last as long as the process. */
static char *hot, *context, *syntax, *linker;
static char **source_maps, **debug_paths, **record_paths;
static gboolean with_source;

const GOptionEntry listing_option_entries[] = {
	{ "hot", 0, 0, G_OPTION_ARG_FILENAME, &hot,
	  "Mark lines with this much of their function (default: 5%)", "PERCENT" },
	{ "context", 0, 0, G_OPTION_ARG_FILENAME, &context,
	  "List N lines around those with ticks, or all", "N" },
	{ "source", 0, 0, G_OPTION_ARG_NONE, &with_source, "Interleave disasm with the source",
	  NULL },
	{ "source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &source_maps,
	  "Source that was built in folder OLD is now in NEW", "OLD=NEW" },
	{ "debug", 'd', 0, G_OPTION_ARG_FILENAME_ARRAY, &debug_paths,
	  "Also look for binaries in this file or folder", "PATH" },
	{ "remarks", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &record_paths,
	  "Also look for optimisation records in this file or folder", "PATH" },
	{ "syntax", 0, 0, G_OPTION_ARG_FILENAME, &syntax, "Of x86 code: att (default) or intel",
	  "NAME" },
	{ "linker", 0, 0, G_OPTION_ARG_FILENAME, &linker, "Write order for lld (default) or gold",
	  "NAME" },
	G_OPTION_ENTRY_NULL,
};

static bool parse_hot(struct listing_options *options, GError **error)
{
	options->has_hot = true;
	return value_parse_percent(hot, &options->hot_percent, error) &&
	       (options->hot_percent <= 100 || error_usage(error, "'%s' is over 100%%", hot));
}

static bool parse_context(struct listing_options *options, GError **error)
{
	uint64_t count = UINT32_MAX;

	if (g_ascii_strcasecmp(context, "all") && !value_parse_count(context, &count, error))
		return false;
	options->has_context = true;
	options->context = MIN(count, UINT32_MAX);
	return true;
}

static bool parse_either(const char *text, const char *usual, const char *other, bool *is_other,
			 GError **error)
{
	*is_other = !g_ascii_strcasecmp(text, other);
	return *is_other || !g_ascii_strcasecmp(text, usual) ||
	       error_usage(error, "'%s' is neither %s nor %s", text, usual, other);
}

static bool check_maps(GError **error)
{
	for (char **map = source_maps; map && *map; map++) {
		if (!strchr(*map, '='))
			return error_usage(error, "'%s' is not OLD=NEW, as in /build/app=src",
					   *map);
	}
	return true;
}

static bool check_record_paths(GError **error)
{
	for (char **path = record_paths; path && *path; path++) {
		if (access(*path, R_OK))
			return error_fail(error, "cannot read %s: %s", *path, g_strerror(errno));
	}
	return true;
}

bool listing_options_get(struct report_options *options, GError **error)
{
	struct listing_options *listing = &options->listing;

	listing->with_source = with_source;
	listing->source_maps = source_maps;
	listing->debug_paths = debug_paths;
	listing->record_paths = record_paths;
	if (hot && !parse_hot(listing, error))
		g_prefix_error(error, "--hot: ");
	else if (context && !parse_context(listing, error))
		g_prefix_error(error, "--context: ");
	else if (syntax && !parse_either(syntax, "att", "intel", &listing->intel, error))
		g_prefix_error(error, "--syntax: ");
	else if (linker && !parse_either(linker, "lld", "gold", &options->for_gold, error))
		g_prefix_error(error, "--linker: ");
	else if (!check_maps(error))
		g_prefix_error(error, "--source-map: ");
	else if (!check_record_paths(error))
		g_prefix_error(error, "--remarks: ");
	else
		return true;
	return false;
}
