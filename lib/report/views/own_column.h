/* SPDX-License-Identifier: MIT */
/* The columns that name, beside a library's function, the user's that most of a row comes from. */
#ifndef VIEWS_OWN_COLUMN_H
#define VIEWS_OWN_COLUMN_H

#include "views/leader.h"
#include "views/selection.h"

/* They come last. Returns the one that people see. Programs get own_module, own_function and own_percent. */
struct column *table_add_own(struct table *table);

/*
 * @own has the weights of what owners_nearest() gave for the samples of a row, whose whole weight is
 * @weight. @shown is the function that the row already names, or NULL.
 */
void table_put_own(struct table *table, const struct leader *own, int64_t weight,
		   const struct frame *shown);

/* What people are told of an own function: NULL if it has no real name. Lasts as @document does. */
const char *own_column_name(struct document *document, const struct frame *frame);

#endif
