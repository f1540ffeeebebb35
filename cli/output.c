// SPDX-License-Identifier: MIT
#include "output.h"

#include "base/option.h"
#include "base/value.h"
#include "cli.h"

/* In fewer columns than this, no table has room for its numbers and a name. */
#define MIN_WIDTH 40
#define MAX_WIDTH 10000
#define MAX_LAST_NS (87600 * 3600 * 1000000000ULL)

/* As typed. They last as long as the process. */
static struct report_options given;
static char *top, *width, *last, *from, *to;
static gboolean histogram, quiet, no_source, unfold, bottom_up, no_inline, own;

#define TEXT(name, letter, variable, help, value)                                        \
	{                                                                                \
		name, letter, 0, G_OPTION_ARG_FILENAME, (void *)&(variable), help, value \
	}
#define LIST(name, variable, help, value)                                                 \
	{                                                                                 \
		name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&(variable), help, value \
	}
#define FLAG(name, variable, help)                                     \
	{                                                              \
		name, 0, 0, G_OPTION_ARG_NONE, &(variable), help, NULL \
	}
#define OUTPUT                                                                                      \
	{                                                                                           \
		"output", 'o', OPTION_OUTPUT, G_OPTION_ARG_FILENAME, (void *)&given.path,           \
			"Write to FILE, in the format of its ending (%r: rank, %p: pid, %h: host)", \
			"FILE"                                                                      \
	}
#define FORMAT(formats) TEXT("format", 0, given.format, formats, "FORMAT")

const GOptionEntry output_span_options[] = {
	TEXT("last", 0, last, "Only this much at the end, as 1m", "TIME"),
	TEXT("from", 0, from,
	     "Only from 2s after the start, -60s before the end, or 14:05 by the clock", "TIME"),
	TEXT("to", 0, to, "Only until this time, given as for --from", "TIME"),
	G_OPTION_ENTRY_NULL,
};

const GOptionEntry output_file_options[] = {
	OUTPUT,
	FORMAT("text, csv, json, html, svg, folded, callgrind, gmon, trace or pprof"),
	G_OPTION_ENTRY_NULL,
};

const GOptionEntry output_diff_options[] = {
	OUTPUT,
	FORMAT("text, csv, json, html or svg"),
	G_OPTION_ENTRY_NULL,
};

const GOptionEntry output_plain_options[] = {
	OUTPUT,
	FORMAT("text, csv or json"),
	G_OPTION_ENTRY_NULL,
};

const GOptionEntry output_table_options[] = {
	TEXT("top", 0, top, "Keep the first N rows of each table, or all", "N"),
	TEXT("sort", 0, given.sort, "Sort by a column, named as in CSV", "COLUMN"),
	TEXT("width", 0, width, "Fit text into N columns", "N"),
	FLAG("histogram", histogram, "Draw a bar for each row"),
	{ "quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet,
	  "Leave out the warnings that a format such as CSV has no place for", NULL },
	G_OPTION_ENTRY_NULL,
};

const GOptionEntry output_page_options[] = {
	FLAG("no-source", no_source, "Keep source out of the HTML page"),
	G_OPTION_ENTRY_NULL,
};

const GOptionEntry output_filter_options[] = {
	LIST("module", given.modules, "Only ticks in or under this code module", "PATTERN"),
	LIST("function", given.functions, "Only ticks in or under this function", "PATTERN"),
	LIST("process", given.processes, "Only this process, by name or pid", "PATTERN"),
	LIST("thread", given.threads, "Only this thread, by name or tid", "PATTERN"),
	LIST("region", given.regions, "Only ticks inside this timer", "PATTERN"),
	LIST("label", given.labels, "Only ticks with this label, as in cpu=3", "KEY=PATTERN"),
	LIST("hide", given.hide, "Show a code module as one row", "MODULE"),
	LIST("api", given.api, "Show only the functions by which a code module was entered",
	     "MODULE"),
	LIST("show", given.show, "Show all functions of a code module, despite --hide and --api",
	     "MODULE"),
	FLAG("unfold", unfold, "Show the interpreter's own code between a script's frames"),
	FLAG("bottom-up", bottom_up, "Root the tree at the innermost frames"),
	TEXT("value", 0, given.value, "Show another value in place of ticks, as alloc_space",
	     "NAME"),
	G_OPTION_ENTRY_NULL
};

