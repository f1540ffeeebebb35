// SPDX-License-Identifier: MIT
/* A program's questions about its own timers. */
#include <strings.h>

#include <profctl.h>

#include "libprofctl/fail.h"
#include "libprofctl/timer/thread.h"

/* The figures that are no measure of their own follow the measures. */
enum figure {
	FIGURE_CALLS = NR_MEASURES,
	FIGURE_RECURSIONS,
	FIGURE_SELF,
	FIGURE_MAX,
	FIGURE_MIN,
	NR_FIGURES
};

struct query {
	int figure;
	enum timer_measure needs;
	uint64_t now;
	uint64_t value;
	bool found;
	bool has_value;
	bool unavailable;
};

static struct timer_process *const process = &profctl_timer_process;

static int find_figure(const char *name)
{
	static const char *const names[] = { "calls", "recursions", "self", "max", "min" };
	int figure = profctl_timer_find_measure(name, strlen(name));

	while (figure >= FIGURE_CALLS && figure < NR_FIGURES &&
	       strcasecmp(name, names[figure - FIGURE_CALLS]) != 0)
		figure++;
	return figure;
}

static bool awaits_reset(const struct timer_thread *thread)
{
	return thread->record->resets != process->record->resets;
}

static struct timers_node read_node(const struct query *query, const struct timer_thread *thread,
				    const struct timer_node *node)
{
	struct timers_node copy;

	timer_copy_words(&copy, node->record, sizeof(copy));
	if (awaits_reset(thread))
		timers_node_reset(&copy, process->record->last_reset);
	timers_node_settle(&copy, query->now);
	return copy;
}

static uint64_t self_time(const struct query *query, const struct timer_thread *thread,
			  const struct timer_node *node, uint64_t wall)
{
	uint64_t inside = 0;

	for (node = shared_load(node->children); node; node = node->sibling)
		inside += read_node(query, thread, node).wall;
	return timers_elapsed(inside, wall);
}

static void add_node(struct query *query, const struct timer_thread *thread,
		     const struct timer_node *node)
{
	struct timers_node copy = read_node(query, thread, node);

	query->found = true;
	if (!copy.calls)
		return;
	switch (query->figure) {
	case FIGURE_CALLS:
		query->value += copy.calls + copy.recursions;
		break;
	case FIGURE_RECURSIONS:
		query->value += copy.recursions;
		break;
	case MEASURE_WALL:
		query->value += copy.wall;
		break;
	case FIGURE_SELF:
		query->value += self_time(query, thread, node, copy.wall);
		break;
	case FIGURE_MAX:
		query->value = copy.max > query->value ? copy.max : query->value;
		break;
	case FIGURE_MIN:
		query->value = copy.min < query->value || !query->has_value ? copy.min :
									      query->value;
		break;
	default:
		if (!awaits_reset(thread))
			query->value += shared_load(node->record->amounts[timers_amount_index(
				process->measures, query->needs)]);
	}
	query->has_value = true;
}

static void add_name(struct query *query, const struct timer_thread *thread,
		     const struct timer_name *name)
{
	const struct timer_node *node = name ? shared_load(name->nodes) : NULL;

	if (node && query->needs < NR_MEASURES &&
	    !(shared_load(thread->record->measures) & MEASURE_BIT(query->needs))) {
		query->unavailable = true;
		return;
	}
	for (; node; node = node->namesake)
		add_node(query, thread, node);
}

/* Another thread's table may be growing, but its list is safe to follow. */
static const struct timer_name *find_name(const struct timer_thread *thread, const char *text)
{
	const struct timer_name *name = shared_load(thread->first_name);

	if (thread == profctl_timer_local.thread)
		return timer_find_text(thread, timer_key(text, strlen(text)), text);
	while (name && strcmp(name->text, text) != 0)
		name = name->next;
	return name;
}

static void run(struct query *query, const char *text, bool all_threads)
{
	const struct timer_thread *own = profctl_timer_local.thread;

	query->now = profctl_timer_process_now();
	if (all_threads) {
		for (const struct timer_thread *each = process->threads; each; each = each->next)
			add_name(query, each, find_name(each, text));
	} else if (own) {
		add_name(query, own, find_name(own, text));
	}
	if (query->needs == MEASURE_WALL)
		query->value = (uint64_t)((double)query->value * process->clock.unit_ns);
}

int profctl_timer_query(const char *name, const char *figure, unsigned int flags, int64_t *value)
{
	struct query query = { .figure = figure ? find_figure(figure) : NR_FIGURES };

	if (!name || !value || query.figure == NR_FIGURES || flags & ~PROFCTL_TIMER_ALL_THREADS)
		return fail_with(EINVAL);
	if (profctl_timer_local.busy)
		return fail_with(EBUSY);
	if (query.figure >= FIGURE_SELF)
		query.needs = MEASURE_WALL;
	else
		query.needs = query.figure < NR_MEASURES ? query.figure : NR_MEASURES;

	profctl_timer_thread_flush();
	profctl_timer_lock();
	if (process->record)
		run(&query, name, flags & PROFCTL_TIMER_ALL_THREADS);
	profctl_timer_unlock();
	if (query.unavailable || !query.found)
		return fail_with(query.unavailable ? ENODATA : ENOENT);
	*value = (int64_t)query.value;
	return 0;
}
