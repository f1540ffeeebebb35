// SPDX-License-Identifier: MIT
#include "pictures/page_samples.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "pictures/flame.h"
#include "profile/hash.h"
#include "profile/timers.h"
#include "views/filters.h"
#include "views/wait_groups.h"

/* Room beyond PAGE_MAX_NODES for gaps, and for the innermost frames that follow them. */
#define SPARE_NODES (PAGE_MAX_NODES / 4)
#define ROOT 0

const char *const page_task_keys[] = {
	LABEL_PID,   LABEL_PROCESS,	   LABEL_TID,	  LABEL_THREAD,	   LABEL_CPU,  LABEL_STATE,
	LABEL_WAKER, LABEL_WAKER_FUNCTION, LABEL_COMMAND, LABEL_CONTAINER, LABEL_UNIT, LABEL_RANK,
	NULL,
};

/* A frame under its callers. The root is no object, so the array starts with NULL. */
struct node {
	uint32_t parent;
	uint32_t function;
	uint32_t index;
};

/* All but @values is the key. What a sample lacks is -1. */
struct page_row {
	int64_t node; /* the root if a filter on code rejects it: it then counts only toward 100% */
	int64_t task;
	int64_t column;
	int64_t wait;
	int64_t values[];
};

struct builder {
	struct page_samples *samples;
	GHashTable *known_nodes;
	GHashTable *known_rows;
	GHashTable *known_tasks;
	GHashTable *wait_of; /* by sample: the index of its group plus 1 */
	uint32_t *node_of; /* by stack */
};

static guint node_hash(const void *key)
{
	const struct node *node = key;

	return hash_number(hash_number(0, node->parent), node->function);
}

static gboolean node_equal(const void *left, const void *right)
{
	return !memcmp(left, right, offsetof(struct node, index));
}

static guint row_hash(const void *key)
{
	const struct page_row *row = key;

	return hash_number(hash_number(hash_number(0, row->node), row->task), row->column);
}

static gboolean row_equal(const void *left, const void *right)
{
	return !memcmp(left, right, sizeof(struct page_row));
}

/* Texts are interned, so a pointer stands for one. */
static uint64_t label_identity(const struct label_set *labels, const char *key)
{
	const struct label *label = label_set_find(labels, key);

	if (!label)
		return UINT64_MAX;
	return (uintptr_t)label->text ?: (uint64_t)label->number;
}

static guint task_hash(const void *data)
{
	const struct page_task *task = data;
	uint64_t hash = hash_pointer(0, task->root);

	for (const char *const *key = page_task_keys; *key; key++)
		hash = hash_number(hash, label_identity(task->labels, *key));
	return hash;
}

static gboolean task_equal(const void *left, const void *right)
{
	const struct page_task *a = left, *b = right;

	for (const char *const *key = page_task_keys; *key; key++) {
		if (label_identity(a->labels, *key) != label_identity(b->labels, *key))
			return false;
	}
	return a->root == b->root;
}

static uint32_t find_function(struct page_samples *samples, const struct frame *frame)
{
	uint32_t *number =
		&samples->function_of[frame ? frame->index : samples->selection->frames->len];

	if (!*number) {
		g_ptr_array_add(samples->functions, (void *)frame);
		*number = samples->functions->len;
	}
	return *number - 1;
}

/* Moves *@parent to its child, unless that is new and there are @limit nodes already. */
static bool descend(struct builder *builder, uint32_t *parent, const struct frame *frame,
		    unsigned int limit)
{
	struct page_samples *samples = builder->samples;
	struct node key = { *parent, find_function(samples, frame), samples->nodes->len };
	struct node *node = g_hash_table_lookup(builder->known_nodes, &key);

	if (!node) {
		if (samples->nodes->len >= limit)
			return false;
		node = arena_take(&samples->arena, sizeof(*node));
		*node = key;
		g_hash_table_add(builder->known_nodes, node);
		g_ptr_array_add(samples->nodes, node);
	}
	*parent = node->index;
	return true;
}

