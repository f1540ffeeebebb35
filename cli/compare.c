// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/option.h"
#include "base/value.h"
#include "cli.h"
#include "collect/timeline.h"
#include "diff.h"
#include "engine_choice.h"
#include "output.h"
#include "record_events.h"
#include "rescue.h"
#include "settings.h"
#include "target_choice.h"

#define DEFAULT_RUNS 5
#define DEFAULT_WARMUPS 1
#define EXIT_SIGNAL_BASE 128
/* Every run gets the same input, and standard output is the diff's. */
#define SHELL_PREAMBLE "exec </dev/null >/dev/null; "

struct comparison {
	const char *commands[NR_SIDES];
	unsigned int runs;
	unsigned int warmups;
	char *folder; /* of --save, or NULL */
	struct diff_options options;
	struct profctl_options *settings;

	struct recording recording;
	sigset_t mask;
	struct diff *diff;
	bool save_failed;
};

static bool parse_number(const char *option, const char *text, unsigned int least,
			 unsigned int *number, GError **error)
{
	uint64_t count = *number;

	if (!value_parse_option(option, text, value_parse_count, least, DIFF_MAX_RUNS, NULL, &count,
				error))
		return false;
	*number = count;
	return true;
}

static bool parse(int argc, char **argv, struct comparison *comparison, GError **error)
{
	g_autofree char *runs = NULL, *warmups = NULL;
	gboolean no_stacks = FALSE;
	const GOptionEntry options[] = {
		{ "runs", 'n', 0, G_OPTION_ARG_FILENAME, &runs, "Runs of each command (default: 5)",
		  "N" },
		{ "warmup", 0, 0, G_OPTION_ARG_FILENAME, &warmups,
		  "Runs of each before those, not counted (default: 1)", "N" },
		{ "save", 0, OPTION_OUTPUT, G_OPTION_ARG_FILENAME, &comparison->folder,
		  "Save the runs there, as before-N.pprof and after-N.pprof", "FOLDER" },
		{ "no-stacks", 0, 0, G_OPTION_ARG_NONE, &no_stacks, "Record flat profiles", NULL },
		G_OPTION_ENTRY_NULL,
	};
	const struct cli_syntax syntax = {
		.operands = "'OLD COMMAND' 'NEW COMMAND'",
		.summary =
			"Record two shell commands in turns, and say what got slower or faster.\n"
			"They get no input, and their standard output is discarded.",
		.epilogue = "Examples:\n"
			    "  profctl compare 'old/app input' 'new/app input' --fail-over 5%\n"
			    "  profctl compare --wall old/client new/client\n"
			    "  profctl compare 'xz -3 <big.file' 'xz -6 <big.file' -o diff.html\n",
		.options = { options, diff_verdict_options, output_diff_options,
			     output_table_options, output_span_options, output_filter_options,
			     output_stack_options, target_choice_options, settings_options,
			     engine_choice_options, launch_options(), record_events_options },
		.common = "runs output fail-over wall own",
		.unlisted = "trace max-events",
	};

	if (!cli_parse(&syntax, &argc, &argv, error) ||
	    !diff_options_get(&comparison->options, error) ||
	    !parse_number("--runs", runs, 1, &comparison->runs, error) ||
	    !parse_number("--warmup", warmups, 0, &comparison->warmups, error))
		return false;
	if (argc != NR_SIDES || !*argv[BEFORE] || !*argv[AFTER])
		return error_usage(error, "give two commands, each in quotes: the old and the new");
	if (trace_path())
		return error_usage(error, "--trace is for one run; use 'profctl record'");
	comparison->commands[BEFORE] = argv[BEFORE];
	comparison->commands[AFTER] = argv[AFTER];
	comparison->settings = settings_get(no_stacks ? STACKS_NEVER : STACKS_IF_POSSIBLE, error);
	if (!comparison->settings)
		return false;
	comparison->recording.targets_command = !target_choice_given();
	return true;
}

static char *run_name(const struct comparison *comparison, enum side side, unsigned int number)
{
	g_autofree char *name = g_strdup_printf("%s-%u%s", diff_side_name(side), number,
						comparison->folder ? ".pprof" : "");

	return g_build_filename(comparison->folder ?: "", name, NULL);
}

static bool prepare_folder(const struct comparison *comparison, GError **error)
{
	g_autofree char *first = run_name(comparison, BEFORE, 1);

	if (g_mkdir_with_parents(comparison->folder, 0777))
		return error_fail(error, "cannot create %s: %s", comparison->folder,
				  g_strerror(errno));
	/* Files of an earlier comparison with more runs would remain among before-*.pprof. */
	if (!access(first, F_OK))
		return error_fail(error,
				  "%s holds earlier runs; remove them, or name another folder",
				  comparison->folder);
	return record_probe_output(first, error);
}

/* NULL without an error means that a signal has asked for the end. */
static struct profile *record_once(struct comparison *comparison, enum side side, GError **error)
{
	const char *text = comparison->commands[side];
	g_autofree char *script = g_strconcat(SHELL_PREAMBLE, text, NULL);
	char *argv[] = { "/bin/sh", "-c", script, NULL };
	struct recording *recording = &comparison->recording;
	g_autoptr(Launch) launch = record_events_prepare(recording, comparison->settings, true,
							 error);
	g_autoptr(Command) command = NULL;
	g_autoptr(Profile) profile = NULL;

