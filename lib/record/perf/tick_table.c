// SPDX-License-Identifier: MIT
#include "perf/tick_table.h"

#include <string.h>

#include "capture/capture.h"
#include "kmod/policy.h"
#include "perf/kallsyms.h"

/* A node, with its places in the array and the index. */
#define NODE_COST 96
#define KEY_SIZE offsetof(struct profctl_node, ticks)

struct numbered_node {
	struct profctl_node node;
	uint32_t number;
};

static guint hash_node(const void *key)
{
	const struct profctl_node *node = key;

	return (node->value + ((uint64_t)node->parent << 32) + node->id * 0x10001ULL) *
		       0x9e3779b97f4a7c15 >>
	       32;
}

static gboolean is_same_node(const void *a, const void *b)
{
	return !memcmp(a, b, KEY_SIZE);
}

struct tick_table *tick_table_new(const struct perf_config *config)
{
	struct tick_table *table = g_new(struct tick_table, 1);

	*table = (struct tick_table){
		.nodes = g_ptr_array_new_with_free_func(g_free),
		.index = g_hash_table_new(hash_node, is_same_node),
		.max_nodes = MIN(config->memory / 2 / NODE_COST, UINT32_MAX),
		.codes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)code_unref),
		.descriptions = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)g_bytes_unref,
						      NULL),
		.room_for_descriptions = config->memory / 16,
	};
	return table;
}

void tick_table_free(struct tick_table *table)
{
	if (!table)
		return;
	g_hash_table_unref(table->descriptions);
	g_hash_table_unref(table->codes);
	g_hash_table_unref(table->index);
	g_ptr_array_unref(table->nodes);
	g_free(table);
}

/* NULL if the node is new and there are @limit already. */
static struct numbered_node *find_node(struct tick_table *table, const struct numbered_node *parent,
				       struct profctl_node like, size_t limit)
{
	struct numbered_node *found;

	like.parent = parent ? parent->number : 0;
	like.ticks = 0;
	found = g_hash_table_lookup(table->index, &like);
	if (found || table->nodes->len >= limit)
		return found;
	found = g_new(struct numbered_node, 1);
	*found = (struct numbered_node){ like, table->nodes->len + 1 };
	g_ptr_array_add(table->nodes, found);
	g_hash_table_add(table->index, found);
	return found;
}

static void hold_code(void *id, void *code, void *data)
{
	struct tick_table *table = data;

	if (g_hash_table_contains(table->codes, id))
		return;
	g_hash_table_insert(table->codes, id, code_ref(code));
}

static struct numbered_node *find_frame(struct tick_table *table,
					const struct numbered_node *parent,
					const struct tick_frame *frame, size_t limit)
{
	uint32_t id = frame->code->module.info.id;
	struct profctl_node like = { .kind = frame->kind,
				     .id = frame->kind == PROFCTL_NODE_SCRIPT ? frame->excerpt : id,
				     .value = frame->offset };
	size_t before = table->nodes->len;
	struct numbered_node *found = find_node(table, parent, like, limit);

	if (table->nodes->len > before)
		hold_code(GUINT_TO_POINTER(id), frame->code, table);
	return found;
}

static struct numbered_node *find_stack(struct tick_table *table, const struct tick *tick,
					size_t limit)
{
	struct profctl_node root = { .kind = PROFCTL_NODE_STACK, .id = tick->end };
	struct numbered_node *node = find_node(table, NULL, root, limit);

	for (uint32_t i = tick->nr_frames; node && i--;)
		node = find_frame(table, node, &tick->frames[i], limit);
	return node;
}

static struct numbered_node *find_place(struct tick_table *table, const struct tick *tick)
{
	uint32_t stack_limit = profctl_policy_stack_limit(table->max_nodes);
	uint32_t bucket_limit = profctl_policy_bucket_limit(table->max_nodes);
	struct numbered_node *node;

	if (!tick->nr_frames)
		return find_node(table, NULL, (struct profctl_node){ .kind = PROFCTL_NODE_TOTAL },
				 SIZE_MAX);
	node = tick->has_stack && !tick->lost_stack ? find_stack(table, tick, stack_limit) : NULL;
	if (node)
		return node;
	table->ledger.lost_stacks += tick->has_stack ? tick->weight : 0;
	node = find_frame(table, NULL, tick->frames, bucket_limit);
	if (node)
		return node;
	table->ledger.lost_buckets += tick->frames->kind != PROFCTL_NODE_TOTAL ? tick->weight : 0;
	return find_frame(table, NULL,
			  &(struct tick_frame){ tick->frames->code, PROFCTL_NODE_TOTAL,
						.offset = 0 },
			  SIZE_MAX);
}

