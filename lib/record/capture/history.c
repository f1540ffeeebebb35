// SPDX-License-Identifier: MIT
#include "capture/history.h"

/* A slice that a snapshot has drawn out is dealt over at most so many of the usual width. */
#define MAX_PARTS 600

static const struct profctl_slice *slice_at(const struct dump *dump, unsigned int index)
{
	return dump->slices->pdata[index];
}

static int64_t date_of(const struct dump *dump, uint64_t monotonic_ns)
{
	return (int64_t)(monotonic_ns - dump->status.start_ns + dump->status.start_realtime_ns);
}

static int64_t middle_of(const struct dump *dump, unsigned int index)
{
	const struct profctl_slice *slice = slice_at(dump, index);

	return date_of(dump, slice->start_ns + (slice->end_ns - slice->start_ns) / 2);
}

/* Those whose middle is inside; failing that, any that overlaps. */
static void keep_slices(struct dump *dump, struct period place)
{
	GPtrArray *kept = g_ptr_array_new();

	for (unsigned int i = 0; i < dump->slices->len; i++) {
		if (middle_of(dump, i) >= place.start && middle_of(dump, i) < place.end)
			g_ptr_array_add(kept, dump->slices->pdata[i]);
	}
	for (unsigned int i = 0; !kept->len && i < dump->slices->len; i++) {
		if (date_of(dump, slice_at(dump, i)->end_ns) > place.start &&
		    date_of(dump, slice_at(dump, i)->start_ns) < place.end)
			g_ptr_array_add(kept, dump->slices->pdata[i]);
	}
	g_ptr_array_unref(dump->slices);
	dump->slices = kept;
}

/* The nodes' ticks and the status become those of the slices alone. */
static void forget_the_rest(struct dump *dump)
{
	struct profctl_status *status = &dump->status;
	__u64 *sums = (__u64 *)&status->ledger;

	status->start_realtime_ns = date_of(dump, slice_at(dump, 0)->start_ns);
	status->start_ns = slice_at(dump, 0)->start_ns;
	status->on_ns = 0;
	status->ledger = (struct profctl_ledger){};
	for (unsigned int i = 0; i < dump->slices->len; i++) {
		const __u64 *counters = (const __u64 *)&slice_at(dump, i)->ledger;

		status->on_ns += slice_at(dump, i)->on_ns;
		for (size_t line = 0; line < sizeof(status->ledger) / sizeof(*sums); line++)
			sums[line] += counters[line];
	}
	for (unsigned int i = 0; i < dump->nodes->len; i++)
		((struct profctl_node *)dump->nodes->pdata[i])->ticks = 0;
}

static bool fail_not_held(struct period held, GError **error)
{
	g_autofree char *start = date_format(held.start, "%F %T");
	g_autofree char *end = date_format(held.end, "%F %T %Z");

	return error_fail(
		error,
		"the history has nothing of that span; it holds the time that the session "
		"was on between %s and %s",
		start, end);
}

static bool narrow(struct dump *dump, const struct span *span, bool *is_short, GError **error)
{
	struct period all = { .start = (int64_t)dump->status.start_realtime_ns }, held, place;

	if (!dump->slices->len)
		return error_fail(error, "the history is empty; %s",
				  dump->status.start_ns ?
					  "not one slice fits, so start again with more --memory" :
					  "start the session with 'profctl on'");
	held = (struct period){ date_of(dump, slice_at(dump, 0)->start_ns),
				date_of(dump, slice_at(dump, dump->slices->len - 1)->end_ns) };
	all.end = held.end;
	if (!span_place(span, all, &place, error))
		return false;
	*is_short = held.start > all.start &&
		    held.start - place.start > (int64_t)dump->status.slice_ns / 2;
	keep_slices(dump, place);
	if (!dump->slices->len)
		return fail_not_held(held, error);
	forget_the_rest(dump);
	return true;
}

/* Nothing tells when in a long slice a tick was taken, so each of its parts gets as many. */
static void add_times(const struct profctl_slice *slice, uint64_t width, GArray *added)
{
	uint64_t widths = MAX((slice->end_ns - slice->start_ns + width / 2) / width, 1);
	uint64_t parts = MIN(widths, MAX_PARTS), turn = 0;
	uint64_t first = slice->start_ns + MIN(slice->end_ns - slice->start_ns, width) / 2;

	for (uint32_t i = 0; i < slice->nr_counts; i++) {
		const struct profctl_count *count = &slice_counts(slice)[i];
		uint64_t takers = count->node ? MIN(count->ticks, parts) : 0;

		for (uint64_t taker = 0; taker < takers; taker++) {
			struct profctl_node node = {
				count->node,
				PROFCTL_NODE_TIME,
				.value = (first / width + turn++ % parts * widths / parts) * width,
				.ticks = count->ticks / takers + (taker < count->ticks % takers),
			};

			g_array_append_val(added, node);
		}
	}
}

bool history_apply(struct dump *dump, const struct span *span, bool *is_short, GError **error)
{
	GArray *added;
	size_t count;

	*is_short = false;
	if (span_is_given(span) && !narrow(dump, span, is_short, error))
		return false;
	added = g_array_new(false, false, sizeof(struct profctl_node));
	for (unsigned int i = 0; i < dump->slices->len; i++)
		add_times(slice_at(dump, i), dump->status.slice_ns, added);
	count = added->len;
	dump->added_nodes = (struct profctl_node *)g_array_free(added, false);
	for (size_t i = 0; i < count; i++) {
		struct profctl_node *node = &dump->added_nodes[i];
		struct profctl_node *parent = dump->nodes->pdata[node->parent - 1];

		parent->ticks -= MIN(parent->ticks, node->ticks);
		g_ptr_array_add(dump->nodes, node);
	}
	return true;
}
