/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROFCTL_TICK_H
#define PROFCTL_TICK_H

#include "code.h"
#include "unwind_walk.h"

struct pt_regs;

/* The lines of the ledger that a tick with tables can end in. */
enum profctl_line {
	PROFCTL_LINE_UNKNOWN,
	PROFCTL_LINE_USER,
	PROFCTL_LINE_KERNEL,
	PROFCTL_LINE_MISS,
	PROFCTL_LINE_DROPPED,
};

enum profctl_recipes {
	PROFCTL_RECIPES_UNUSED,
	PROFCTL_RECIPES_STARTED, /* the machine of whoever walks it now has its state */
	PROFCTL_RECIPES_UNWANTED,
};

/**
 * struct profctl_sample - a tick on its way into a table
 * @table: the table that it was taken for
 * @task: whose it is; only in the tick
 * @weight: the ticks that it stands for; 0 if it is only to get its unwind tables asked for
 * @waker: the ticket of who ended its wait, or 0
 * @line: unknown until the leaf is known, or known to be out of reach
 * @placed: the cursor's frame is in @path already
 * @walkable: the cursor's callers are wanted, and it is in code that the walker knows
 * @starved: something that its stack needed found no room
 * @recipes: enum profctl_recipes
 * @jit_lookups: how often the name of generated kernel code has been asked for
 * @wants_data: only with stacks: the cursor is where the tick came, and its data has no labels yet
 * @path: what is known so far
 * @cursor: the user frame that is next; only its ip is set without stacks
 */
struct profctl_sample {
	struct profctl_table *table;
	struct task_struct *task;
	u64 weight;
	u32 waker;
	enum profctl_line line;
	bool placed;
	bool walkable;
	bool starved;
	u8 recipes;
	u8 jit_lookups;
	bool wants_data;
	struct profctl_path path;
	struct profctl_unwind_cursor cursor;
};

/**
 * struct profctl_doing - what a tick of wall time or off-CPU time stands for
 * @task: current, or one that cannot run and whose address space, if any, current has borrowed
 * @state: what it is doing
 * @flags: PROFCTL_WAIT_*
 * @waker: a ticket, or 0
 * @span: the id of the tick's TIME label
 */
struct profctl_doing {
	struct task_struct *task;
	enum profctl_thread_state state;
	u32 flags;
	u32 waker;
	u32 span;
};

/* With interrupts off. Without @regs, the ticks are known to have happened but not where. */
void profctl_tick(struct profctl_session *session, struct pt_regs *regs, u64 weight);
/* The same in kernel code, when there is no time for a stack: that counts as broken. */
void profctl_tick_briefly(struct profctl_session *session, struct pt_regs *regs, u64 weight);
/* As the first, but another task than current needs no @regs. Returns false if it is not in scope. */
bool profctl_tick_in_state(struct profctl_session *session, struct pt_regs *regs, u64 weight,
			   const struct profctl_doing *doing);
u32 profctl_tick_look(struct profctl_session *session, u32 depth,
		      const struct profctl_frame **frames);
void profctl_tick_miss(struct profctl_session *session, u64 ticks);
void profctl_sample_count(struct profctl_session *session, struct profctl_sample *sample);

static inline bool profctl_sample_has_leaf(const struct profctl_sample *sample)
{
	return sample->line == PROFCTL_LINE_USER || sample->line == PROFCTL_LINE_KERNEL;
}

static inline void profctl_sample_set_leaf(struct profctl_sample *sample,
					   const struct profctl_code *code, u64 offset)
{
	u32 bucket = code->info.bucket;

	if (!code->measured) {
		sample->line = PROFCTL_LINE_MISS;
		return;
	}
	sample->line = code->in_kernel ? PROFCTL_LINE_KERNEL : PROFCTL_LINE_USER;
	sample->path.leaf.tag = profctl_tag(bucket ? PROFCTL_NODE_BUCKET : PROFCTL_NODE_TOTAL,
					    code->info.id);
	sample->path.leaf.offset = offset & -(u64)bucket;
}

/* There is no room to go on: without a leaf the tick is dropped, else only its stack is lost. */
static inline void profctl_sample_starve(struct profctl_sample *sample)
{
	if (sample->line == PROFCTL_LINE_UNKNOWN)
		sample->line = PROFCTL_LINE_DROPPED;
	sample->starved = true;
}

static inline void profctl_sample_end_stack(struct profctl_sample *sample,
					    enum profctl_stack_end end)
{
	sample->path.stack = profctl_tag(PROFCTL_NODE_STACK, end);
}

#endif
