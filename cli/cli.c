// SPDX-License-Identifier: MIT
/* What every command does alike: reading options and reporting errors. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/progress.h"
#include "formats/display.h"
#include "option_help.h"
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

static gboolean show_help(const char *spelling, const char *value, void *syntax, GError **error)
{
	option_help_print(syntax);
	exit(cli_flush() ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* In place of GLib's, which lists no groups under --help. It has the same spellings. */
static GOptionGroup *help_group(const struct cli_syntax *syntax)
{
	static const GOptionEntry entries[] = {
		{ "help", 'h', G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, show_help, NULL, NULL },
		{ "help-all", '?', G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, show_help, NULL,
		  NULL },
		G_OPTION_ENTRY_NULL,
	};
	GOptionGroup *group = g_option_group_new("help", "", "", (void *)syntax, NULL);

	g_option_group_add_entries(group, entries);
	return group;
}

bool cli_parse(const struct cli_syntax *syntax, int *argc, char ***argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);

	g_option_context_set_help_enabled(context, FALSE);
	g_option_context_add_group(context, help_group(syntax));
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

bool cli_flush(void)
{
	if (!fflush(stdout))
		return true;
	cli_message("cannot write standard output: %s", g_strerror(errno));
	return false;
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
