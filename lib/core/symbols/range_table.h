/* SPDX-License-Identifier: MIT */
/* Address ranges that may nest or overlap, searched in logarithmic time. */
#ifndef SYMBOLS_RANGE_TABLE_H
#define SYMBOLS_RANGE_TABLE_H

#include <stdint.h>

#include <glib.h>

struct range {
	uint64_t low;
	uint64_t high; /* the address after the last */
	uint64_t reach; /* private */
	void *item;
};

/* An array of struct range, for g_array_unref(). */
GArray *range_table_new(void);

/* An empty range is ignored. */
void range_table_add(GArray *table, uint64_t low, uint64_t high, void *item);

/* Call it between adding and finding. A range comes before those inside it; equals keep order. */
void range_table_sort(GArray *table);

/* Replaces what is in @found with the ranges that overlap this one, in the table's order. */
void range_table_find(const GArray *table, uint64_t low, uint64_t high, GPtrArray *found);

#endif
