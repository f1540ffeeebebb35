// SPDX-License-Identifier: GPL-2.0-only

#include <linux/hash.h>
#include <linux/random.h>
#include <linux/string.h>

#include "budget.h"
#include "table.h"

#define SLOTS_PER_NODE 2

/* Bounds a tick's work. An index that is at most half full does not get near it by chance. */
#define MAX_PROBES 128

#define LEDGER_COUNTERS (sizeof(struct profctl_ledger) / sizeof(u64))

static size_t index_size(const struct profctl_table *table)
{
	return (size_t)table->capacity * SLOTS_PER_NODE * sizeof(*table->index);
}

static size_t nodes_size(const struct profctl_table *table)
{
	return table->capacity * sizeof(*table->nodes);
}

/* With a @size of 0 there is only a ledger. */
int profctl_table_init(struct profctl_table *table, struct profctl_budget *budget, size_t size,
		       bool stacks)
{
	table->ledger = profctl_budget_alloc_percpu(budget, sizeof(*table->ledger));
	if (profctl_percpu_error(table->ledger) || !size)
		return profctl_percpu_error(table->ledger);

	if (stacks)
		table->hints = profctl_budget_alloc_percpu(budget, sizeof(*table->hints));
	if (profctl_percpu_error(table->hints))
		return profctl_percpu_error(table->hints);

	table->seed = get_random_u64();
	table->capacity = size / (sizeof(*table->nodes) + SLOTS_PER_NODE * sizeof(*table->index));
	table->nodes = profctl_budget_alloc(budget, nodes_size(table));
	if (IS_ERR(table->nodes))
		return PTR_ERR(table->nodes);
	table->index = profctl_budget_alloc(budget, index_size(table));
	return PTR_ERR_OR_ZERO(table->index);
}

void profctl_table_destroy(struct profctl_table *table, struct profctl_budget *budget)
{
	profctl_budget_free(budget, table->index, index_size(table));
	profctl_budget_free(budget, table->nodes, nodes_size(table));
	profctl_budget_free_percpu(budget, table->hints, sizeof(*table->hints));
	profctl_budget_free_percpu(budget, table->ledger, sizeof(*table->ledger));
}

/* Nothing may be counting into it. */
void profctl_table_reset(struct profctl_table *table)
{
	unsigned int cpu;

	if (atomic_read(&table->used))
		memset(table->index, 0, index_size(table));
	atomic_set(&table->used, 0);
	for_each_possible_cpu(cpu) {
		memset(per_cpu_ptr(table->ledger, cpu), 0, sizeof(*table->ledger));
		if (table->hints)
			memset(per_cpu_ptr(table->hints, cpu), 0, sizeof(*table->hints));
	}
	WRITE_ONCE(table->start_ns, 0);
	WRITE_ONCE(table->on_ns, 0);
}

/* Returns the number of a node that is not yet in the index, or 0 if @limit are in use. */
static noinline u32 new_node(struct profctl_table *table, u32 limit, u32 parent, u32 tag, u64 first,
			     u64 second)
{
	int used = atomic_read(&table->used);

	do {
		if (used >= limit)
			return 0;
	} while (!atomic_try_cmpxchg(&table->used, &used, used + 1));

	table->nodes[used] = (struct profctl_table_node){
		.parent = parent,
		.tag = tag,
		.value = { first, second },
	};
	return used + 1;
}

/*
 * Finds or adds a child of @parent; 0 if there is no room. When two CPUs add the same one at once,
 * the loser's node stays behind without ticks or children, which does no harm.
 */
static __always_inline u32 child(struct profctl_table *table, u32 limit, u32 parent, u32 tag,
				 u64 first, u64 second)
{
	u64 hash = (((u64)parent << 32 | tag) ^ table->seed) * GOLDEN_RATIO_64;
	u32 slots = table->capacity * SLOTS_PER_NODE, fresh = 0, slot;

	if (second)
		hash = (rol64(hash, 32) ^ second) * GOLDEN_RATIO_64;
	hash = (rol64(hash, 32) ^ first) * GOLDEN_RATIO_64;
	slot = reciprocal_scale(upper_32_bits(hash), slots);

	for (int probes = 0; probes < MAX_PROBES; probes++) {
		/* Pairs with the cmpxchg() below, which publishes a filled node. */
		u32 number = smp_load_acquire(&table->index[slot]);
		const struct profctl_table_node *node;

		if (unlikely(!number)) {
			fresh = fresh ?: new_node(table, limit, parent, tag, first, second);
			if (!fresh)
				return 0;
			number = cmpxchg(&table->index[slot], 0, fresh);
			if (!number)
				return fresh;
		}
		node = &table->nodes[number - 1];
		if (node->value[0] == first && node->parent == parent && node->tag == tag &&
		    node->value[1] == second)
			return number;
		if (++slot == slots)
			slot = 0;
	}
	return 0;
}