/* Whatever else is left out, the innermost frame stays, and so each function's self is exact. */
static uint32_t add_stack(struct builder *builder, struct frames stack)
{
	const unsigned int limit = PAGE_MAX_NODES + SPARE_NODES;
	unsigned int level = stack.depth - 1;
	uint32_t node = ROOT;

	while (level && descend(builder, &node, stack.frames[level], PAGE_MAX_NODES))
		level--;
	builder->samples->has_gaps |= level != 0;
	if ((!level || descend(builder, &node, NULL, limit)) &&
	    descend(builder, &node, stack.frames[0], limit))
		return node;

	builder->samples->has_gaps = true;
	node = ROOT;
	descend(builder, &node, NULL, UINT_MAX);
	descend(builder, &node, stack.frames[0], UINT_MAX);
	return node;
}

/* By stack, the sum of its shares of all values. */
static double *weigh_stacks(const struct selection *selection)
{
	const GPtrArray *passing = selection->passing;
	double *shares = g_new0(double, selection->profile->stacks->len);
	double totals[PROFILE_MAX_VALUES] = {};

	for (unsigned int i = 0; i < passing->len; i++) {
		const struct sample *sample = passing->pdata[i];

		for (unsigned int value = 0; value < selection->profile->nr_values; value++)
			totals[value] += fabs((double)sample->values[value]);
	}
	for (unsigned int i = 0; i < passing->len; i++) {
		const struct sample *sample = passing->pdata[i];

		for (unsigned int value = 0; value < selection->profile->nr_values; value++)
			shares[sample->stack->index] += fabs((double)sample->values[value]) /
							fmax(totals[value], 1);
	}
	return shares;
}

static int compare_heaviest_first(const void *left, const void *right, void *shares)
{
	double a = ((double *)shares)[(*(struct sample *const *)left)->stack->index];
	double b = ((double *)shares)[(*(struct sample *const *)right)->stack->index];

	return (a < b) - (a > b);
}

/* The heaviest go first, so that it is the lightest that find no room. */
static void add_stacks(struct builder *builder)
{
	struct selection *selection = builder->samples->selection;
	g_autoptr(GPtrArray) order = g_ptr_array_copy(selection->passing, NULL, NULL);
	g_autofree double *shares = weigh_stacks(selection);

	g_ptr_array_sort_with_data(order, compare_heaviest_first, shares);
	for (unsigned int i = 0; i < order->len; i++) {
		const struct sample *sample = order->pdata[i];
		uint32_t *node = &builder->node_of[sample->stack->index];

		if (*node == ROOT)
			*node = add_stack(builder, selection_stack(selection, sample));
	}
}

static void add_waits(struct builder *builder)
{
	struct page_samples *samples = builder->samples;

	samples->waits = wait_groups_of(samples->selection);
	for (unsigned int i = 0; i < samples->waits->len; i++) {
		const struct wait_group *group = samples->waits->pdata[i];

		find_function(samples, group->frame);
		for (unsigned int member = 0; member < group->samples->len; member++)
			g_hash_table_insert(builder->wait_of, group->samples->pdata[member],
					    GUINT_TO_POINTER(i + 1));
	}
}

static int64_t find_task(struct builder *builder, const struct label_set *labels)
{
	struct page_samples *samples = builder->samples;
	struct page_task key = { labels, flame_root(samples->selection, labels) }, *task;
	void *index;

	if (g_hash_table_lookup_extended(builder->known_tasks, &key, NULL, &index))
		return GPOINTER_TO_UINT(index);
	if (key.root)
		find_function(samples, key.root);
	task = arena_take(&samples->arena, sizeof(*task));
	*task = key;
	g_hash_table_insert(builder->known_tasks, task, GUINT_TO_POINTER(samples->tasks->len));
	g_ptr_array_add(samples->tasks, task);
	return samples->tasks->len - 1;
}

static void add_row(struct builder *builder, const struct sample *sample, uint32_t node)
{
	struct page_samples *samples = builder->samples;
	size_t nr_values = samples->selection->profile->nr_values;
	const struct page_row key = {
		.node = node,
		.task = find_task(builder, sample->labels),
		.column = time_axis_column(&samples->axis, sample->labels),
		.wait = (int64_t)GPOINTER_TO_UINT(g_hash_table_lookup(builder->wait_of, sample)) -
			1,
	};
	struct page_row *row = g_hash_table_lookup(builder->known_rows, &key);

	if (!row) {
		row = arena_take(&samples->arena, sizeof(*row) + nr_values * sizeof(*row->values));
		*row = key;
		memset(row->values, 0, nr_values * sizeof(*row->values));
		g_hash_table_add(builder->known_rows, row);
		g_ptr_array_add(samples->rows, row);
	}
	for (size_t i = 0; i < nr_values; i++)
		row->values[i] += sample->values[i];
}

