// SPDX-License-Identifier: MIT
#include "io/format.h"
#include "views/sums.h"
#include "views/views.h"

static const struct sum_column columns[] = {
	{ IO_TIME, "ns", "Time", 0 },
	{ IO_CALLS, "calls", "Calls", 0 },
	{ IO_READ_BYTES, "read_bytes", "Read", 0 },
	{ IO_WRITTEN_BYTES, "written_bytes", "Written", 0 },
	{},
};

static const struct sum_label by_file[] = {
	{ LABEL_FILE, "File", COLUMN_TEXT },
	{},
};

static const struct sum_label by_descriptor[] = {
	{ LABEL_PID, "Process", COLUMN_ID },
	{ LABEL_FD, "FD", COLUMN_ID },
	{ LABEL_FILE, "File", COLUMN_TEXT },
	{},
};

static const struct sum_label by_operation[] = {
	{ LABEL_OPERATION, "Call", COLUMN_TEXT },
	{},
};

bool io_build(struct selection *selection, struct document *document, GError **error)
{
	const struct sums sums = { selection, document, columns };

	if (!sums_check(&sums, "--io", error))
		return false;
	sums_add_totals(&sums, "I/O");
	sums_by_labels(&sums, "files", "Files", by_file)->in_csv = true;
	if (!selection->options->brief) {
		sums_by_labels(&sums, "descriptors", "Descriptors", by_descriptor);
		sums_by_function(&sums, by_operation);
	}
	sums_by_stack(&sums);
	return true;
}

bool descriptors_build(struct selection *selection, struct document *document, GError **error)
{
	const struct sums sums = { selection, document, columns };

	if (!sums_check(&sums, "--io", error))
		return false;
	sums_add_totals(&sums, "I/O");
	sums_by_labels(&sums, "descriptors", "Descriptors", by_descriptor)->in_csv = true;
	return true;
}
