// SPDX-License-Identifier: MIT
/* The timers in the extension of a file. */
#include "profile/parser.h"
#include "profile/timers.h"
#include "profile/writer.h"

/* The numbers of one timer in TimerTree.timers, which a total for each measure follows. */
enum {
	AT_NAME,
	AT_PARENT,
	AT_RUNNING,
	AT_CALLS,
	AT_RECURSIONS,
	AT_MIN,
	AT_MAX,
	AT_TOTALS
};

static void pack_timer(struct writer *writer, const struct timer *timer, uint64_t measured,
		       uint64_t *row)
{
	row[AT_NAME] = writer_string(writer, timer->name);
	row[AT_PARENT] = timer->parent;
	row[AT_RUNNING] = timer->running;
	row[AT_CALLS] = timer->calls;
	row[AT_RECURSIONS] = timer->recursions;
	row[AT_MIN] = timer->min;
	row[AT_MAX] = timer->max;
	row += AT_TOTALS;
	for (enum timer_measure measure = 0; measure < NR_MEASURES; measure++) {
		if (measured & MEASURE_BIT(measure))
			*row++ = timer->totals[measure];
	}
}

static Wire__TimerTree *pack_tree(struct writer *writer, const struct timer_tree *tree,
				  GPtrArray *parts)
{
	size_t width = AT_TOTALS + __builtin_popcountll(tree->measured);
	Wire__TimerTree *packed = g_new(Wire__TimerTree, 1);

	wire__timer_tree__init(packed);
	packed->process = tree->process;
	packed->pid = tree->pid;
	packed->rank = tree->rank;
	packed->process_name = writer_string(writer, tree->process_name);
	packed->host = writer_string(writer, tree->host);
	packed->thread = tree->thread;
	packed->tid = tree->tid;
	packed->thread_name = writer_string(writer, tree->thread_name);
	packed->wanted = tree->wanted;
	packed->measured = tree->measured;
	packed->overhead_ps = tree->overhead_ps;
	packed->n_timers = width * tree->timers->len;
	packed->timers = g_new(uint64_t, packed->n_timers);
	for (unsigned int i = 0; i < tree->timers->len; i++)
		pack_timer(writer, timers_at(tree, i), tree->measured, packed->timers + i * width);
	g_ptr_array_add(parts, packed->timers);
	g_ptr_array_add(parts, packed);
	return packed;
}

void writer_pack_timers(struct writer *writer, Wire__Extension *packed, GPtrArray *parts)
{
	packed->n_timer_trees = writer->profile->timer_trees->len;
	packed->timer_trees = g_new(Wire__TimerTree *, packed->n_timer_trees);
	g_ptr_array_add(parts, (void *)packed->timer_trees);
	for (size_t i = 0; i < packed->n_timer_trees; i++)
		packed->timer_trees[i] = pack_tree(writer, timers_tree(writer->profile, i), parts);
}

/* The totals of measures that a later release added come last, and are passed over. */
static bool read_timer(struct parser *parser, struct timer_tree *tree, uint64_t measured,
		       const uint64_t *row)
{
	struct timer timer = {
		.name = parser_string(parser, row[AT_NAME]),
		.parent = MIN(row[AT_PARENT], UINT32_MAX),
		.running = row[AT_RUNNING],
		.calls = row[AT_CALLS],
		.recursions = row[AT_RECURSIONS],
		.min = row[AT_MIN],
		.max = row[AT_MAX],
	};

	row += AT_TOTALS;
	for (enum timer_measure measure = 0; measure < NR_MEASURES; measure++) {
		if (measured & MEASURE_BIT(measure))
			timer.totals[measure] = *row++;
	}
	return timers_add(parser->profile, tree, &timer);
}

static bool read_tree(struct parser *parser, const Wire__TimerTree *saved, uint32_t process)
{
	size_t width = AT_TOTALS + __builtin_popcountll(saved->measured);
	struct timer_tree like = {
		.process = process,
		.pid = saved->pid,
		.rank = saved->rank,
		.process_name = parser_string(parser, saved->process_name),
		.host = parser_string(parser, saved->host),
		.thread = saved->thread,
		.tid = saved->tid,
		.thread_name = parser_string(parser, saved->thread_name),
		.wanted = saved->wanted,
		.measured = saved->measured,
		.overhead_ps = saved->overhead_ps,
	};
	struct timer_tree *tree = timers_add_tree(parser->profile, &like);

	if (saved->n_timers % width)
		return false;
	for (size_t at = 0; at < saved->n_timers; at += width) {
		if (!read_timer(parser, tree, saved->measured, saved->timers + at))
			return false;
	}
	return true;
}

bool parser_read_timers(struct parser *parser, GError **error)
{
	Wire__TimerTree *const *trees = parser->extension->timer_trees;
	uint32_t process = 0;

	for (size_t i = 0; i < parser->extension->n_timer_trees; i++) {
		process += i && trees[i]->process != trees[i - 1]->process;
		if (!read_tree(parser, trees[i], process))
			return wire_damaged(error, "its timers make no sense");
	}
	return true;
}
