// SPDX-License-Identifier: MIT
#include "top/window.h"

#include "profile/merge.h"

void window_add(struct window *window, struct profile *interval)
{
	const struct profile *oldest;

	/* A session that is off would pile up empty intervals, since they push none out. */
	if (!interval->duration_ns && !interval->samples->len && window->intervals.length) {
		profile_free(interval);
		return;
	}
	window->duration_ns += interval->duration_ns;
	g_queue_push_tail(&window->intervals, interval);
	while ((oldest = g_queue_peek_head(&window->intervals)) != interval &&
	       window->duration_ns - oldest->duration_ns >= window->length_ns) {
		window->duration_ns -= oldest->duration_ns;
		profile_free(g_queue_pop_head(&window->intervals));
	}
}

static const struct profile *find_busiest(const struct window *window)
{
	const struct profile *busiest = window->intervals.head->data;

	for (const GList *link = window->intervals.head; link; link = link->next) {
		if (profile_counter(link->data, "taken") > profile_counter(busiest, "taken"))
			busiest = link->data;
	}
	return busiest;
}

/*
 * One interval speaks for all. Together their notes would repeat each other with other numbers,
 * and an idle one's would deny the ticks of the rest.
 */
struct profile *window_profile(const struct window *window, GError **error)
{
	const struct profile *busiest = find_busiest(window);
	g_autoptr(Profile) sum = profile_extract(busiest, busiest->samples);

	for (unsigned int i = 0; i < busiest->ledger->len; i++) {
		const struct counter *counter = &g_array_index(busiest->ledger, struct counter, i);

		profile_add_counter(sum, counter->name, counter->value);
	}
	for (const GList *link = window->intervals.head; link; link = link->next) {
		if (link->data != busiest && !profile_merge(sum, link->data, error))
			return NULL;
	}
	g_array_set_size(sum->notes, busiest->notes->len);
	sum->scope = profile_string(sum, busiest->scope);
	sum->command = profile_string(sum, busiest->command);
	sum->program = profile_string(sum, busiest->program);
	sum->recordings = 1;
	return g_steal_pointer(&sum);
}

void window_clear(struct window *window)
{
	g_queue_clear_full(&window->intervals, (GDestroyNotify)profile_free);
	window->duration_ns = 0;
}
