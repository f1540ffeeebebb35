/* SPDX-License-Identifier: MIT */
#ifndef TOP_ONCE_H
#define TOP_ONCE_H

#include "top/page.h"
#include "views/report.h"

/* Prints the head of a report, and as much of a tab as then fits on one screen. */
bool once_print(const struct profile *profile, enum page_kind tab,
		const struct report_options *options, GError **error);

#endif