static void add_rows(struct builder *builder, const bool *labels_pass)
{
	const struct selection *selection = builder->samples->selection;

	for (unsigned int i = 0; i < selection->passing->len; i++) {
		const struct sample *sample = selection->passing->pdata[i];

		add_row(builder, sample, builder->node_of[sample->stack->index]);
	}
	for (unsigned int i = 0; i < selection->profile->samples->len; i++) {
		const struct sample *sample = selection->profile->samples->pdata[i];

		if (labels_pass[sample->labels->index] &&
		    builder->node_of[sample->stack->index] == ROOT)
			add_row(builder, sample, ROOT);
	}
}

static void build(struct page_samples *samples, const bool *labels_pass)
{
	const struct profile *profile = samples->selection->profile;
	g_autoptr(GHashTable) known_nodes = g_hash_table_new(node_hash, node_equal);
	g_autoptr(GHashTable) known_rows = g_hash_table_new(row_hash, row_equal);
	g_autoptr(GHashTable) known_tasks = g_hash_table_new(task_hash, task_equal);
	g_autoptr(GHashTable) wait_of = g_hash_table_new(NULL, NULL);
	g_autofree uint32_t *node_of = g_new0(uint32_t, profile->stacks->len);
	struct builder builder = {
		samples, known_nodes, known_rows, known_tasks, wait_of, node_of
	};

	g_ptr_array_add(samples->nodes, NULL);
	add_stacks(&builder);
	if (profile_has_waits(profile) && samples->selection->measure.ticks)
		add_waits(&builder);
	add_rows(&builder, labels_pass);
}

struct page_samples *page_samples_new(struct selection *selection, GError **error)
{
	g_autofree bool *labels_pass = filters_pick_labels(selection, error);
	struct page_samples *samples;

	if (!labels_pass)
		return NULL;
	samples = g_new(struct page_samples, 1);
	*samples = (struct page_samples){
		.selection = selection,
		.axis = time_axis_of(selection),
		.functions = g_ptr_array_new(),
		.function_of = g_new0(uint32_t, selection->frames->len + 1),
		.tasks = g_ptr_array_new(),
		.nodes = g_ptr_array_new(),
		.rows = g_ptr_array_new(),
	};
	arena_init(&samples->arena);
	build(samples, labels_pass);
	return samples;
}

void page_samples_free(struct page_samples *samples)
{
	if (!samples)
		return;
	g_ptr_array_unref(samples->functions);
	g_free(samples->function_of);
	g_ptr_array_unref(samples->tasks);
	g_clear_pointer(&samples->waits, g_ptr_array_unref);
	g_ptr_array_unref(samples->nodes);
	g_ptr_array_unref(samples->rows);
	obstack_free(&samples->arena, NULL);
	g_free(samples);
}

/* Jansson would need forty bytes for each of these millions of numbers. */
void page_samples_write(const struct page_samples *samples, FILE *stream)
{
	unsigned int nr_values = samples->selection->profile->nr_values;

	fputs("{\"nodes\":[0,0", stream);
	for (unsigned int i = ROOT + 1; i < samples->nodes->len; i++) {
		const struct node *node = samples->nodes->pdata[i];

		fprintf(stream, ",%u,%u", i - node->parent, node->function);
	}
	fprintf(stream, "],\"values\":%u,\"rows\":[", nr_values);
	for (unsigned int i = 0; i < samples->rows->len; i++) {
		const struct page_row *row = samples->rows->pdata[i];

		fprintf(stream, "%s%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64, i ? "," : "",
			row->node, row->task, row->column, row->wait);
		for (unsigned int value = 0; value < nr_values; value++)
			fprintf(stream, ",%" PRId64, row->values[value]);
	}
	fputs("]}", stream);
}
