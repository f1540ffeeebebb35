// SPDX-License-Identifier: MIT
#include "perf_data/order.h"

/* Two rounds of 256 CPUs with perf's usual rings. A file need not have any rounds. */
#define MAX_WAITING_SIZE (256U << 20)

struct waiting {
	struct record *record;
	const struct recorded_event *event;
};

static void clear_waiting(void *waiting)
{
	g_free(((struct waiting *)waiting)->record);
}

void order_init(struct order *order, order_fn handle, void *data)
{
	*order = (struct order){ .handle = handle,
				 .data = data,
				 .waiting = g_array_new(FALSE, FALSE, sizeof(struct waiting)) };
	g_array_set_clear_func(order->waiting, clear_waiting);
}

void order_destroy(struct order *order)
{
	g_array_unref(order->waiting);
}

static int compare_times(const void *left, const void *right)
{
	const struct waiting *a = left, *b = right;

	return (a->record->time > b->record->time) - (a->record->time < b->record->time);
}

/* Hands on those up to @time, and more until no more than @kept_size is left. */
static bool release(struct order *order, uint64_t time, size_t kept_size, GError **error)
{
	unsigned int count = 0;

	g_array_sort(order->waiting, compare_times);
	for (; count < order->waiting->len; count++) {
		const struct waiting *next = &g_array_index(order->waiting, struct waiting, count);

		if (next->record->time > time && order->waiting_size <= kept_size)
			break;
		order->waiting_size -= next->record->size;
		order->reached = MAX(order->reached, next->record->time);
		if (next->record->type != RECORD_SAMPLE)
			order->last_change = order->reached;
		if (!order->handle(next->record, next->event, order->data, error))
			return false;
	}
	if (count)
		g_array_remove_range(order->waiting, 0, count);
	return true;
}

bool order_add(struct order *order, struct record *record, const struct recorded_event *event,
	       GError **error)
{
	g_array_append_vals(order->waiting, &(struct waiting){ record, event }, 1);
	order->waiting_size += record->size;
	order->latest = MAX(order->latest, record->time);
	order->nr_late += record->time &&
			  record->time < (record->type == RECORD_SAMPLE ? order->last_change :
									  order->reached);
	return order->waiting_size <= MAX_WAITING_SIZE ||
	       release(order, 0, MAX_WAITING_SIZE / 2, error);
}

bool order_end_round(struct order *order, GError **error)
{
	uint64_t complete_until = order->round_latest;

	order->round_latest = order->latest;
	return release(order, complete_until, SIZE_MAX, error);
}

bool order_finish(struct order *order, GError **error)
{
	return release(order, UINT64_MAX, 0, error);
}
