/* SPDX-License-Identifier: MIT */
/* Tables that show several values of the samples side by side, added up by place or by label. */
#ifndef VIEWS_SUMS_H
#define VIEWS_SUMS_H

#include "views/selection.h"

/* Lists of these end with one that is all zeros. */
struct sum_column {
	const char *value;
	const char *key;
	const char *title;
	unsigned int dispensable;
};

struct sum_label {
	const char *key; /* of the label, and of its column */
	const char *title;
	enum column_type type; /* COLUMN_TEXT or COLUMN_ID */
};

/*
 * Rows are sorted by the selection's measure if it is among @columns, or else by the first. Samples
 * that are 0 in all columns are left out.
 */
struct sums {
	struct selection *selection;
	struct document *document;
	const struct sum_column *columns;
};

/* Call it first. @option is the one with which record collects these values. */
bool sums_check(const struct sums *sums, const char *option, GError **error);

/* A line in the head, and a fact for each column. */
void sums_add_totals(const struct sums *sums, const char *title);

/* By the innermost function, and by @labels unless that is NULL. Both name the own function. */
struct table *sums_by_function(const struct sums *sums, const struct sum_label *labels);
struct table *sums_by_labels(const struct sums *sums, const char *name, const char *title,
			     const struct sum_label *labels);

/* The heaviest stacks, a frame to a row; those that read the same are one. Not if brief. */
void sums_by_stack(const struct sums *sums);

void table_add_labels(struct table *table, const struct sum_label *labels);
void table_put_labels(struct table *table, const struct sum_label *labels,
		      const struct label_set *set);

/* The last columns of a table with a frame to a row. Returns the index of the first of them. */
unsigned int table_add_stack(struct table *table);

/* Puts the innermost frame in the current row, and adds a row for each caller. */
void table_put_stack(struct table *table, unsigned int first, const struct selection *selection,
		     const struct stack *stack);

#endif
