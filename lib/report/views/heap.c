// SPDX-License-Identifier: MIT
/* The views heap and leaks. */
#include "views/views.h"

#include "heap/format.h"
#include "views/sums.h"
#include "views/tally.h"

static const struct sum_column heap_columns[] = {
	{ HEAP_ALLOCATED, "bytes", "Allocated", 0 },
	{ HEAP_ALLOCATIONS, "allocations", "Blocks", 0 },
	{ HEAP_FREES, "frees", "Freed", DROP_TIME },
	{ HEAP_PEAK, "peak_bytes", "At peak", 0 },
	{ HEAP_LIVE, "leaked_bytes", "Leaked", DROP_SECOND_VALUE },
	{},
};

static const struct sum_column leak_columns[] = {
	{ HEAP_LIVE, "bytes", "Leaked", 0 },
	{ HEAP_LIVE_BLOCKS, "blocks", "Blocks", 0 },
	{},
};

static bool build(struct selection *selection, struct document *document, const char *title,
		  const struct sum_column *columns, GError **error)
{
	const struct sums sums = { selection, document, columns };

	if (!sums_check(&sums, "--heap", error))
		return false;
	sums_add_totals(&sums, title);
	sums_by_function(&sums, NULL)->in_csv = true;
	sums_by_stack(&sums);
	return true;
}

bool heap_build(struct selection *selection, struct document *document, GError **error)
{
	return build(selection, document, "Heap", heap_columns, error);
}

bool leaks_build(struct selection *selection, struct document *document, GError **error)
{
	return build(selection, document, "At exit", leak_columns, error);
}
