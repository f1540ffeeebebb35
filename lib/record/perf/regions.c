// SPDX-License-Identifier: MIT
#include "perf/regions.h"

static void clear_region(void *data)
{
	struct region *region = data;

	if (region->code)
		region->code->nr_regions--;
	code_unref(region->code);
	moved_unref(region->moved);
}

GArray *regions_new(void)
{
	GArray *regions = g_array_new(FALSE, FALSE, sizeof(struct region));

	g_array_set_clear_func(regions, clear_region);
	return regions;
}

guint regions_first_after(const GArray *regions, uint64_t address)
{
	guint low = 0, high = regions->len;

	while (low < high) {
		guint middle = (low + high) / 2;

		if (g_array_index(regions, struct region, middle).end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct region copy_region(const struct region *region)
{
	struct region copy = *region;

	if (copy.code)
		code_ref(copy.code)->nr_regions++;
	moved_ref(copy.moved);
	return copy;
}

/* Makes @address a border between regions, and returns the index of the first after it. */
static guint split_at(GArray *regions, uint64_t address)
{
	guint index = regions_first_after(regions, address);
	struct region *region, lower;

	if (index == regions->len)
		return index;
	region = &g_array_index(regions, struct region, index);
	if (region->start >= address)
		return index;
	lower = copy_region(region);
	lower.end = address;
	region->start = address;
	g_array_insert_val(regions, index, lower);
	return index + 1;
}

void regions_put(GArray *regions, const struct region *region)
{
	guint first = split_at(regions, region->start), end = split_at(regions, region->end);

	if (region->code)
		region->code->nr_regions++;
	if (end > first)
		g_array_remove_range(regions, first, end - first);
	g_array_insert_vals(regions, first, region, 1);
}

void regions_copy(GArray *to, const GArray *from)
{
	for (guint i = 0; i < from->len; i++) {
		struct region region = copy_region(&g_array_index(from, struct region, i));

		g_array_append_val(to, region);
	}
}

const struct region *regions_find(const GArray *regions, uint64_t address)
{
	guint index = regions_first_after(regions, address);
	const struct region *region;

	if (index == regions->len)
		return NULL;
	region = &g_array_index(regions, struct region, index);
	return address < region->start ? NULL : region;
}
