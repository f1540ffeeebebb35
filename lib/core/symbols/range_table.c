// SPDX-License-Identifier: MIT
/*
 * An interval tree without pointers: the middle of each run of the sorted array is that run's root,
 * and its @reach is the highest end in the run.
 */
#include "symbols/range_table.h"

GArray *range_table_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct range));
}

void range_table_add(GArray *table, uint64_t low, uint64_t high, void *item)
{
	struct range range = { .low = low, .high = high, .item = item };

	if (low < high)
		g_array_append_val(table, range);
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	if (a->low != b->low)
		return a->low < b->low ? -1 : 1;
	return (a->high < b->high) - (a->high > b->high);
}

static uint64_t set_reach(struct range *run, size_t count)
{
	struct range *root;
	uint64_t left, right;

	if (!count)
		return 0;
	root = &run[count / 2];
	left = set_reach(run, count / 2);
	right = set_reach(root + 1, count - count / 2 - 1);
	root->reach = MAX(root->high, MAX(left, right));
	return root->reach;
}

void range_table_sort(GArray *table)
{
	g_array_sort(table, compare_ranges);
	set_reach((struct range *)table->data, table->len);
}

static void find_in_run(struct range *run, size_t count, uint64_t low, uint64_t high,
			GPtrArray *found)
{
	while (count) {
		struct range *root = &run[count / 2];

		if (root->reach <= low)
			return;
		find_in_run(run, count / 2, low, high, found);
		if (root->low >= high)
			return;
		if (root->high > low)
			g_ptr_array_add(found, root);
		run = root + 1;
		count -= count / 2 + 1;
	}
}

void range_table_find(const GArray *table, uint64_t low, uint64_t high, GPtrArray *found)
{
	g_ptr_array_set_size(found, 0);
	if (low < high)
		find_in_run((struct range *)table->data, table->len, low, high, found);
}
