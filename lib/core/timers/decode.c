// SPDX-License-Identifier: MIT
#include "timers/decode.h"

#include <math.h>
#include <string.h>

/* Far beyond any clock, so that only damage fails the checks. */
#define MAX_UNIT_NS 1e3
#define MAX_OVERHEAD 1e12

struct thread {
	const struct timers_thread *record;
	GPtrArray *nodes;
};

struct decoder {
	struct profile *profile;
	GHashTable *regions;
	const struct timers_process *process;
	uint32_t process_number;
	GHashTable *names; /* by number */
	GArray *threads; /* struct thread */
	GHashTable *thread_indexes; /* by number, plus 1 */
};

static const char *bounded_text(struct decoder *decoder, const char *text, size_t size)
{
	g_autofree char *copy = g_strndup(text, size);

	return profile_string(decoder->profile, copy);
}

static const char *text_at(struct decoder *decoder, const struct journal_record *record,
			   size_t offset)
{
	return bounded_text(decoder, (const char *)record + offset, record->size - offset);
}

static bool take_process(struct decoder *decoder, const struct timers_process *process)
{
	if (decoder->process || process->record.size < sizeof(*process) ||
	    !(process->unit_ns > 0 && process->unit_ns < MAX_UNIT_NS) ||
	    !(process->overhead >= 0 && process->overhead < MAX_OVERHEAD))
		return false;
	decoder->process = process;
	return true;
}

static bool take_name(struct decoder *decoder, const struct timers_name *name)
{
	size_t offset = offsetof(struct timers_name, text);

	return name->record.size > offset &&
	       g_hash_table_insert(decoder->names, GUINT_TO_POINTER(name->number),
				   (char *)text_at(decoder, &name->record, offset));
}

static bool take_thread(struct decoder *decoder, const struct timers_thread *record)
{
	struct thread thread = { .record = record };

	if (record->record.size < sizeof(*record))
		return false;
	thread.nodes = g_ptr_array_new();
	g_array_append_val(decoder->threads, thread);
	return g_hash_table_insert(decoder->thread_indexes, GUINT_TO_POINTER(record->number),
				   GUINT_TO_POINTER(decoder->threads->len));
}

static bool take_node(struct decoder *decoder, const struct timers_node *node)
{
	unsigned int index;
	GPtrArray *nodes;

	if (!decoder->process ||
	    node->record.size < sizeof(*node) + timers_nr_amounts(decoder->process->measures) *
							sizeof(*node->amounts))
		return false;
	index = GPOINTER_TO_UINT(
		g_hash_table_lookup(decoder->thread_indexes, GUINT_TO_POINTER(node->thread)));
	if (!index || !g_hash_table_contains(decoder->names, GUINT_TO_POINTER(node->name)))
		return false;
	nodes = g_array_index(decoder->threads, struct thread, index - 1).nodes;
	if (node->number != nodes->len + 1 || node->parent >= node->number)
		return false;
	g_ptr_array_add(nodes, (void *)node);
	return true;
}

static bool take(struct decoder *decoder, const struct journal_record *record)
{
	switch (record->type) {
	case TIMERS_PROCESS:
		return take_process(decoder, (const void *)record);
	case TIMERS_NAME:
		return take_name(decoder, (const void *)record);
	case TIMERS_THREAD:
		return take_thread(decoder, (const void *)record);
	case TIMERS_NODE:
		return take_node(decoder, (const void *)record);
	case TIMERS_WARNING:
		profile_add_note(decoder->profile, NOTE_WARNING, NULL, "%s",
				 text_at(decoder, record, sizeof(*record)));
		return true;
	default:
		return true;
	}
}

static const char *name_of(const struct decoder *decoder, const struct timers_node *node)
{
	return g_hash_table_lookup(decoder->names, GUINT_TO_POINTER(node->name));
}

static void name_region(struct decoder *decoder, const GPtrArray *nodes,
			const struct timers_node *node)
{
	const struct timers_node *parent = node->parent ? nodes->pdata[node->parent - 1] : NULL;
	g_autoptr(GString) path = NULL;
	gpointer known;

	if (!g_hash_table_lookup_extended(decoder->regions, GSIZE_TO_POINTER(node->region), NULL,
					  &known) ||
	    known)
		return;
	path = g_string_new(NULL);
	region_append(path, name_of(decoder, node));
	for (int depth = 1; parent && depth < TIMERS_MAX_DEPTH; depth++) {
		g_autoptr(GString) outer = g_string_new(NULL);

		region_append(outer, name_of(decoder, parent));
		g_string_prepend(path, g_string_append_c(outer, '/')->str);
		parent = parent->parent ? nodes->pdata[parent->parent - 1] : NULL;
	}
	g_hash_table_insert(decoder->regions, GSIZE_TO_POINTER(node->region),
			    (char *)profile_string(decoder->profile, path->str));
}

/* A process that did not get to its end is known to have run until the last start or stop. */
static uint64_t find_end(const struct decoder *decoder)
{
	uint64_t end = decoder->process->end;

	for (unsigned int i = 0; i < decoder->threads->len; i++) {
		const GPtrArray *nodes = g_array_index(decoder->threads, struct thread, i).nodes;

		for (unsigned int at = 0; at < nodes->len; at++)
			end = MAX(end, ((const struct timers_node *)nodes->pdata[at])->stamp);
	}
	return end;
}

