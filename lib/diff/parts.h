/* SPDX-License-Identifier: MIT */
/* The steps of a diff, for one another. */
#ifndef DIFF_PARTS_H
#define DIFF_PARTS_H

#include "diff/diff.h"

/* Fills in the diff's @modules and each run's @module_of. */
void diff_match_modules(struct diff *diff);

/* After that: fills in the diff's rows, without their costs, and each run's @row_of. */
void diff_match_functions(struct diff *diff);

/* Whether the two are the same code, so that their offsets agree. */
bool diff_same_build(const struct mapping *a, const struct mapping *b);

/* Sentences on the filters that match nothing in any run of a side, for the caller to unref. */
GPtrArray *diff_unmatched_filters(const struct diff *diff, enum side side);

/* The parts of the document. */
void diff_add_facts(const struct diff *diff, struct document *document);
void diff_add_notes(const struct diff *diff, struct document *document);
/* With @brief, a table ends after the rows that have a verdict and a few more. */
void diff_add_tables(const struct diff *diff, struct document *document, bool brief);

/* "slower" and "faster" for time, or else "more" and "less". */
const char *diff_verdict_name(const struct diff *diff, enum verdict verdict);

/* A mean or a bound as a whole number; empty if it is not known. */
struct cell diff_amount_cell(double amount);

#endif
