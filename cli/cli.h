/* SPDX-License-Identifier: MIT */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <stdlib.h>

#include "base/error.h"

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
#define EXIT_USAGE 2
#define EXIT_GATE_FAILED 3

/* A command gets its own name as argv[0] and returns the exit status. */
#define HEADING(text)
#define COMMAND(name, summary) int cmd_##name(int argc, char **argv);
#include "commands.def"
#undef COMMAND
#undef HEADING

struct cli_syntax {
	/* What follows the options in the usage line, such as "FILE...". NULL refuses operands. */
	const char *operands;
	/* Shown by --help above and below the options. */
	const char *summary;
	const char *epilogue;
	/* Arrays that each end in G_OPTION_ENTRY_NULL, so that commands can share some. */
	const GOptionEntry *options[12];
	/* The long names, with spaces between, that --help lists first. It then groups the rest. */
	const char *common;
	/* Those, in the same form, that come with a shared array and that the command refuses. */
	const char *unlisted;
	/* Options end at the first operand, which starts another program's command line. */
	bool runs_command;
};

/*
 * Takes the options, the command's name and a "--" out of the arguments, leaving the operands from
 * (*argv)[0] on, with NULL after them. --help prints the help and exits. "base/option.h" says what
 * becomes of an option that is repeated.
 */
bool cli_parse(const struct cli_syntax *syntax, int *argc, char ***argv, GError **error);

/* Prints "profctl: message" on standard error. */
void cli_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Flushes standard output, or prints why it cannot. */
bool cli_flush(void);

/* Prints the error, which stays the caller's, and returns the exit status for it. */
int cli_fail(const GError *error);

/* Prints the message, points to the command's help, and returns EXIT_USAGE. */
int cli_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
