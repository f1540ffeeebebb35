/* SPDX-License-Identifier: MIT */
/* Adding up samples, and the columns in which views show the sums. */
#ifndef VIEWS_TALLY_H
#define VIEWS_TALLY_H

#include "views/selection.h"

struct tally {
	struct amount self;
	struct amount total;
	const struct sample *last; /* to count in @total; NULL if none has */
};

/* Adds to the total only once for each sample, however often it recurs in the stack. */
static inline void tally_add_total(struct tally *tally, const struct sample *sample,
				   struct amount amount)
{
	if (tally->last != sample)
		amount_add(&tally->total, amount);
	tally->last = sample;
}

/* For column.dispensable: narrow text gives up the last of these first. */
enum {
	DROP_MODULE = 1,
	DROP_DETAIL,
	DROP_SECOND_VALUE,
	DROP_TIME
};

enum amount_role {
	AMOUNT_MAIN, /* the table is sorted by it */
	AMOUNT_SECOND, /* people see less of it */
	AMOUNT_UNSEEN, /* for programs only */
};

/* Three columns: KEY, KEY_percent, and the weight of ticks as KEY_ns or KEY_events. */
void table_add_amount(struct table *table, const struct selection *selection, const char *key,
		      const char *title, enum amount_role role);
void table_put_amount(struct table *table, const struct selection *selection, struct amount amount);

/* With --histogram, a column of bars; without, people see nothing of it. */
void table_add_bar(struct table *table, const struct selection *selection);
void table_put_bar(struct table *table, struct amount amount);

/* Once all rows are in: makes the longest bar fill the column. */
void table_scale_bars(struct table *table);

/* Two columns, module and function; returns the second. */
struct column *table_add_frame(struct table *table);
void table_put_frame(struct table *table, const struct frame *frame);

#endif
