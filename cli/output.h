/* SPDX-License-Identifier: MIT */
/*
 * The options of every command that writes a profile or a report. Put the arrays that apply in
 * cli_syntax.options, call output_options_get() after cli_parse(), then report_write().
 */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "formats/formats.h"
#include "views/report.h"

/* -o, --format */
extern const GOptionEntry output_file_options[];
/* The same, with the formats of a diff in the help. */
extern const GOptionEntry output_diff_options[];
/* The same, of a command that writes tables and has no profile. See output_plain_get(). */
extern const GOptionEntry output_plain_options[];
/* --top, --sort, --width, --histogram, --quiet */
extern const GOptionEntry output_table_options[];
/* --no-source */
extern const GOptionEntry output_page_options[];
/* --module, --thread, --hide and the other options that choose what is reported */
extern const GOptionEntry output_filter_options[];
/* --own, --no-inline and the other options that reshape stacks, but leave out no tick */
extern const GOptionEntry output_stack_options[];
/* --last, --from, --to */
extern const GOptionEntry output_span_options[];

/*
 * Overrides what the caller has put in @options, such as the view and a default path, with what
 * the command line gave, and checks the result with report_check().
 */
bool output_options_get(struct report_options *options, GError **error);

bool output_plain_given(void);

/* The format that output_plain_options ask for, or NULL. @path is NULL for standard output. */
const struct format *output_plain_get(const char **path, GError **error);

#endif
