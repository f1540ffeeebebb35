// SPDX-License-Identifier: MIT
/* What every command does alike: reading options and reporting errors. */
#include "cli.h"

#include <stdio.h>
#include <string.h>

#include "base/progress.h"
#include "formats/display.h"
#include "option_values.h"

/* GOption leaves "--" in place when what follows it looks like an option. */
static void remove_separator(int *argc, char **argv, bool only_if_first)
{
	for (int i = 0; i < *argc && !(only_if_first && i); i++) {
		if (!strcmp(argv[i], "--")) {
			memmove(&argv[i], &argv[i + 1], (*argc - i) * sizeof(*argv));
			(*argc)--;
			return;
		}
	}
}

bool cli_parse(const struct cli_syntax *syntax, int *argc, char ***argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);

	g_option_context_set_summary(context, syntax->summary);
	g_option_context_set_description(context, syntax->epilogue);
	g_option_context_set_strict_posix(context, syntax->runs_command);
	g_option_context_set_main_group(
		context, option_values_group(syntax->options, G_N_ELEMENTS(syntax->options)));
	if (!g_option_context_parse(context, argc, argv, error))
		return false;

	(*argv)[*argc] = NULL;
	(*argv)++;
	(*argc)--;
	remove_separator(argc, *argv, syntax->runs_command);
	if (*argc && !syntax->operands)
		return error_usage(error, "unexpected argument '%s'", (*argv)[0]);
	return true;
}

static G_GNUC_PRINTF(1, 0) void print_message(const char *format, va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);
	g_autoptr(GString) shown = g_string_new(NULL);

	/* Messages hold names that a profiled program chose. */
	display_text(shown, text);
	progress_clear();
	fprintf(stderr, "profctl: %s\n", shown->str);
}

void cli_message(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args);
	va_end(args);
}

int cli_usage(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args);
	va_end(args);
	fprintf(stderr, "Try '%s --help'.\n", g_get_prgname());
	return EXIT_USAGE;
}

int cli_fail(const GError *error)
{
	if (error->domain == G_OPTION_ERROR ||
	    g_error_matches(error, PROFCTL_ERROR, PROFCTL_ERROR_USAGE))
		return cli_usage("%s", error->message);
	cli_message("%s", error->message);
	return EXIT_FAILURE;
}
