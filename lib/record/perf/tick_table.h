/* SPDX-License-Identifier: MIT */
/* Ticks counted in the same tree of nodes as the kernel module's, within the same kind of budget. */
#ifndef PERF_TALLY_H
#define PERF_TALLY_H

#include "perf/code.h"

#define TICK_MAX_LABELS 4

struct tick_frame {
	struct code *code;
	enum profctl_node_kind kind;
	uint64_t offset;
};

struct tick {
	/* The leaf, then its callers from the innermost. */
	struct tick_frame *frames;
	uint32_t nr_frames;
	bool has_stack;
	enum profctl_stack_end end;
	struct profctl_node labels[TICK_MAX_LABELS];
	uint32_t nr_labels;
};

struct tally {
	struct profctl_ledger ledger;
	/* struct profctl_node, as a dump has them. */
	GPtrArray *nodes;
	GHashTable *index;
	size_t max_nodes;
	/* A reference to each struct code that a node is in, by its id. */
	GHashTable *codes;
};

struct tally *tally_new(const struct perf_config *config);

/* NULL is fine. */
void tally_free(struct tally *tally);

/* With as much detail as there is room for. Of the ledger, it counts only what was left out. */
void tally_count(struct tally *tally, const struct tick *tick);

/* Adds all of @from, whether there is room or not. */
void tally_merge(struct tally *tally, const struct tally *from);

/* All of the status but the ledger is the caller's to add. */
struct profile *tally_profile(const struct tally *tally, const struct profctl_status *status,
			      GError **error);

#endif
