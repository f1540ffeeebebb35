/* SPDX-License-Identifier: GPL-2.0-only */
/* What it takes to walk and count stacks. Each CPU has its own, as has the worker. */
#ifndef PROFCTL_SCRATCH_H
#define PROFCTL_SCRATCH_H

#include <linux/profctl_unwind.h>

#include "table.h"

struct profctl_session;

/* The rule for a place in a code module. Tables never change, so it never goes stale. */
struct profctl_known_rule {
	u64 offset;
	u32 tag;
	u32 plain_base;
	struct profctl_unwind_rule rule;
};

/**
 * struct profctl_scratch - used by one at a time
 * @callers: room for a stack of the session's depth
 * @rules: a CPU's alone: indexed by the low bits of the offset
 * @rules_mask: one less than their number
 * @leaf_rule: apart from them, since a tick seldom interrupts the same instruction twice
 * @waker_labels: room for those of one tick
 * @hints: where the last stack went
 */
struct profctl_scratch {
	struct profctl_frame *callers;
	struct profctl_known_rule *rules;
	size_t rules_mask;
	struct profctl_known_rule leaf_rule;
	struct profctl_label waker_labels[PROFCTL_MAX_WAKER_LABELS];
	struct profctl_table_hints hints;
};

struct profctl_scratch *profctl_scratch_new(struct profctl_session *session, bool for_cpu);
void profctl_scratch_free(struct profctl_session *session, struct profctl_scratch *scratch);

/* The place for the rule at @offset, which may hold another. */
static __always_inline struct profctl_known_rule *profctl_scratch_rule(
	const struct profctl_scratch *scratch, u64 offset)
{
	return &scratch->rules[offset & scratch->rules_mask];
}

static inline void profctl_scratch_lend(struct profctl_scratch *scratch, struct profctl_path *path)
{
	path->callers = scratch->callers;
	path->hints = &scratch->hints;
	path->waker_labels = scratch->waker_labels;
}

#endif
