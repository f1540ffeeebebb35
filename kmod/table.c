// SPDX-License-Identifier: GPL-2.0-only
/* Counts ticks into a table, in any context, and places nodes in one that stands still. */

#include <linux/hash.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "policy.h"
#include "table.h"

/* Bounds a tick's work. An index that is at most half full does not get near it by chance. */
#define MAX_PROBES 128

/* With fewer nodes than this part of its slots, an index is cleared node by node. */
#define SPARSE_DIVISOR 64
#define SLOTS_AT_ONCE (1U << 16)

#define LEDGER_COUNTERS (sizeof(struct profctl_ledger) / sizeof(u64))

/* How many nodes a table that has room for @room may hold, for one of kind @tag to be added. */
static u32 limit_for(u32 room, u32 parent, u32 tag)
{
	switch (profctl_tag_kind(tag)) {
	case PROFCTL_NODE_STACK:
	case PROFCTL_NODE_RETURN:
	case PROFCTL_NODE_INTERRUPTED:
	case PROFCTL_NODE_SCRIPT:
		return profctl_policy_stack_limit(room);
	case PROFCTL_NODE_BUCKET:
		return parent ? profctl_policy_stack_limit(room) :
				profctl_policy_bucket_limit(room);
	case PROFCTL_NODE_TOTAL:
		return parent ? profctl_policy_stack_limit(room) : room;
	default:
		return profctl_policy_label_limit(room);
	}
}

/* Returns the number of a node that is not yet in the index, or 0 if there is no room. */
static __always_inline u32 new_node(struct profctl_table *table, u32 parent, u32 tag, u64 first,
				    u64 second)
{
	/* Pairs with the store in grow_to(), after which the chunks up to there can be used. */
	u32 limit = limit_for(smp_load_acquire(&table->room), parent, tag);
	int used = atomic_read(&table->used);

	if (used >= READ_ONCE(table->care_at) && !READ_ONCE(table->needs_care))
		WRITE_ONCE(table->needs_care, true);
	do {
		if (used >= limit)
			return 0;
	} while (!atomic_try_cmpxchg(&table->used, &used, used + 1));

	*profctl_table_node(table, used + 1) =
		(struct profctl_table_node){ parent, tag, { first, second } };
	atomic64_set(profctl_table_ticks(table, used + 1), 0);
	return used + 1;
}

static __always_inline bool is_node(const struct profctl_table *table, u32 number, u32 parent,
				    u32 tag, u64 first, u64 second)
{
	const struct profctl_table_node *node = profctl_table_node(table, number);

	return node->value[0] == first && node->parent == parent && node->tag == tag &&
	       node->value[1] == second;
}

/* When two CPUs add the same node at once, the loser's stays behind without ticks or children. */
static noinline u32 find_or_add(struct profctl_table *table, u32 slot, u32 parent, u32 tag,
				u64 first, u64 second)
{
	u32 fresh = 0;

	for (int probes = 0; probes < MAX_PROBES; probes++) {
		/* Pairs with the cmpxchg() below, which publishes a filled node. */
		u32 number = smp_load_acquire(&table->index[slot]);

		if (!number) {
			fresh = fresh ?: new_node(table, parent, tag, first, second);
			if (!fresh)
				return 0;
			number = cmpxchg(&table->index[slot], 0, fresh);
			if (!number)
				return fresh;
		}
		if (is_node(table, number, parent, tag, first, second))
			return number;
		if (++slot == table->slots)
			slot = 0;
	}
	return 0;
}

static __always_inline u32 first_slot(const struct profctl_table *table, u32 parent, u32 tag,
				      u64 first, u64 second)
{
	u64 hash = (((u64)parent << 32 | tag) ^ table->seed) * GOLDEN_RATIO_64;

	if (second)
		hash = (rol64(hash, 32) ^ second) * GOLDEN_RATIO_64;
	hash = (rol64(hash, 32) ^ first) * GOLDEN_RATIO_64;
	return reciprocal_scale(upper_32_bits(hash), table->slots);
}

/* Finds or adds a child of @parent; 0 if there is no room. Most are found at the first try. */
static __always_inline u32 child(struct profctl_table *table, u32 parent, u32 tag, u64 first,
				 u64 second)
{
	u32 slot = first_slot(table, parent, tag, first, second), number;

	/* Pairs with the cmpxchg() in find_or_add(). */
	number = smp_load_acquire(&table->index[slot]);
	if (likely(number && is_node(table, number, parent, tag, first, second)))
		return number;
	return find_or_add(table, slot, parent, tag, first, second);
}

/* Leaves the hints that @path begins with, of which its root is the first. False if that has none. */
static bool follow_hints(struct profctl_table *table, const struct profctl_path *path)
{
	const struct profctl_frame *frame = path->callers + path->nr_callers;
	struct profctl_table_hints *hints = path->hints;
	struct profctl_table_hint *hint = hints->levels, *end;

	if (unlikely(hints->epoch != table->epoch || !hints->count || hint->tag != path->stack)) {
		*hint = (struct profctl_table_hint){ path->stack,
						     child(table, 0, path->stack, 0, 0) };
		hints->epoch = table->epoch;
		hints->count = !!hint->node;
		return hint->node;
	}

	end = hint + min_t(size_t, hints->count, path->nr_callers + 1);
	for (hint++; hint < end; hint++) {
		frame--;
		if (hint->offset != frame->offset || hint->tag != frame->tag)
			break;
	}
	hints->count = hint - hints->levels;
	return true;
}

