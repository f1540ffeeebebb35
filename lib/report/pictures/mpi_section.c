// SPDX-License-Identifier: MIT
/* The ranks' part of the page. mpi.js has the types of its data. */
#include "formats/html.h"
#include "pictures/page.h"
#include "views/mpi.h"

/* A browser draws as many in a moment. */
#define MAX_CALLS 150000
#define MAX_MESSAGES 50000
/* Beyond so many ranks, neighbours share a row and a column of the chart of traffic. */
#define MAX_CELLS 64

static void append_numbers(json_t *array, const int64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, json_integer(numbers[i]));
}

#define APPEND(array, ...)                                \
	append_numbers(array, (int64_t[]){ __VA_ARGS__ }, \
		       G_N_ELEMENTS(((int64_t[]){ __VA_ARGS__ })))

static json_t *traffic_to_json(const struct selection *selection, const struct mpi_run *run)
{
	g_autoptr(GArray) flows = mpi_list_traffic(selection);
	g_autofree struct mpi_flow *cells = g_new0(struct mpi_flow, (size_t)MAX_CELLS * MAX_CELLS);
	json_t *list = json_array();
	int64_t ranks = 1, width;

	for (unsigned int i = 0; i < run->nr_members; i++)
		ranks = MAX(ranks, run->members[i].rank->size);
	width = (ranks - 1) / MAX_CELLS + 1;
	for (unsigned int i = 0; i < flows->len; i++) {
		const struct mpi_flow *flow = &g_array_index(flows, struct mpi_flow, i);
		struct mpi_flow *cell;

		if (flow->from >= ranks || flow->to >= ranks)
			continue;
		cell = &cells[flow->from / width * MAX_CELLS + flow->to / width];
		cell->messages += flow->messages;
		cell->bytes += flow->bytes;
	}
	for (int i = 0; i < MAX_CELLS * MAX_CELLS; i++) {
		if (cells[i].messages)
			APPEND(list, i / MAX_CELLS, i % MAX_CELLS, cells[i].messages,
			       cells[i].bytes);
	}
	return json_pack("{s:I,s:I,s:o}", "ranks", (json_int_t)ranks, "width", (json_int_t)width,
			 "cells", list);
}

static json_t *sizes_to_json(const struct selection *selection)
{
	g_autoptr(GArray) flows = mpi_list_sizes(selection);
	json_t *list = json_array();

	for (unsigned int i = 0; i < flows->len; i++) {
		const struct mpi_flow *flow = &g_array_index(flows, struct mpi_flow, i);

		APPEND(list, flow->from, flow->messages, flow->bytes);
	}
	return list;
}

static int longest_first(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a < b) - (a > b);
}

/* The least duration of the calls for which there is room. */
static uint64_t find_shortest(const struct mpi_run *run)
{
	g_autoptr(GArray) durations = g_array_new(false, false, sizeof(uint64_t));

	for (unsigned int i = 0; i < run->nr_members; i++) {
		const GArray *calls = run->members[i].rank->calls;

		for (unsigned int at = 0; at < calls->len; at++)
			g_array_append_val(durations,
					   g_array_index(calls, struct rank_call, at).duration_ns);
	}
	if (durations->len <= MAX_CALLS)
		return 0;
	g_array_sort(durations, longest_first);
	return g_array_index(durations, uint64_t, MAX_CALLS) + 1;
}

static json_t *lane_to_json(const struct mpi_member *member, uint64_t shortest_ns,
			    GHashTable *indexes, json_t *names)
{
	const GArray *calls = member->rank->calls;
	json_t *list = json_array();
	int64_t previous_ns = 0;

	for (unsigned int i = 0; i < calls->len; i++) {
		const struct rank_call *call = &g_array_index(calls, struct rank_call, i);
		int64_t start_ns = mpi_common_time(member, call->start_ns);
		void *index;

		if (call->duration_ns < shortest_ns)
			continue;
		if (!g_hash_table_lookup_extended(indexes, call->name, NULL, &index)) {
			index = GSIZE_TO_POINTER(json_array_size(names));
			g_hash_table_insert(indexes, (void *)call->name, index);
			json_array_append_new(names, text_to_json(call->name));
		}
		APPEND(list, start_ns - previous_ns, (int64_t)call->duration_ns, (intptr_t)index);
		previous_ns = start_ns;
	}
	return json_pack("{s:I,s:o}", "rank", (json_int_t)member->rank->number, "calls", list);
}

static json_t *timeline_to_json(const struct mpi_run *run)
{
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
	json_t *names = json_array(), *lanes = json_array(), *messages = json_array();
	unsigned int stride = (MAX(run->links->len, 1) - 1) / MAX_MESSAGES + 1;
	uint64_t shortest_ns = find_shortest(run);

	for (unsigned int i = 0; i < run->nr_members; i++)
		json_array_append_new(lanes,
				      lane_to_json(&run->members[i], shortest_ns, indexes, names));
	for (unsigned int i = 0; i < run->links->len; i += stride) {
		const struct mpi_link *link = &g_array_index(run->links, struct mpi_link, i);
		int64_t sent_ns = mpi_common_time(link->sender, link->send->time_ns);

		APPEND(messages, link->sender - run->members, link->receiver - run->members,
		       sent_ns, mpi_common_time(link->receiver, link->receive->time_ns) - sent_ns,
		       (int64_t)link->send->bytes);
	}
	return json_pack("{s:o,s:o,s:o,s:I,s:i}", "names", names, "lanes", lanes, "messages",
			 messages, "shortest", (json_int_t)shortest_ns, "stride", stride);
}

json_t *mpi_write_section(const struct selection *opening, FILE *stream)
{
	struct report_options options = *opening->options;
	g_autoptr(Document) document = document_new("mpi");
	g_autoptr(Selection) selection = NULL;
	g_autoptr(MpiRun) run = NULL;

	if (!opening->profile->ranks->len)
		return NULL;
	options.value = VALUE_MPI_TIME;
	selection = selection_new(opening->profile, &options, NULL);
	run = mpi_run_new(opening->profile);
	if (!selection || !mpi_add_summary(selection, run, document, NULL))
		return NULL;
	document_arrange(document, NULL, 0, REPORT_ALL_ROWS, NULL);
	fputs("<section id=\"mpi\">\n<h2>MPI</h2>\n", stream);
	html_write_facts(document, stream);
	fputs("<div id=\"mpi-lanes\"></div>\n<div id=\"mpi-parts\">\n", stream);
	for (unsigned int i = 0; i < document->tables->len; i++)
		html_write_table(document->tables->pdata[i], stream);
	fputs("</div>\n</section>\n", stream);
	return json_pack("{s:o,s:o,s:o*}", "traffic", traffic_to_json(selection, run), "sizes",
			 sizes_to_json(selection), "timeline",
			 ranks_count_events(selection->profile) ? timeline_to_json(run) : NULL);
}