/* The tick's own labels come first, then its waker's frames, and then the waker. */
static struct numbered_node *find_label(struct tick_table *table,
					const struct numbered_node *parent, const struct tick *tick,
					uint32_t index)
{
	uint32_t limit = profctl_policy_label_limit(table->max_nodes);
	struct tick_frame frame;

	if (index < tick->nr_labels)
		return find_node(table, parent, tick->labels[index], limit);
	if (index == tick->nr_labels + tick->nr_waker_frames)
		return find_node(table, parent, tick->waker, limit);
	frame = tick->waker_frames[index - tick->nr_labels];
	frame.kind = PROFCTL_NODE_WAKER_FRAME;
	return find_frame(table, parent, &frame, limit);
}

void tick_table_count(struct tick_table *table, const struct tick *tick)
{
	uint32_t nr_labels = tick->nr_labels + tick->nr_waker_frames + !!tick->waker.kind;
	struct numbered_node *node = find_place(table, tick);

	for (uint32_t i = 0; i < nr_labels; i++) {
		struct numbered_node *label = find_label(table, node, tick, i);

		if (!label) {
			table->ledger.lost_labels += tick->weight;
			break;
		}
		node = label;
	}
	node->node.ticks += tick->weight;
}

static void hold_description(void *description, void *same, void *table)
{
	g_hash_table_add(((struct tick_table *)table)->descriptions, g_bytes_ref(description));
}

void tick_table_describe(struct tick_table *table, GBytes *description)
{
	if (g_hash_table_contains(table->descriptions, description) ||
	    g_bytes_get_size(description) > table->room_for_descriptions)
		return;
	table->room_for_descriptions -= g_bytes_get_size(description);
	hold_description(description, description, table);
}

void tick_table_merge(struct tick_table *table, const struct tick_table *from)
{
	g_autofree struct numbered_node **merged = g_new0(struct numbered_node *,
							  from->nodes->len + 1);
	const __u64 *counts = (const __u64 *)&from->ledger;
	__u64 *sums = (__u64 *)&table->ledger;

	for (size_t i = 0; i < from->nodes->len; i++) {
		const struct profctl_node *node = from->nodes->pdata[i];

		merged[i + 1] = find_node(table, merged[node->parent], *node, SIZE_MAX);
		merged[i + 1]->node.ticks += node->ticks;
	}
	g_hash_table_foreach(from->codes, hold_code, table);
	g_hash_table_foreach(from->descriptions, hold_description, table);
	for (size_t i = 0; i < sizeof(table->ledger) / sizeof(*sums); i++)
		sums[i] += counts[i];
}

static int open_module(uint32_t module, void *codes)
{
	return code_open(g_hash_table_lookup(codes, GUINT_TO_POINTER(module)));
}

static bool find_symbol(struct profctl_symbol *symbol, void *codes)
{
	const struct code *code = g_hash_table_lookup(codes, GUINT_TO_POINTER(symbol->module));

	return kallsyms_describe(code->symbols, symbol);
}

static void list_module(void *id, void *code, void *modules)
{
	g_ptr_array_add(modules, &((struct code *)code)->module);
}

static void list_description(void *description, void *same, void *list)
{
	g_ptr_array_add(list, (void *)g_bytes_get_data(description, NULL));
}

static void list_excerpts(const struct profctl_excerpts *store, GPtrArray *list)
{
	for (uint32_t slot = 0; slot <= store->mask; slot++) {
		struct profctl_excerpt head, *copy;
		const void *bytes = profctl_excerpts_at(store, slot, &head.id, &head.length);

		if (!bytes)
			continue;
		copy = g_malloc(sizeof(head) + head.length);
		memcpy(mempcpy(copy, &head, sizeof(head)), bytes, head.length);
		g_ptr_array_add(list, copy);
	}
}

struct profile *tick_table_profile(const struct tick_table *table,
				   const struct profctl_status *status,
				   const struct profctl_excerpt_pair *excerpts, GError **error)
{
	const struct code_source source = { open_module, find_symbol, table->codes };
	g_autoptr(GPtrArray) modules = g_ptr_array_new();
	g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) descriptions = g_ptr_array_new();
	struct dump dump = { *status, modules, table->nodes, .excerpts = copies,
			     .descriptions = descriptions };

	for (size_t i = 0; excerpts && i < G_N_ELEMENTS(excerpts->stores); i++)
		list_excerpts(&excerpts->stores[i], copies);
	dump.status.ledger = table->ledger;
	g_hash_table_foreach(table->codes, list_module, modules);
	g_hash_table_foreach(table->descriptions, list_description, descriptions);
	return capture_profile(&dump, &source, error);
}