const GOptionEntry output_stack_options[] = {
	FLAG("no-inline", no_inline, "Charge inlined code to the function that holds it"),
	FLAG("own", own, "Charge libraries and the kernel to their nearest caller in your code"),
	LIST("own-code", given.charge.own_code,
	     "Count this module, function or source file as yours", "PATTERN"),
	LIST("library-code", given.charge.library_code,
	     "Count this module, function or source file as a library's", "PATTERN"),
	TEXT("root", 0, given.root, "Make a label such as unit the first level of trees and graphs",
	     "LABEL"),
	G_OPTION_ENTRY_NULL,
};

static bool parse_top(uint64_t *rows, GError **error)
{
	if (!g_ascii_strcasecmp(top, "all"))
		*rows = 0;
	else if (!value_parse_count(top, rows, error))
		return false;
	*rows = *rows ?: REPORT_ALL_ROWS;
	return true;
}

static bool parse_moment(const char *option, const char *text, struct moment *moment,
			 GError **error)
{
	if (!text || moment_parse(text, moment, error))
		return true;
	g_prefix_error(error, "%s: ", option);
	return false;
}

static bool parse_span(struct span *span, GError **error)
{
	uint64_t ns = 0;

	if (last && (from || to))
		return error_usage(error, "--last cannot go with --from or --to; for an earlier "
					  "span, give some like --from -10m --to -9m");
	if (!value_parse_option("--last", last, value_parse_duration, 1, MAX_LAST_NS,
				"1ns to 87600h", &ns, error))
		return false;
	if (last)
		span->from = (struct moment){ MOMENT_BEFORE_END, (int64_t)ns };
	return parse_moment("--from", from, &span->from, error) &&
	       parse_moment("--to", to, &span->to, error);
}

static bool parse_values(struct report_options *options, GError **error)
{
	uint64_t columns = options->width;

	if (!value_parse_option("--width", width, value_parse_count, MIN_WIDTH, MAX_WIDTH, NULL,
				&columns, error))
		return false;
	options->width = columns;
	if (!top || parse_top(&options->top, error))
		return parse_span(&options->span, error);
	g_prefix_error(error, "--top: ");
	return false;
}

static void print_warning(const char *text)
{
	cli_message("warning: %s", text);
}

bool output_options_get(struct report_options *options, GError **error)
{
	options->path = given.path ?: options->path;
	options->format = given.format ?: options->format;
	options->sort = given.sort ?: options->sort;
	options->root = given.root;
	options->value = given.value ?: options->value;
	options->histogram |= histogram;
	options->bottom_up |= bottom_up;
	options->unfold |= unfold;
	options->charge = given.charge;
	options->charge.no_inline = no_inline;
	options->charge.own = own;
	options->modules = given.modules;
	options->functions = given.functions;
	options->processes = given.processes;
	options->threads = given.threads;
	options->regions = given.regions;
	options->labels = given.labels;
	options->show = given.show;
	options->hide = given.hide;
	options->api = given.api;
	options->listing.no_source = no_source;
	options->warn = quiet ? NULL : print_warning;
	return parse_values(options, error) && report_check(options, error);
}

bool output_plain_given(void)
{
	return given.path || given.format;
}

const struct format *output_plain_get(const char **path, GError **error)
{
	const struct format *format = format_find(given.format, given.path, error);

	*path = given.path;
	if (!format || format->write_document)
		return format;
	error_usage(error, "the format %s is for profiles; give text, csv or json", format->name);
	return NULL;
}