/* Moves @node down through the outermost callers while the hints are right. Returns how many. */
static noinline size_t follow_hints(const struct profctl_table *table,
				    const struct profctl_table_hints *hints,
				    const struct profctl_path *path, u32 *node)
{
	size_t most = min_t(size_t, path->nr_callers, ARRAY_SIZE(hints->nodes)), level;
	const struct profctl_frame *frame = path->callers + path->nr_callers;
	const struct profctl_table_node *nodes = table->nodes;
	u32 parent = *node;

	for (level = 0; level < most; level++) {
		/* Pairs with the store in place_stack(), which a worker may make from elsewhere. */
		size_t hint = smp_load_acquire(&hints->nodes[level]);

		frame--;
		if (!hint || nodes[hint - 1].value[0] != frame->offset ||
		    nodes[hint - 1].tag != frame->tag || nodes[hint - 1].parent != parent)
			break;
		parent = hint;
	}
	*node = parent;
	return level;
}

static u32 place_stack(struct profctl_table *table, const struct profctl_path *path)
{
	struct profctl_table_hints *hints = raw_cpu_ptr(table->hints);
	u32 limit = profctl_table_stack_limit(table);
	u32 node = child(table, limit, 0, path->stack, 0, 0);

	for (size_t level = follow_hints(table, hints, path, &node);
	     node && level < path->nr_callers; level++) {
		const struct profctl_frame *frame = &path->callers[path->nr_callers - 1 - level];

		node = child(table, limit, node, frame->tag, frame->offset, 0);
		if (level < ARRAY_SIZE(hints->nodes))
			/* Pairs with the load in follow_hints(). */
			smp_store_release(&hints->nodes[level], node);
	}
	return node ? child(table, limit, node, path->leaf.tag, path->leaf.offset, 0) : 0;
}

static u32 place_leaf(struct profctl_table *table, const struct profctl_frame *leaf, u64 weight)
{
	u32 total = profctl_tag(PROFCTL_NODE_TOTAL, profctl_tag_id(leaf->tag));
	u32 node;

	if (leaf->tag != total) {
		node = child(table, profctl_table_bucket_limit(table), 0, leaf->tag, leaf->offset,
			     0);
		if (likely(node))
			return node;
	}
	node = child(table, table->capacity, 0, total, 0, 0);
	if (node && leaf->tag != total)
		profctl_ledger_add(table, lost_buckets, weight);
	return node;
}

static u32 place_labels(struct profctl_table *table, u32 node, const struct profctl_path *path,
			u64 weight)
{
	for (const struct profctl_label *label = path->labels;
	     label < path->labels + path->nr_labels; label++) {
		u32 next = child(table, profctl_table_label_limit(table), node, label->tag,
				 label->value[0], label->value[1]);

		if (unlikely(!next)) {
			profctl_ledger_add(table, lost_labels, weight);
			break;
		}
		node = next;
	}
	return node;
}

/* Counts as much of @path as there is room for. Returns false if not even its total fits. */
bool profctl_table_count(struct profctl_table *table, const struct profctl_path *path, u64 weight)
{
	u32 node = path->stack ? place_stack(table, path) : 0;

	if (!node) {
		node = place_leaf(table, &path->leaf, weight);
		if (unlikely(!node))
			return false;
		if (path->stack)
			profctl_ledger_add(table, lost_stacks, weight);
	}
	node = place_labels(table, node, path, weight);
	atomic64_add(weight, &table->nodes[node - 1].ticks);
	return true;
}

/* The reverse of counting. The caller sets path->callers to room for the session's depth. */
void profctl_table_read_path(const struct profctl_table *table, u32 number,
			     struct profctl_path *path)
{
	path->stack = 0;
	path->nr_callers = 0;
	path->nr_labels = 0;

	while (number) {
		const struct profctl_table_node *node = &table->nodes[number - 1];
		struct profctl_frame frame = { node->tag, node->value[0] };

		switch (profctl_tag_kind(node->tag)) {
		case PROFCTL_NODE_STACK:
			path->stack = node->tag;
			break;
		case PROFCTL_NODE_RETURN:
		case PROFCTL_NODE_INTERRUPTED:
			path->callers[path->nr_callers++] = frame;
			break;
		case PROFCTL_NODE_BUCKET:
		case PROFCTL_NODE_TOTAL:
			path->leaf = frame;
			break;
		default:
			memmove(path->labels + 1, path->labels,
				path->nr_labels++ * sizeof(*path->labels));
			path->labels[0] =
				(struct profctl_label){ node->tag,
							{ node->value[0], node->value[1] } };
		}
		number = node->parent;
	}
}

/* Adds the table's ledger to @sum. */
void profctl_table_sum_ledger(const struct profctl_table *table, struct profctl_ledger *sum)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const u64 *counters = (const u64 *)per_cpu_ptr(table->ledger, cpu);

		for (size_t i = 0; i < LEDGER_COUNTERS; i++)
			((u64 *)sum)[i] += READ_ONCE(counters[i]);
	}
}

void profctl_table_add_ledger(struct profctl_table *table, const struct profctl_ledger *more)
{
	u64 __percpu *counters = (u64 __percpu *)table->ledger;

	for (size_t i = 0; i < LEDGER_COUNTERS; i++)
		this_cpu_add(counters[i], ((const u64 *)more)[i]);
}
