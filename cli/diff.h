/* SPDX-License-Identifier: MIT */
/* What diff and compare share. */
#ifndef CLI_DIFF_H
#define CLI_DIFF_H

#include "diff/diff.h"

/* --fail-over, --ratio, --inclusive */
extern const GOptionEntry diff_verdict_options[];

/* Call it after cli_parse(). It reads the options of output.h as well. */
bool diff_options_get(struct diff_options *options, GError **error);

/* Judges the runs, writes the result and returns the exit status. */
int diff_conclude(struct diff *diff);

#endif
