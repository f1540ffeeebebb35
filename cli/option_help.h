/* SPDX-License-Identifier: MIT */
/*
 * A command's --help. The manual pages and the completion are made from it, so its layout is fixed:
 * a heading ends in a colon, and an option takes one line that starts with two spaces and a dash.
 */
#ifndef CLI_OPTION_HELP_H
#define CLI_OPTION_HELP_H

#include "cli.h"

/* Writes to standard output. */
void option_help_print(const struct cli_syntax *syntax);

#endif
