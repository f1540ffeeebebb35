// SPDX-License-Identifier: MIT
#include "views/mpi.h"

#include <inttypes.h>

#include "formats/display.h"
#include "views/sums.h"
#include "views/tally.h"

/* So that the tables after it are on the first screen too. */
#define FIRST_ROWS 10

static const struct sum_column columns[] = {
	{ VALUE_MPI_TIME, "ns", "Time", 0 },
	{ VALUE_MPI_CALLS, "calls", "Calls", 0 },
	{ VALUE_MPI_BYTES, "bytes", "Bytes", 0 },
	{},
};

static const struct sum_column all_columns[] = {
	{ VALUE_MPI_TIME, "ns", "Time", 0 },
	{ VALUE_MPI_CALLS, "calls", "Calls", 0 },
	{ VALUE_MPI_BYTES, "bytes", "Bytes", 0 },
	{ VALUE_MPI_SENT, "sent_bytes", "Sent", DROP_TIME },
	{ VALUE_MPI_RECEIVED, "received_bytes", "Received", DROP_TIME },
	{ VALUE_MPI_MESSAGES, "messages", NULL, 0 },
	{},
};

static const struct sum_label by_call[] = {
	{ LABEL_MPI_CALL, "Call", COLUMN_TEXT },
	{},
};

static const struct sum_label by_rank_and_call[] = {
	{ LABEL_RANK, "Rank", COLUMN_ID },
	{ LABEL_MPI_CALL, "Call", COLUMN_TEXT },
	{},
};

/* The label cannot have the column's name, which is that of a waiting thread's system call. */
static struct table *name_call_column(struct table *table)
{
	for (unsigned int i = 0; i < table->columns->len; i++) {
		struct column *column = &g_array_index(table->columns, struct column, i);

		if (!g_strcmp0(column->key, LABEL_MPI_CALL))
			column->key = "call";
	}
	return table;
}

static void describe_ranks(const struct mpi_run *run, bool is_brief, struct document *document)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct rank *first = run->members->rank;

	display_count(text, run->nr_members);
	if (run->nr_jobs > 1)
		g_string_append_printf(text, " in %u jobs", run->nr_jobs);
	g_string_append_printf(text, ", with %s", first->library);
	document_add_text(document, NULL, "Ranks", text->str);
	document_add_fact(document, "ranks", COLUMN_COUNT, cell_number(run->nr_members));
	document_add_text(document, "library", NULL, first->library);
	document_add_fact(document, "clock_error_ns", COLUMN_NANOSECONDS,
			  run->nr_unaligned ? (struct cell){} :
					      cell_number((int64_t)run->error_ns));
	if (run->nr_members > 1 && (!is_brief || run->nr_clocks))
		document_add_text(document, NULL, "Clocks", mpi_clocks_describe(run, document));
	if (run->nr_members == run->nr_started)
		return;
	if (is_brief && run->nr_members == 1)
		document_hint(
			document,
			"this is rank %u of %u; give the files of all to 'profctl report mpi'",
			first->number, first->size);
	else
		document_warn(document,
			      "the profile has %u of %" PRIu64
			      " ranks, so waits for the rest may be "
			      "missed. Record each with 'mpirun profctl record --mpi -o "
			      "r%%r.pprof', and report all the files together.",
			      run->nr_members, run->nr_started);
}

bool mpi_add_summary(struct selection *selection, const struct mpi_run *run,
		     struct document *document, GError **error)
{
	const struct sums sums = { selection, document, columns };
	const struct sums all = { selection, document, all_columns };

	if (!sums_check(&all, "--mpi", error))
		return false;
	if (run->nr_members)
		describe_ranks(run, selection->options->brief, document);
	sums_add_totals(&sums, "MPI");
	name_call_column(sums_by_labels(&sums, "calls", "Calls", by_call))->top = FIRST_ROWS;
	mpi_add_waits(selection, run, document);
	return true;
}

bool mpi_build(struct selection *selection, struct document *document, GError **error)
{
	const struct sums sums = { selection, document, columns };
	const struct sums all = { selection, document, all_columns };
	g_autoptr(MpiRun) run = mpi_run_new(selection->profile);

	if (!mpi_add_summary(selection, run, document, error))
		return false;
	if (selection->options->brief)
		return true;
	name_call_column(sums_by_function(&sums, by_call))->title = "Callers";
	mpi_add_traffic(selection, document);
	name_call_column(sums_by_labels(&all, "ranks", "Ranks", by_rank_and_call))->in_csv = true;
	sums_by_stack(&sums);
	return true;
}
