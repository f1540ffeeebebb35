/* SPDX-License-Identifier: GPL-2.0-only */
/* A tick table: the tree of <linux/profctl.h> in a fixed amount of memory, and its ledger. */
#ifndef PROFCTL_TABLE_H
#define PROFCTL_TABLE_H

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/percpu.h>
#include <linux/profctl.h>

#include "recipe.h"

struct profctl_budget;

/* A node's kind and id share a word. */
#define PROFCTL_ID_BITS 27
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

/* The leaf under which misses keep their labels, where they do. */
#define PROFCTL_TAG_OF_MISSES profctl_tag(PROFCTL_NODE_TOTAL, 0)

struct profctl_label {
	u32 tag;
	u64 value[2];
};

/*
 * The outermost nodes of the last stack that somebody counted, most of which their next will share.
 * Each is the child of the one before. They hold for as long as a table has this epoch.
 */
struct profctl_table_hints {
	u64 epoch;
	size_t count;
	struct profctl_table_hint {
		u32 tag;
		u32 node;
		u64 offset;
	} levels[120];
};

/* Process, thread, CPU, time, tag and region, with either a state or an area and an address. */
#define PROFCTL_MAX_LABELS 8
#define PROFCTL_MAX_WAKER_LABELS (PROFCTL_WAKER_DEPTH + 1)

/**
 * struct profctl_path - all that is known of a tick
 * @leaf: a BUCKET or a TOTAL, once it is known
 * @stack: a STACK tag, or 0 for no stack
 * @nr_callers: elements at @callers
 * @nr_labels: elements used in @labels
 * @nr_waker_labels: elements at @waker_labels
 * @callers: innermost first
 * @hints: with a stack: those of whoever counts it
 * @waker_labels: with a stack: they follow @labels
 * @labels: those that matter most first
 */
struct profctl_path {
	struct profctl_frame leaf;
	u32 stack;
	u16 nr_callers;
	u8 nr_labels;
	u8 nr_waker_labels;
	struct profctl_frame *callers;
	struct profctl_table_hints *hints;
	struct profctl_label *waker_labels;
	struct profctl_label labels[PROFCTL_MAX_LABELS];
};

/* Constant once the node is in the index. */
struct profctl_table_node {
	u32 parent;
	u32 tag;
	u64 value[2];
};

#define PROFCTL_CHUNK_SHIFT 11
#define PROFCTL_CHUNK_NODES (1U << PROFCTL_CHUNK_SHIFT)

/*
 * What a table grows by: one allocation, which starts at @ticks. Counters are kept apart from
 * nodes, since every tick reads the nodes on its path and would share their lines with writers.
 */
struct profctl_table_chunk {
	atomic64_t *ticks;
	struct profctl_table_node *nodes;
};

/**
 * struct profctl_table - ticks
 * @chunks: the nodes, filled from the start and never freed singly; node n is at place n - 1
 * @index: an open-addressed hash of node numbers, which has its full size from the start
 * @seed: keeps others from choosing keys that collide
 * @slots: elements at @index
 * @needs_care: set when @used reaches @care_at; see profctl_table_care()
 * @epoch: rises each time a table becomes the active one
 * @ledger: per CPU, so that counting shares no cache line
 * @excerpts: where its ticks keep them; set with @epoch, and by profctl_scripts_prepare()
 * @used: nodes handed out. Ticks that add no node read nothing from here on.
 * @room: nodes that the chunks hold; stored with release semantics
 * @capacity: the most that @room can become; 0 for a session without tables
 * @care_at: see @needs_care
 * @is_stunted: memory to grow was refused, and is not asked for again until the next reset
 * @start_ns: when it was first on, or 0
 * @end_ns: when it last ceased to be on
 * @on_ns: for how long, not counting a span that is still open
 *
 * Any CPU may count into a table in any context, without locks.
 */
struct profctl_table {
	struct profctl_table_chunk *chunks;
	u32 *index;
	u64 seed;
	u32 slots;
	bool needs_care;
	u64 epoch;
	struct profctl_ledger __percpu *ledger;
	struct profctl_excerpts *excerpts;

	atomic_t used ____cacheline_aligned_in_smp;
	u32 room;
	u32 capacity;
	u32 care_at;
	bool is_stunted;
	u64 start_ns;
	u64 end_ns;
	u64 on_ns;
};

#define profctl_ledger_add(table, field, count) this_cpu_add((table)->ledger->field, count)

/* table_memory.c. The caller keeps these apart from one another. */
int profctl_table_init(struct profctl_table *table, struct profctl_budget *budget, size_t size);
void profctl_table_destroy(struct profctl_table *table, struct profctl_budget *budget);
void profctl_table_reset(struct profctl_table *table);
void profctl_table_reserve(struct profctl_table *table, struct profctl_budget *budget, u32 nodes);
void profctl_table_care(struct profctl_table *table, struct profctl_budget *budget);

/* These two need no lock. */
u32 profctl_table_reach(const struct profctl_table *table);
bool profctl_table_is_ripe(const struct profctl_table *table);

/* table.c */
bool profctl_table_count(struct profctl_table *table, const struct profctl_path *path, u64 weight);
void profctl_table_sum_ledger(const struct profctl_table *table, struct profctl_ledger *sum);

/* For a table that stands still. */
u32 profctl_table_place(struct profctl_table *table, const struct profctl_table_node *node,
			bool may_add);
void profctl_table_clear_index(struct profctl_table *table);
void profctl_table_move_ledger(struct profctl_table *to, struct profctl_table *from);

/* Whether so many nodes are near the first limit at which a table of @reach gives up detail. */
static inline bool profctl_nearly_fill(u32 nodes, u32 reach)
{
	return nodes > reach / 16 * 10;
}

static inline u32 profctl_table_used(const struct profctl_table *table)
{
	return atomic_read(&table->used);
}

static inline struct profctl_table_node *profctl_table_node(const struct profctl_table *table,
							    u32 number)
{
	u32 place = number - 1;

	return &table->chunks[place >> PROFCTL_CHUNK_SHIFT].nodes[place % PROFCTL_CHUNK_NODES];
}

static inline atomic64_t *profctl_table_ticks(const struct profctl_table *table, u32 number)
{
	u32 place = number - 1;

	return &table->chunks[place >> PROFCTL_CHUNK_SHIFT].ticks[place % PROFCTL_CHUNK_NODES];
}

#endif
