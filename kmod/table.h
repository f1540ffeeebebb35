/* SPDX-License-Identifier: GPL-2.0-only */
/* A tick table: the tree of <linux/profctl.h> in a fixed amount of memory, and its ledger. */
#ifndef PROFCTL_TABLE_H
#define PROFCTL_TABLE_H

#include <linux/atomic.h>
#include <linux/percpu.h>
#include <linux/profctl.h>

struct profctl_budget;

/* A node's kind and id share a word. */
#define PROFCTL_ID_BITS 28
#define PROFCTL_MAX_ID GENMASK(PROFCTL_ID_BITS - 1, 0)

static inline u32 profctl_tag(enum profctl_node_kind kind, u32 id)
{
	return (u32)kind << PROFCTL_ID_BITS | id;
}

static inline enum profctl_node_kind profctl_tag_kind(u32 tag)
{
	return tag >> PROFCTL_ID_BITS;
}

static inline u32 profctl_tag_id(u32 tag)
{
	return tag & PROFCTL_MAX_ID;
}

struct profctl_frame {
	u32 tag;
	u64 offset;
};

struct profctl_label {
	u32 tag;
	u64 value[2];
};

/* Process, thread, CPU, time, tag and region. */
#define PROFCTL_MAX_LABELS 6

/**
 * struct profctl_path - all that is known of a tick
 * @leaf: a BUCKET or a TOTAL, once it is known
 * @stack: a STACK tag, or 0 for no stack
 * @nr_callers: elements at @callers
 * @nr_labels: elements used in @labels
 * @callers: innermost first
 * @labels: in the order of their kinds
 */
struct profctl_path {
	struct profctl_frame leaf;
	u32 stack;
	u16 nr_callers;
	u16 nr_labels;
	struct profctl_frame *callers;
	struct profctl_label labels[PROFCTL_MAX_LABELS];
};

/* All but @ticks is constant once the node is in the index. */
struct profctl_table_node {
	u32 parent;
	u32 tag;
	u64 value[2];
	atomic64_t ticks;
};

/*
 * The nodes of the outermost callers in a CPU's last stack, most of which its next will share. Each
 * is 0 or in the index, and is checked before use, so it does not matter who interrupts whom.
 */
struct profctl_table_hints {
	u32 nodes[128];
};

/**
 * struct profctl_table - ticks
 * @nodes: filled from the start and never freed singly; node n is nodes[n - 1]
 * @index: an open-addressed hash of node numbers
 * @seed: keeps others from choosing keys that collide
 * @capacity: elements at @nodes; 0 for a session without tables
 * @used: nodes handed out
 * @epoch: rises each time a table becomes the active one
 * @ledger: per CPU, so that counting shares no cache line
 * @hints: per CPU; NULL without stacks
 * @start_ns: when it was first on, or 0
 * @on_ns: for how long, not counting a span that is still open
 *
 * Any CPU may count into a table in any context, without locks.
 */
struct profctl_table {
	struct profctl_table_node *nodes;
	u32 *index;
	u64 seed;
	u32 capacity;
	atomic_t used;
	u64 epoch;
	struct profctl_ledger __percpu *ledger;
	struct profctl_table_hints __percpu *hints;
	u64 start_ns;
	u64 on_ns;
};

#define profctl_ledger_add(table, field, count) this_cpu_add((table)->ledger->field, count)

int profctl_table_init(struct profctl_table *table, struct profctl_budget *budget, size_t size,
		       bool stacks);
void profctl_table_destroy(struct profctl_table *table, struct profctl_budget *budget);
void profctl_table_reset(struct profctl_table *table);
bool profctl_table_count(struct profctl_table *table, const struct profctl_path *path, u64 weight);
void profctl_table_read_path(const struct profctl_table *table, u32 node,
			     struct profctl_path *path);
void profctl_table_sum_ledger(const struct profctl_table *table, struct profctl_ledger *sum);
void profctl_table_add_ledger(struct profctl_table *table, const struct profctl_ledger *more);

/*
 * Each kind of detail may add nodes only while the table is less full than its limit, which keeps
 * the remaining room for what matters more.
 */
static inline u32 profctl_table_label_limit(const struct profctl_table *table)
{
	return table->capacity / 16 * 11;
}

static inline u32 profctl_table_stack_limit(const struct profctl_table *table)
{
	return table->capacity / 16 * 12;
}

static inline u32 profctl_table_bucket_limit(const struct profctl_table *table)
{
	return table->capacity / 16 * 15;
}

static inline bool profctl_table_nearly_full(const struct profctl_table *table)
{
	return atomic_read(&table->used) > table->capacity / 16 * 10;
}

#endif
