// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/clock.h"
#include "base/value.h"
#include "cli.h"
#include "engine_choice.h"
#include "input/input.h"
#include "listing_options.h"
#include "output.h"
#include "session_choice.h"
#include "settings.h"
#include "target_choice.h"
#include "top_source.h"

#define DEFAULT_EVERY_NS NS_PER_SECOND
#define DEFAULT_LAST_NS (5 * NS_PER_SECOND)
#define MIN_NS (100 * NS_PER_MS)
#define MAX_NS (3600 * NS_PER_SECOND)
#define LIMITS "100ms to 1h"
/* Each refresh adds them all up. */
#define MAX_INTERVALS 600

static struct {
	char *view, *every, *last;
	gboolean once, no_stacks;
} given;

static const GOptionEntry screen_options[] = {
	{ "view", 0, 0, G_OPTION_ARG_FILENAME, &given.view,
	  "Start with: functions, programs, modules, processes, threads or flame", "VIEW" },
	{ "once", 0, 0, G_OPTION_ARG_NONE, &given.once,
	  "Print one screen of text, after one interval or after --last", NULL },
	G_OPTION_ENTRY_NULL,
};

static const GOptionEntry pace_options[] = {
	{ "every", 0, 0, G_OPTION_ARG_FILENAME, &given.every, "Refresh this often (default: 1s)",
	  "TIME" },
	{ "last", 0, 0, G_OPTION_ARG_FILENAME, &given.last,
	  "Show the ticks of this much time (default: 5s)", "TIME" },
	G_OPTION_ENTRY_NULL,
};

static const GOptionEntry stack_options[] = {
	{ "no-stacks", 0, 0, G_OPTION_ARG_NONE, &given.no_stacks, "Record a flat profile", NULL },
	G_OPTION_ENTRY_NULL,
};

/* Of the options of report and record, those that mean something on a screen. */
static const char *const report_names[] = {
	"top",	   "width",	 "module",	 "function", "process",	  "thread", "region",
	"label",   "hide",	 "api",		 "show",     "unfold",	  "value",  "hot",
	"context", "source-map", "source",	 "debug",    "bottom-up", "syntax", "no-inline",
	"own",	   "own-code",	 "library-code", "root",     NULL,
};

static const char *const setting_names[] = {
	"rate",	  "wall",	    "off-cpu",	  "event", "period",
	"depth",  "kernel-verbose", "bucket",	  "only",  "range",
	"memory", "no-pin",	    "no-scripts", "hooks", NULL,
};

static void pick_options(GArray *picked, const GOptionEntry *entries, const char *const *names)
{
	for (; entries->long_name; entries++) {
		if (g_strv_contains(names, entries->long_name))
			g_array_append_vals(picked, entries, 1);
	}
}

static GArray *shared_options(void)
{
	GArray *picked = g_array_new(true, true, sizeof(GOptionEntry));
	GOptionEntry session = session_choice_options[0];

	session.description = "Watch this session, by name or #number, and leave it as it is";
	g_array_append_val(picked, session);
	pick_options(picked, settings_options, setting_names);
	pick_options(picked, output_table_options, report_names);
	pick_options(picked, output_filter_options, report_names);
	pick_options(picked, output_stack_options, report_names);
	pick_options(picked, listing_option_entries, report_names);
	return picked;
}

/* @why says what the options of @entries cannot go with. */
static bool refuse_any(const GOptionEntry *entries, const char *why, GError **error)
{
	for (; entries->long_name; entries++) {
		if (entries->arg == G_OPTION_ARG_NONE ? *(gboolean *)entries->arg_data :
							*(void **)entries->arg_data != NULL)
			return error_usage(error, "--%s cannot go with %s; leave out one of them",
					   entries->long_name, why);
	}
	return true;
}

static bool refuse_recording(const char *why, GError **error)
{
	return refuse_any(target_choice_options, why, error) &&
	       refuse_any(settings_options, why, error) && refuse_any(stack_options, why, error) &&
	       refuse_any(engine_choice_options, why, error);
}

