// SPDX-License-Identifier: MIT
#include "diff.h"

#include <string.h>

#include "base/value.h"
#include "cli.h"
#include "output.h"

static gboolean ratio, inclusive, timers, fail_on_new_race;
static char *fail_over, *rows;

const GOptionEntry diff_verdict_options[] = {
	{ "fail-over", 0, 0, G_OPTION_ARG_FILENAME, &fail_over,
	  "Exit with 3 if the total, wall or CPU time is surely up by more than this, as 5%",
	  "PERCENT" },
	{ "fail-on-new-race", 0, 0, G_OPTION_ARG_NONE, &fail_on_new_race,
	  "Exit with 3 if --races found a race after the change that no run before it has", NULL },
	{ "ratio", 0, 0, G_OPTION_ARG_NONE, &ratio,
	  "Show the ratio of after to before, in place of the difference", NULL },
	{ "inclusive", 0, 0, G_OPTION_ARG_NONE, &inclusive,
	  "Count for each function what it calls, too", NULL },
	{ "timers", 0, 0, G_OPTION_ARG_NONE, &timers, "Compare the program's timers, and not ticks",
	  NULL },
	{ "rows", 0, 0, G_OPTION_ARG_FILENAME, &rows,
	  "One row per function, type, field, class or mnemonic", "KIND" },
	G_OPTION_ENTRY_NULL,
};

bool diff_options_get(struct diff_options *options, GError **error)
{
	*options =
		(struct diff_options){ .ratio = ratio, .inclusive = inclusive, .timers = timers };
	options->gated = fail_over;
	options->gates_races = fail_on_new_race;
	if (fail_over && !value_parse_percent(fail_over, &options->fail_over, error)) {
		g_prefix_error(error, "--fail-over: ");
		return false;
	}
	if (rows && !regroup_parse(rows, &options->rows, error)) {
		g_prefix_error(error, "--rows: ");
		return false;
	}
	return output_options_get(&options->report, error) && diff_check_options(options, error);
}

int diff_conclude(struct diff *diff)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *gate = NULL;
	bool has_new_race;

	if (!diff_judge(diff, &error) || !diff_write(diff, &error))
		return cli_fail(error);
	has_new_race = diff->options.gates_races && diff->new_races;
	if (has_new_race)
		cli_message("the gate failed: %u %s new", diff->new_races,
			    diff->new_races == 1 ? "race is" : "races are");
	if (!diff->gate_failure.what)
		return has_new_race ? EXIT_GATE_FAILED : EXIT_SUCCESS;
	gate = diff_describe_gate(diff);
	cli_message("the gate %s", gate);
	return EXIT_GATE_FAILED;
}

/* Stands among the operands where --vs stood, since the parser would take an option out. */
static char divider[] = "vs";

static void mark_divider(int argc, char **argv)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
		if (!strcmp(argv[i], "--vs"))
			argv[i] = divider;
	}
}

/* Leaves the files alone in @files, and returns how many are before; 0 for wrong usage. */
static int split_files(int count, char **files, GError **error)
{
	int before = 0, dividers = 0;

	for (int i = 0; i < count; i++) {
		if (files[i] == divider) {
			before = i;
			dividers++;
		}
	}
	if (!dividers && count == 2)
		return 1;
	if (dividers != 1 || !before || before == count - 1)
		return error_usage(error, "give the profiles before the change, then --vs, then "
					  "those after it");
	if (MAX(before, count - before - 1) > DIFF_MAX_RUNS)
		return error_usage(error, "a side can have at most %d runs", DIFF_MAX_RUNS);
	memmove((void *)&files[before], (void *)&files[before + 1],
		(count - before) * sizeof(*files));
	return before;
}

int cmd_diff(int argc, char **argv)
{
	gboolean vs_with_value = FALSE;
	const GOptionEntry own_options[] = {
		{ "vs", 0, 0, G_OPTION_ARG_NONE, &vs_with_value,
		  "The files from here on are runs after the change", NULL },
		G_OPTION_ENTRY_NULL,
	};
	const struct cli_syntax syntax = {
		.operands = "BEFORE... --vs AFTER...",
		.summary =
			"Say what got slower or faster between saved profiles. Each file is one\n"
			"run, and several runs a side show how much they differ anyway.",
		.epilogue = "Examples:\n"
			    "  profctl diff old-*.pprof --vs new-*.pprof --fail-over 5%\n"
			    "  profctl diff old.pprof --vs new.pprof -o diff.html\n",
		.options = { own_options, diff_verdict_options, output_diff_options,
			     output_table_options, output_span_options, output_filter_options,
			     output_stack_options },
		.common = "vs output fail-over own",
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(Diff) diff = NULL;
	struct diff_options options;
	int before;

	mark_divider(argc, argv);
	if (!cli_parse(&syntax, &argc, &argv, &error) || !diff_options_get(&options, &error))
		return cli_fail(error);
	if (vs_with_value)
		return cli_usage("--vs takes no value; put a space after it");
	before = split_files(argc, argv, &error);
	if (!before)
		return cli_fail(error);

	diff = diff_new(&options);
	for (int i = 0; argv[i]; i++) {
		if (!diff_add_file(diff, i < before ? BEFORE : AFTER, argv[i], &error))
			return cli_fail(error);
	}
	return diff_conclude(diff);
}
