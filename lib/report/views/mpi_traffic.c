// SPDX-License-Identifier: MIT
/* Messages from point to point, as their senders counted them. */
#include "formats/display.h"
#include "views/mpi.h"
#include "views/tally.h"

static int compare_flows(const void *left, const void *right)
{
	const struct mpi_flow *a = left, *b = right;

	return (a->from > b->from) - (a->from < b->from) ?: (a->to > b->to) - (a->to < b->to);
}

/* @to_key may be NULL. */
static GArray *list_flows(const struct selection *selection, const char *from_key,
			  const char *to_key)
{
	int messages = profile_find_value(selection->profile, VALUE_MPI_MESSAGES);
	int sent = profile_find_value(selection->profile, VALUE_MPI_SENT);
	GArray *flows = g_array_new(false, false, sizeof(struct mpi_flow));
	struct mpi_flow *all;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < selection->passing->len; i++) {
		const struct sample *sample = selection->passing->pdata[i];
		struct mpi_flow flow = { mpi_label(sample, from_key),
					 to_key ? mpi_label(sample, to_key) : 0,
					 sample->values[messages], sample->values[sent] };

		if (flow.messages && flow.from >= 0 && flow.to >= 0)
			g_array_append_val(flows, flow);
	}
	g_array_sort(flows, compare_flows);
	all = (struct mpi_flow *)flows->data;
	for (unsigned int i = 0; i < flows->len; i++) {
		if (kept && !compare_flows(&all[kept - 1], &all[i])) {
			all[kept - 1].messages += all[i].messages;
			all[kept - 1].bytes += all[i].bytes;
		} else {
			all[kept++] = all[i];
		}
	}
	return g_array_set_size(flows, kept);
}

GArray *mpi_list_traffic(const struct selection *selection)
{
	return list_flows(selection, LABEL_RANK, LABEL_PEER);
}

GArray *mpi_list_sizes(const struct selection *selection)
{
	return list_flows(selection, LABEL_MESSAGE_SIZE, NULL);
}

static void add_amounts(struct table *table)
{
	table_add_column(table, "messages", "Messages", COLUMN_COUNT);
	table_add_column(table, "bytes", "Bytes", COLUMN_BYTES);
	table_add_column(table, NULL, "", COLUMN_BAR);
}

static void put_amounts(struct table *table, const struct mpi_flow *flow, int64_t bar)
{
	table_put_number(table, flow->messages);
	table_put_number(table, flow->bytes);
	table_put_real(table, (double)bar);
}

static void add_pairs(const struct selection *selection, struct document *document)
{
	g_autoptr(GArray) flows = mpi_list_traffic(selection);
	struct table *table = document_add_table(document, "traffic", "Traffic from rank to rank");

	table->order = "bytes";
	table->programs_only = !flows->len;
	table_add_column(table, "from", "From", COLUMN_ID);
	table_add_column(table, "to", "To", COLUMN_ID);
	add_amounts(table);
	for (unsigned int i = 0; i < flows->len; i++) {
		const struct mpi_flow *flow = &g_array_index(flows, struct mpi_flow, i);

		table_add_row(table);
		table_put_number(table, flow->from);
		table_put_number(table, flow->to);
		put_amounts(table, flow, flow->bytes);
	}
	table_scale_bars(table);
}

static void add_sizes(const struct selection *selection, struct document *document)
{
	g_autoptr(GArray) flows = mpi_list_sizes(selection);
	struct table *table = document_add_table(document, "sizes", "Sizes of those messages");

	table->fixed = true;
	table->programs_only = !flows->len;
	table_add_column(table, "up_to_bytes", "Up to", COLUMN_BYTES);
	add_amounts(table);
	for (unsigned int i = 0; i < flows->len; i++) {
		const struct mpi_flow *flow = &g_array_index(flows, struct mpi_flow, i);

		table_add_row(table);
		table_put_number(table, flow->from);
		put_amounts(table, flow, flow->messages);
	}
	table_scale_bars(table);
}

void mpi_add_traffic(const struct selection *selection, struct document *document)
{
	add_pairs(selection, document);
	add_sizes(selection, document);
}