static bool parse_pace(struct top_options *options, GError **error)
{
	uint64_t every = 0, last = 0;

	if (!value_parse_option("--every", given.every, value_parse_duration, MIN_NS, MAX_NS,
				LIMITS, &every, error) ||
	    !value_parse_option("--last", given.last, value_parse_duration, MIN_NS, MAX_NS, LIMITS,
				&last, error))
		return false;
	if (!every && last)
		every = MAX(MIN(last, DEFAULT_EVERY_NS), (last - 1) / MAX_INTERVALS + 1);
	options->every_ns = every ?: DEFAULT_EVERY_NS;
	options->last_ns = last ?: MAX(DEFAULT_LAST_NS, options->every_ns);
	options->once_ns = last ?: options->every_ns;
	if (options->last_ns < options->every_ns ||
	    options->last_ns > MAX_INTERVALS * options->every_ns)
		return error_usage(error, "--last must be 1 to %d times --every; change either",
				   MAX_INTERVALS);
	return true;
}

static bool parse(int *argc, char ***argv, struct top_options *options, GError **error)
{
	g_autoptr(GArray) picked = shared_options();
	const struct cli_syntax syntax = {
		.operands = "[FILE...]",
		.summary =
			"Show what runs now, by function, program or module, or browse a saved\n"
			"profile. Without a target it watches the system or, if you may not, your\n"
			"own processes. Enter goes down to callers, source and assembly, and ? lists\n"
			"the keys.",
		.epilogue = "Examples:\n"
			    "  profctl top\n"
			    "  profctl top --name postgres --last 30s\n"
			    "  profctl top --session default\n"
			    "  profctl top --once --view programs\n"
			    "  profctl top profctl.pprof\n",
		.options = { screen_options, pace_options, target_choice_options, stack_options,
			     engine_choice_options, (GOptionEntry *)picked->data },
		.common = "pid name wall last view",
	};

	if (!cli_parse(&syntax, argc, argv, error) || !parse_pace(options, error) ||
	    !output_options_get(&options->report, error) ||
	    !listing_options_get(&options->report, error))
		return false;
	options->report.view = given.view;
	options->once = given.once;
	return top_check(options, error);
}

/* "top 1234" and "top -- xz" are easy to type, and "no such file" would not help. */
static bool check_operand(const char *operand, GError **error)
{
	g_autofree char *program = g_find_program_in_path(operand);

	if (!*operand || g_file_test(operand, G_FILE_TEST_EXISTS))
		return true;
	if (!operand[strspn(operand, "0123456789")])
		return error_usage(error, "there is no file %s; for a process, give --pid %s",
				   operand, operand);
	return !program ||
	       error_usage(error,
			   "there is no file %s, and top starts no command; start it yourself "
			   "and give --name %s",
			   operand, operand);
}

static bool show_files(char **paths, const struct top_options *options, GError **error)
{
	static const char why[] = "a saved profile";
	g_autoptr(Profile) profile = NULL;

	if (!check_operand(*paths, error) || !refuse_recording(why, error) ||
	    !refuse_any(pace_options, why, error) ||
	    !refuse_any(session_choice_options, why, error))
		return false;
	profile = input_read_all(paths, error);
	return profile && top_show_profile(profile, options, error);
}

static bool show_session(const struct top_options *options, GError **error)
{
	struct top_source *source;
	bool shown;

	if (!refuse_recording("--session, which has its settings from 'profctl init'", error))
		return false;
	top_block_signals();
	source = top_session_open(error);
	if (!source)
		return false;
	shown = top_show_source(source, options, error);
	top_session_close(source);
	return shown;
}

static bool show_recording(const struct top_options *options, GError **error)
{
	g_autoptr(Settings) settings =
		settings_get(given.no_stacks ? STACKS_NEVER : STACKS_IF_POSSIBLE, error);
	struct top_source *source;
	bool shown;

	if (!settings)
		return false;
	/* An interval has so few ticks that the tab of threads costs next to nothing. */
	settings->init.flags |= PROFCTL_BY_THREAD;
	top_block_signals();
	source = top_recording_open(settings, error);
	if (!source)
		return false;
	shown = top_show_source(source, options, error);
	top_recording_close(source);
	return shown;
}

int cmd_top(int argc, char **argv)
{
	struct top_options options = { .tell = cli_message };
	g_autoptr(GError) error = NULL;
	bool shown;

	if (!parse(&argc, &argv, &options, &error))
		return cli_fail(error);
	if (argc)
		shown = show_files(argv, &options, &error);
	else if (session_choice_given())
		shown = show_session(&options, &error);
	else
		shown = show_recording(&options, &error);
	return shown ? EXIT_SUCCESS : cli_fail(error);
}
