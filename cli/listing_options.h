/* SPDX-License-Identifier: MIT */
/* The options of report that concern source files, binaries and linkers. */
#ifndef CLI_LISTING_OPTIONS_H
#define CLI_LISTING_OPTIONS_H

#include "views/report.h"

extern const GOptionEntry listing_option_entries[];

/* Call it after cli_parse(). */
bool listing_options_get(struct report_options *options, GError **error);

#endif
