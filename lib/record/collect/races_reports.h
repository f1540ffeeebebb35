/* SPDX-License-Identifier: MIT */
#ifndef COLLECT_RACES_REPORTS_H
#define COLLECT_RACES_REPORTS_H

#include "collect/races_code.h"
#include "collect/reader.h"
#include "races/format.h"

/* Adds a sample for each part of @report. */
void races_add_report(struct journal_reader *journal, struct profile *profile,
		      struct races_code *code, const struct race_report *report);

#endif
