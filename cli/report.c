// SPDX-License-Identifier: MIT
#include <string.h>

#include "open.h"
#include "cli.h"
#include "formats/formats.h"
#include "input/input.h"
#include "listing_options.h"
#include "output.h"
#include "views/views.h"

static char *default_files[] = { "profctl.pprof", NULL };

static bool may_be_file(const char *operand)
{
	return strpbrk(operand, "./") || !strcmp(operand, "-") ||
	       g_file_test(operand, G_FILE_TEST_EXISTS);
}

/* That a file of this name exists is not enough: a function may be named like its program. */
static bool is_profile(const char *operand)
{
	return !strcmp(operand, "-") ||
	       format_find(NULL, operand, NULL)->write_selection == native_write ||
	       (strchr(operand, '/') && g_file_test(operand, G_FILE_TEST_EXISTS)) ||
	       (strchr(operand, '.') && g_file_test(operand, G_FILE_TEST_IS_REGULAR) &&
		!g_file_test(operand, G_FILE_TEST_IS_EXECUTABLE));
}

/* Takes the view and its argument, and leaves the files. A view's name wins over a file's. */
static bool take_view(char ***operands, struct report_options *options, GError **error)
{
	const char *first = **operands;
	const struct view *view;

	if (!first || (!view_find(first, NULL) && may_be_file(first)))
		return true;
	view = view_find(first, error);
	if (!view)
		return false;
	options->view = *(*operands)++;
	if (view->argument && **operands && !(view->optional && is_profile(**operands)))
		options->argument = *(*operands)++;
	return true;
}

/* "report callers FILE --function F" is taken to mean "report callers F FILE". */
static void take_function_as_argument(char ***operands, struct report_options *options)
{
	if (options->argument && options->functions && !options->functions[1] &&
	    g_file_test(options->argument, G_FILE_TEST_IS_REGULAR)) {
		options->argument = options->functions[0];
		options->functions = NULL;
		(*operands)--;
	}
}

/* Other merges lay their recordings over one another, each from its own start. */
static bool is_series(char *const *paths, const struct report_options *options)
{
	for (char *const *path = paths; *path; path++) {
		if (g_file_test(*path, G_FILE_TEST_IS_DIR))
			return true;
	}
	return paths[1] && (!span_counts_from_start(&options->span) ||
			    view_find(options->view, NULL)->build == timeline_build);
}

int cmd_report(int argc, char **argv)
{
	g_autofree char *summaries = view_summaries();
	g_autofree char *epilogue = g_strconcat("Views:\n", summaries, NULL);
	gboolean opens = FALSE;
	const GOptionEntry own_options[] = {
		{ "open", 0, 0, G_OPTION_ARG_NONE, &opens, "Show the HTML page in your browser",
		  NULL },
		G_OPTION_ENTRY_NULL,
	};
	const struct cli_syntax syntax = {
		.operands = "[VIEW] [FILE|FOLDER...]",
		.summary = "Show a saved profile, by default profctl.pprof. Several are merged,\n"
			   "as are those in a folder that watch has written.",
		.epilogue = epilogue,
		.options = { output_file_options, own_options, output_table_options,
			     output_span_options, output_filter_options, output_stack_options,
			     output_page_options, listing_option_entries },
		.common = "output open top own function",
	};
	struct report_options options = {};
	g_autoptr(Profile) profile = NULL;
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&syntax, &argc, &argv, &error) || !take_view(&argv, &options, &error) ||
	    !output_options_get(&options, &error) || !listing_options_get(&options, &error) ||
	    (opens && !open_prepare(&options, &error)))
		return cli_fail(error);
	take_function_as_argument(&argv, &options);
	if (!*argv && !g_file_test(default_files[0], G_FILE_TEST_EXISTS))
		return cli_usage("no file was named, and there is no %s here", default_files[0]);

	argv = *argv ? argv : default_files;
	profile = is_series(argv, &options) ? input_read_series(argv, &options.span, &error) :
					      input_read_all(argv, &error);
	if (!profile || !(opens ? open_report : report_write)(profile, &options, &error))
		return cli_fail(error);
	return EXIT_SUCCESS;
}
