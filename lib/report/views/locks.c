// SPDX-License-Identifier: MIT
#include "locks/format.h"
#include "views/sums.h"
#include "views/views.h"

static const struct sum_column columns[] = {
	{ LOCK_TIME, "ns", "Waited", 0 },
	{ LOCK_WAITS, "waits", "Waits", 0 },
	{},
};

static const struct sum_label by_kind[] = {
	{ LABEL_LOCK, "Lock", COLUMN_TEXT },
	{},
};

static const struct sum_label step_labels[] = {
	{ LABEL_PID, "Process", COLUMN_ID },   { LABEL_CYCLE, "Cycle", COLUMN_ID },
	{ LABEL_STEP, NULL, COLUMN_ID },       { LABEL_HELD, "Holds", COLUMN_TEXT },
	{ LABEL_TAKEN, "Takes", COLUMN_TEXT }, {},
};

static int compare_steps(const void *left, const void *right)
{
	const struct sample *a = *(struct sample *const *)left, *b = *(struct sample *const *)right;

	for (const struct sum_label *label = step_labels; label->type == COLUMN_ID; label++) {
		const struct label *x = label_set_find(a->labels, label->key);
		const struct label *y = label_set_find(b->labels, label->key);
		int64_t first = x ? x->number : 0, second = y ? y->number : 0;

		if (first != second)
			return first < second ? -1 : 1;
	}
	return 0;
}

static void add_cycles(struct selection *selection, struct document *document)
{
	int index = profile_find_value(selection->profile, LOCK_CYCLE_STEPS);
	g_autoptr(GPtrArray) steps = g_ptr_array_new();
	struct table *table;
	unsigned int first;

	for (unsigned int i = 0; index >= 0 && i < selection->passing->len; i++) {
		struct sample *sample = selection->passing->pdata[i];

		if (sample->values[index])
			g_ptr_array_add(steps, sample);
	}
	g_ptr_array_sort(steps, compare_steps);

	table = document_add_table(document, "cycles", "Lock-order cycles");
	table->programs_only = !steps->len;
	table_add_labels(table, step_labels);
	first = table_add_stack(table);
	for (unsigned int i = 0; i < steps->len; i++) {
		const struct sample *sample = steps->pdata[i];

		table_add_row(table);
		table_put_labels(table, step_labels, sample->labels);
		table_put_stack(table, first, selection, sample->stack);
	}
}

bool locks_build(struct selection *selection, struct document *document, GError **error)
{
	const struct sums sums = { selection, document, columns };

	if (!sums_check(&sums, "--locks", error))
		return false;
	sums_add_totals(&sums, "Locks");
	sums_by_function(&sums, by_kind)->in_csv = true;
	sums_by_stack(&sums);
	add_cycles(selection, document);
	return true;
}
