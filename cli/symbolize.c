// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "base/option.h"
#include "base/outfile.h"
#include "cli.h"
#include "formats/formats.h"
#include "import/importers.h"
#include "input/input.h"
#include "profile/pprof.h"
#include "symbols/symbols.h"

static char *output_path;
static char **debug_paths;

static const GOptionEntry options[] = {
	{ "debug", 'd', 0, G_OPTION_ARG_FILENAME_ARRAY, &debug_paths,
	  "Also look in this file, or anywhere under this folder; may be repeated", "PATH" },
	{ "output", 'o', OPTION_OUTPUT, G_OPTION_ARG_FILENAME, &output_path,
	  "Write the profile to this file, and leave FILE as it is", "OUTPUT" },
	G_OPTION_ENTRY_NULL,
};

static const struct cli_syntax syntax = {
	.operands = "[FILE]",
	.summary = "Add names and lines to a profile, by default profctl.pprof.",
	.epilogue =
		"Files are matched by build ID. They are looked for at their recorded paths, in\n"
		"/usr/lib/debug (or PROFCTL_DEBUG_DIRS), and at DEBUGINFOD_URLS if that is set.\n",
	.options = { options },
};

static const char *const gains[] = {
	[NAMES_RANGES] = "function bounds",
	[NAMES_EXPORTED] = "function bounds and exported names",
	[NAMES_SYMBOLS] = "function names",
	[NAMES_LINES] = "function names and lines",
};

/* Returns a line for each code module that gained something. */
static GPtrArray *add_names(struct symbolizer *symbolizer, struct profile *profile)
{
	GPtrArray *news = g_ptr_array_new_with_free_func(g_free);

	profile_remove_notes(profile, NOTE_TOPIC_NAMES);
	for (size_t i = 0; i < profile->mappings->len; i++) {
		struct mapping *mapping = profile->mappings->pdata[i];
		enum mapping_names before = mapping->names;

		if (before >= NAMES_LINES ||
		    (mapping->kind != MAPPING_FILE && mapping->kind != MAPPING_VDSO))
			continue;
		symbolizer_name_build_id(symbolizer, mapping);
		if (mapping->names > before)
			g_ptr_array_add(news, g_strdup_printf("%s: added %s", mapping->name,
							      gains[mapping->names]));
	}
	symbolizer_finish(symbolizer);
	return news;
}

static bool is_of_another_tool(const char *path)
{
	g_autoptr(Stream) stream = g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
					   stream_open(path, NULL) :
					   NULL;

	for (size_t i = 0; stream && all_importers[i]; i++) {
		if (all_importers[i]->recognises(stream->head, stream->head_size))
			return true;
	}
	return false;
}

static bool check_output(const char *input, GError **error)
{
	if (!strcmp(output_path ?: input, "-"))
		return !isatty(STDOUT_FILENO) ||
		       error_usage(error, "a profile is not text; give -o FILE, or redirect it");
	if (output_path && format_find(NULL, output_path, NULL)->write_selection != native_write)
		return error_usage(
			error,
			"%s should end in .pprof; \"profctl report\" writes the other formats",
			output_path);
	if (is_of_another_tool(output_path ?: input))
		return error_usage(error,
				   "%s is in another tool's format, and would be lost; give -o "
				   "NAME.pprof for a new file",
				   output_path ?: input);
	return true;
}

static bool save(const struct profile *profile, const char *path, GError **error)
{
	g_autoptr(Outfile) out = outfile_open(path, error);

	return out && pprof_write(profile, outfile_stream(out), error) &&
	       outfile_commit(out, error);
}

static void print_outcome(const struct profile *profile, const GPtrArray *news)
{
	for (size_t i = 0; i < news->len; i++)
		cli_message("%s", (char *)news->pdata[i]);
	if (!news->len)
		cli_message("found no names that the profile lacks");
	for (size_t i = 0; i < profile->notes->len; i++) {
		const struct note *note = &g_array_index(profile->notes, struct note, i);

		if (!strcmp(note->topic, NOTE_TOPIC_NAMES))
			cli_message("%s", note->text);
	}
}

int cmd_symbolize(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Profile) profile = NULL;
	g_autoptr(Symbolizer) symbolizer = NULL;
	g_autoptr(GPtrArray) news = NULL;
	const char *input;

	if (!cli_parse(&syntax, &argc, &argv, &error))
		return cli_fail(error);
	if (argc > 1)
		return cli_usage("give one profile");
	input = argc ? argv[0] : "profctl.pprof";
	if (!check_output(input, &error))
		return cli_fail(error);
	profile = input_read(input, &error);
	if (!profile)
		return cli_fail(error);
	symbolizer = symbolizer_new(profile);
	for (char **path = debug_paths; path && *path; path++) {
		if (!symbolizer_add_debug_path(symbolizer, *path, &error))
			return cli_fail(error);
	}
	news = add_names(symbolizer, profile);
	if ((news->len || output_path || !strcmp(input, "-")) &&
	    !save(profile, output_path ?: input, &error))
		return cli_fail(error);
	print_outcome(profile, news);
	return EXIT_SUCCESS;
}
