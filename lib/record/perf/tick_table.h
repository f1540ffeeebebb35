/* SPDX-License-Identifier: MIT */
/* Ticks counted in the same tree of nodes as the kernel module's, within the same kind of budget. */
#ifndef PERF_TICK_TABLE_H
#define PERF_TICK_TABLE_H

#include "kmod/excerpts.h"
#include "perf/code.h"

#define TICK_MAX_LABELS 6

struct tick_frame {
	struct code *code;
	enum profctl_node_kind kind;
	uint64_t offset;
	/* A SCRIPT has an excerpt, a value as its @offset, and the @code that had the recipe. */
	uint32_t excerpt;
	/* Of a caller in user code: where it lies in its process. */
	uint64_t address;
};

struct tick {
	/* The leaf, then its callers from the innermost. A miss has none. */
	struct tick_frame *frames;
	uint32_t nr_frames;
	uint32_t max_frames;
	bool has_stack;
	/* It should have one, but has only the leaf. */
	bool lost_stack;
	enum profctl_stack_end end;
	struct profctl_node labels[TICK_MAX_LABELS];
	uint32_t nr_labels;
	uint64_t weight;

	/* As in the nodes STATE, TIME, WAKER_FRAME and WAKER; each may be 0. */
	enum profctl_thread_state state;
	uint64_t details;
	uint32_t span;
	struct tick_frame waker_frames[PROFCTL_WAKER_DEPTH];
	uint32_t nr_waker_frames;
	struct profctl_node waker;
};

/* False if the stack is as deep as it may be. */
static inline bool tick_add_frame(struct tick *tick, struct tick_frame frame)
{
	if (tick->nr_frames == tick->max_frames)
		return false;
	tick->frames[tick->nr_frames++] = frame;
	return true;
}

struct tick_table {
	struct profctl_ledger ledger;
	/* struct profctl_node, as a dump has them. */
	GPtrArray *nodes;
	GHashTable *index;
	uint32_t max_nodes;
	/* A reference to each struct code that a node is in, by its id. */
	GHashTable *codes;
	/* A reference to each GBytes from "perf/description.h", and how many more bytes may come. */
	GHashTable *descriptions;
	size_t room_for_descriptions;
};

struct tick_table *tick_table_new(const struct perf_config *config);

/* NULL is fine. */
void tick_table_free(struct tick_table *table);

/* With as much detail as there is room for. Of the ledger, it counts only what was left out. */
void tick_table_count(struct tick_table *table, const struct tick *tick);

/* Keeps the description of a process that has ticks in it, if there is room. */
void tick_table_describe(struct tick_table *table, GBytes *description);

/* Adds all of @from, whether there is room or not. */
void tick_table_merge(struct tick_table *table, const struct tick_table *from);

/* All of the status but the ledger is the caller's to add. @excerpts may be NULL. */
struct profile *tick_table_profile(const struct tick_table *table,
				   const struct profctl_status *status,
				   const struct profctl_excerpt_pair *excerpts, GError **error);

#endif
