/* SPDX-License-Identifier: MIT */
/* report --open. */
#ifndef CLI_OPEN_H
#define CLI_OPEN_H

#include "views/report.h"

/* Makes HTML the default format, and refuses what a browser could not show. */
bool open_prepare(struct report_options *options, GError **error);

/* Writes the report, to a new temporary file unless one is named, and starts the browser on it. */
bool open_report(const struct profile *profile, const struct report_options *options,
		 GError **error);

#endif