static uint64_t nanoseconds(const struct decoder *decoder, uint64_t units)
{
	return (uint64_t)fmin((double)units * decoder->process->unit_ns, (double)TIMERS_MAX_TOTAL);
}

static struct timer read_timer(const struct decoder *decoder, const struct thread *thread,
			       const struct timers_node *node, uint64_t end)
{
	const struct timers_process *process = decoder->process;
	bool awaits_reset = thread->record->resets != process->resets;
	struct timers_node copy = *node;
	struct timer timer = { .name = name_of(decoder, node), .running = node->open };

	if (awaits_reset)
		timers_node_reset(&copy, process->last_reset);
	timers_node_settle(&copy, end);
	timer.calls = copy.calls + copy.recursions;
	timer.recursions = copy.recursions;
	if (process->measures & MEASURE_BIT(MEASURE_WALL)) {
		timer.totals[MEASURE_WALL] = nanoseconds(decoder, copy.wall);
		timer.min = nanoseconds(decoder, copy.min);
		timer.max = nanoseconds(decoder, copy.max);
	}
	for (enum timer_measure measure = MEASURE_USER; measure < NR_MEASURES; measure++) {
		if (!awaits_reset && process->measures & MEASURE_BIT(measure))
			timer.totals[measure] =
				node->amounts[timers_amount_index(process->measures, measure)];
	}
	return timer;
}

static struct timer_tree *add_tree(struct decoder *decoder, const struct timers_thread *thread)
{
	const struct timers_process *process = decoder->process;
	struct timer_tree like = {
		.process = decoder->process_number,
		.pid = process->pid,
		.rank = process->rank,
		.process_name = bounded_text(decoder, process->name, sizeof(process->name)),
		.host = bounded_text(decoder, process->host, sizeof(process->host)),
		.thread = thread->number,
		.tid = thread->tid,
		.thread_name = bounded_text(decoder, thread->name, sizeof(thread->name)),
		.wanted = process->measures,
		.measured = thread->measures,
		.overhead_ps = (uint64_t)(1000 * process->overhead * process->unit_ns),
	};

	return timers_add_tree(decoder->profile, &like);
}

/* A call that is still open in another thread lacks its CPU time, though those inside have theirs. */
static void cover_children(struct timer_tree *tree)
{
	for (enum timer_measure measure = 0; measure < NR_MEASURES; measure++) {
		g_autofree uint64_t *inside = NULL;

		if (!(tree->measured & MEASURE_BIT(measure)))
			continue;
		inside = g_new0(uint64_t, tree->timers->len + 1);
		for (unsigned int i = tree->timers->len; i--;) {
			struct timer *timer = timers_at(tree, i);

			timer->totals[measure] = MAX(timer->totals[measure], inside[i + 1]);
			inside[timer->parent] = MIN(inside[timer->parent] + timer->totals[measure],
						    TIMERS_MAX_TOTAL - 1);
		}
	}
}

/* Timers that have not run since a reset are left out, and so is a thread that has no others. */
static bool add_thread(struct decoder *decoder, const struct thread *thread, uint64_t end)
{
	g_autofree uint32_t *places = g_new0(uint32_t, thread->nodes->len + 1);
	struct timer_tree *tree = NULL;
	bool sound = true;

	for (unsigned int i = 0; i < thread->nodes->len; i++) {
		const struct timers_node *node = thread->nodes->pdata[i];
		struct timer timer = read_timer(decoder, thread, node, end);

		if (decoder->regions)
			name_region(decoder, thread->nodes, node);
		timer.parent = places[node->parent];
		if (!timer.calls || (node->parent && !timer.parent))
			continue;
		tree = tree ?: add_tree(decoder, thread->record);
		if (timers_add(decoder->profile, tree, &timer))
			places[node->number] = tree->timers->len;
		else
			sound = false;
	}
	if (tree)
		cover_children(tree);
	return sound;
}

static void warn_of_sudden_end(const struct decoder *decoder, unsigned int first_tree)
{
	for (unsigned int i = first_tree; i < decoder->profile->timer_trees->len; i++) {
		const struct timer_tree *tree = timers_tree(decoder->profile, i);

		for (unsigned int at = 0; at < tree->timers->len; at++) {
			if (!timers_at(tree, at)->running)
				continue;
			profile_add_note(
				decoder->profile, NOTE_WARNING, NULL,
				"%s did not get to exit(), so its running timers count only "
				"up to its last start or stop",
				tree->process_name);
			return;
		}
	}
}

bool timers_decode(struct profile *profile, const GPtrArray *records, GHashTable *regions)
{
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) thread_indexes = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) threads = g_array_new(false, false, sizeof(struct thread));
	struct decoder decoder = {
		.profile = profile,
		.regions = regions,
		.process_number = timers_next_process(profile),
		.names = names,
		.threads = threads,
		.thread_indexes = thread_indexes,
	};
	unsigned int first_tree = profile->timer_trees->len;
	bool sound = true;
	uint64_t end;

	for (unsigned int i = 0; i < records->len; i++)
		sound &= take(&decoder, records->pdata[i]);
	end = decoder.process ? find_end(&decoder) : 0;
	for (unsigned int i = 0; i < threads->len; i++) {
		struct thread *thread = &g_array_index(threads, struct thread, i);

		sound &= decoder.process && add_thread(&decoder, thread, end);
		g_ptr_array_unref(thread->nodes);
	}
	if (decoder.process && !decoder.process->end)
		warn_of_sudden_end(&decoder, first_tree);
	return sound;
}
