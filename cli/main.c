// SPDX-License-Identifier: MIT
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "cli.h"
#include "config.h"
#include "import/importers.h"

/* A heading has only a summary. */
static const struct command {
	const char *name;
	const char *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
#define HEADING(text) { NULL, text, NULL },
#define COMMAND(name, summary) { #name, summary, cmd_##name },
#include "commands.def"
};

static void print_help(FILE *stream)
{
	fputs("Usage: profctl COMMAND [OPTION...]\n"
	      "       profctl --help | --version\n",
	      stream);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (commands[i].name)
			fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].summary);
		else
			fprintf(stream, "\n%s:\n", commands[i].summary);
	}
}

static int dispatch(int argc, char **argv)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (!g_strcmp0(commands[i].name, argv[0])) {
			g_autofree char *name = g_strconcat("profctl ", argv[0], NULL);

			if (commands[i].run != cmd_help)
				g_set_prgname(name);
			return commands[i].run(argc, argv);
		}
	}
	return cli_usage("unknown %s '%s'", argv[0][0] == '-' ? "option" : "command", argv[0]);
}

int cmd_help(int argc, char **argv)
{
	if (argc > 1 && argv[1][0] != '-')
		return dispatch(2, (char *[]){ argv[1], "--help", NULL });
	print_help(stdout);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	/* The character set only: numbers in CSV and JSON must not follow the locale. */
	setlocale(LC_CTYPE, "");
	memory_exit_when_exhausted();
	g_set_prgname("profctl");
	input_set_importers(all_importers);

	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		puts(PACKAGE_STRING);
	else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		status = cmd_help(argc - 1, argv + 1);
	else
		status = dispatch(argc - 1, argv + 1);

	return status == EXIT_SUCCESS && !cli_flush() ? EXIT_FAILURE : status;
}