static noinline u32 place_stack(struct profctl_table *table, const struct profctl_path *path)
{
	struct profctl_table_hints *hints = path->hints;
	const struct profctl_frame *frame;
	u32 node;

	if (!follow_hints(table, path))
		return 0;
	node = hints->levels[hints->count - 1].node;
	for (frame = path->callers + path->nr_callers - (hints->count - 1);
	     frame > path->callers;) {
		frame--;
		node = child(table, node, frame->tag, frame->offset, 0);
		if (unlikely(!node))
			return 0;
		if (hints->count < ARRAY_SIZE(hints->levels))
			hints->levels[hints->count++] =
				(struct profctl_table_hint){ frame->tag, node, frame->offset };
	}
	return child(table, node, path->leaf.tag, path->leaf.offset, 0);
}

static noinline u32 place_in_total(struct profctl_table *table, const struct profctl_frame *leaf,
				   u64 weight)
{
	u32 total = profctl_tag(PROFCTL_NODE_TOTAL, profctl_tag_id(leaf->tag));
	u32 node = leaf->tag == total ? 0 : child(table, 0, total, 0, 0);

	if (node)
		profctl_ledger_add(table, lost_buckets, weight);
	return node;
}

static u32 place_leaf(struct profctl_table *table, const struct profctl_frame *leaf, u64 weight)
{
	return child(table, 0, leaf->tag, leaf->offset, 0) ?: place_in_total(table, leaf, weight);
}

/* Moves *@node down by as many of the labels as there is room for. Returns whether that is all. */
static __always_inline bool place_labels(struct profctl_table *table, u32 *node,
					 const struct profctl_label *label, size_t count)
{
	for (const struct profctl_label *end = label + count; label < end; label++) {
		u32 next = child(table, *node, label->tag, label->value[0], label->value[1]);

		if (unlikely(!next))
			return false;
		*node = next;
	}
	return true;
}

static noinline bool place_waker(struct profctl_table *table, u32 *node,
				 const struct profctl_path *path)
{
	return place_labels(table, node, path->waker_labels, path->nr_waker_labels);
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
	if (unlikely(!place_labels(table, &node, path->labels, path->nr_labels) ||
		     (path->nr_waker_labels && !place_waker(table, &node, path))))
		profctl_ledger_add(table, lost_labels, weight);
	atomic64_add(weight, profctl_table_ticks(table, node));
	return true;
}

static u32 first_slot_of(const struct profctl_table *table, const struct profctl_table_node *node)
{
	return first_slot(table, node->parent, node->tag, node->value[0], node->value[1]);
}

/* The number of the node that equals @node, which is added if it may be and fits; else 0. */
u32 profctl_table_place(struct profctl_table *table, const struct profctl_table_node *node,
			bool may_add)
{
	u32 slot = first_slot_of(table, node), number;

	/* The index is at most half full. */
	while ((number = table->index[slot])) {
		if (is_node(table, number, node->parent, node->tag, node->value[0], node->value[1]))
			return number;
		if (++slot == table->slots)
			slot = 0;
	}
	number = profctl_table_used(table) + 1;
	/* As in new_node(): the worker may be growing it. */
	if (!may_add || number > smp_load_acquire(&table->room))
		return 0;
	*profctl_table_node(table, number) = *node;
	atomic64_set(profctl_table_ticks(table, number), 0);
	atomic_set(&table->used, number);
	table->index[slot] = number;
	return number;
}

/* The nodes stay, but cannot be found any more. The work follows their number. */
void profctl_table_clear_index(struct profctl_table *table)
{
	u32 used = profctl_table_used(table);

	if (used > table->slots / SPARSE_DIVISOR) {
		for (u32 slot = 0; slot < table->slots; slot += SLOTS_AT_ONCE) {
			memset32(table->index + slot, 0, min(table->slots - slot, SLOTS_AT_ONCE));
			cond_resched();
		}
		return;
	}
	/* A node is in the run of full slots that goes on from its first. */
	for (u32 number = 1; number <= used; number++) {
		for (u32 slot = first_slot_of(table, profctl_table_node(table, number));
		     table->index[slot]; slot = slot + 1 == table->slots ? 0 : slot + 1)
			table->index[slot] = 0;
		cond_resched();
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

/* With the span of time that it covers. Without a table to move it @to, it is dropped. */
void profctl_table_move_ledger(struct profctl_table *to, struct profctl_table *from)
{
	unsigned int cpu;

	if (to) {
		profctl_table_sum_ledger(from, raw_cpu_ptr(to->ledger));
		to->on_ns += from->on_ns;
		to->start_ns = min_not_zero(to->start_ns, from->start_ns);
		to->end_ns = max(to->end_ns, from->end_ns);
	}
	for_each_possible_cpu(cpu)
		memset(per_cpu_ptr(from->ledger, cpu), 0, sizeof(*from->ledger));
	from->on_ns = 0;
	from->start_ns = 0;
	from->end_ns = 0;
}