	if (launch)
		command = command_hold(argv, recording->environment, &comparison->mask, error);
	if (!command)
		return NULL;
	recording->command = command;
	profile = record_profile(recording, comparison->settings, error);
	if (command->started)
		record_wait_for_command(recording);
	recording->command = NULL;
	if (!profile || recording->signal || !record_events_add(launch, command, profile, error))
		return NULL;
	if (command->exit_status) {
		error_fail(error,
			   "'%s' ended with status %d, so it may not have done its work; if that "
			   "is as it should be, add '|| true' to it",
			   text, command->exit_status);
		return NULL;
	}
	if (settings_keep_command_lines())
		profile->command = profile_string(profile, text);
	/* The target was only our shell. */
	profile->program = profile_string(profile, "");
	return g_steal_pointer(&profile);
}

/* The runs are still in memory, so a disk that is full does not end the comparison. */
static void save_run(struct comparison *comparison, const struct profile *profile, const char *path)
{
	const struct report_options file = { .path = path };
	g_autoptr(GError) error = NULL;

	if (!comparison->folder || comparison->save_failed || report_write(profile, &file, &error))
		return;
	cli_fail(error);
	comparison->save_failed = true;
}

/* Runs from number 1 on count; those before only warm up. */
static bool take_turn(struct comparison *comparison, enum side side, int number, GError **error)
{
	g_autoptr(Profile) profile = NULL;
	g_autofree char *name = NULL;

	profile = record_once(comparison, side, error);
	if (!profile || number <= 0)
		return profile;
	name = run_name(comparison, side, number);
	save_run(comparison, profile, name);
	return diff_add_run(comparison->diff, side, name, g_steal_pointer(&profile), error);
}

/* Whole lines, since the commands may write to the terminal too. */
static void announce(const struct comparison *comparison, int number)
{
	if (!isatty(STDERR_FILENO))
		return;
	if (number > 0)
		cli_message("run %d of %u", number, comparison->runs);
	else
		cli_message("warming up");
}

/* Old, new, new, old: neither always goes first, and a machine's drift falls on both alike. */
static bool take_turns(struct comparison *comparison, GError **error)
{
	for (int number = 1 - (int)comparison->warmups; number <= (int)comparison->runs; number++) {
		bool old_first = number % 2;

		announce(comparison, number);
		if (!take_turn(comparison, old_first ? BEFORE : AFTER, number, error) ||
		    !take_turn(comparison, old_first ? AFTER : BEFORE, number, error))
			return false;
	}
	return true;
}

/* The runs end with this process, so they are kept unless they have been saved or compared. */
static int conclude(const struct comparison *comparison)
{
	int status = diff_conclude(comparison->diff);

	if (comparison->folder ? comparison->save_failed : status == EXIT_FAILURE)
		rescue_runs(comparison->diff);
	return status ?: comparison->save_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* The runs so far are worth showing, but the exit status must not pass for the gate's. */
static int conclude_early(const struct comparison *comparison, const GError *error)
{
	struct diff *diff = comparison->diff;
	int status = error ? cli_fail(error) : EXIT_SIGNAL_BASE + comparison->recording.signal;

	if (diff->design[BEFORE].runs && diff->design[AFTER].runs) {
		cli_message("stopped early; comparing the %u runs that were complete",
			    diff->runs->len);
		diff->options.gated = diff->options.gates_races = false;
		conclude(comparison);
	} else if (comparison->save_failed && diff->runs->len) {
		rescue_runs(diff);
	}
	return status;
}

static int run(struct comparison *comparison)
{
	g_autoptr(Diff) diff = diff_new(&comparison->options);
	g_autoptr(Engine) engine = NULL;
	g_autoptr(GError) error = NULL;

	if (!record_probe_output(comparison->options.report.path ?: "-", &error) ||
	    (comparison->folder && !prepare_folder(comparison, &error)))
		return cli_fail(error);
	/* Only to learn, before any run, whether the options go together and need ticks. */
	launch_free(
		record_events_prepare(&comparison->recording, comparison->settings, true, &error));
	engine = error ? NULL : record_open_engine(&comparison->recording, &error);
	if (!engine)
		return cli_fail(error);
	comparison->recording.engine = engine;
	comparison->recording.signal_fd = record_catch_signals(&comparison->mask, &error);
	if (error)
		return cli_fail(error);

	comparison->diff = diff;
	return take_turns(comparison, &error) ? conclude(comparison) :
						conclude_early(comparison, error);
}

int cmd_compare(int argc, char **argv)
{
	struct comparison comparison = { .runs = DEFAULT_RUNS, .warmups = DEFAULT_WARMUPS };
	g_autoptr(GError) error = NULL;
	int status = parse(argc, argv, &comparison, &error) ? run(&comparison) : cli_fail(error);

	profctl_options_free(comparison.settings);
	g_free(comparison.folder);
	return status;
}
