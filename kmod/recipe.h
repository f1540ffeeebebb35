/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Runs the recipes of <linux/profctl_recipe.h>, in both the module and user space. It allocates
 * nothing, takes no lock, and trusts neither the program nor, beyond what was validated, the recipe.
 */
#ifndef PROFCTL_RECIPE_H
#define PROFCTL_RECIPE_H

#include <linux/profctl_recipe.h>

#include "excerpts.h"
#include "unwind_walk.h"

/* Beside enum profctl_recipe_end: the ops, or the room for frames, ran out. */
#define PROFCTL_RECIPE_CUT (PROFCTL_RECIPE_BROKEN + 1)

struct profctl_frame {
	__u32 tag;
	__u64 offset;
};

/**
 * struct profctl_machine - what runs recipes, for one walk at a time
 * @registers: see enum profctl_recipe_register
 * @excerpts: NULL if none can be kept
 * @space: tells the address space from any other
 * @tag: what a frame's tag has besides its excerpt
 * @ops_left: of the walk's
 * @ops_kept: those that RECALL does not let be spent on something new
 * @at: the next op
 * @first: where this run's frames go; the caller sets it and @end
 * @next: the end of those that it has added
 * @end: of the room for them
 * @buffer: for an excerpt on its way in
 */
struct profctl_machine {
	__u64 registers[PROFCTL_RECIPE_REGISTERS];
	struct profctl_excerpts *excerpts;
	__u64 space;
	__u32 tag;
	int ops_left;
	int ops_kept;
	unsigned int at;
	struct profctl_frame *first;
	struct profctl_frame *next;
	struct profctl_frame *end;
	__u64 buffer[PROFCTL_MAX_EXCERPT / sizeof(__u64)];
};

/* Whoever links this supplies it, as they do profctl_unwind_read(). */
bool profctl_recipe_copy(struct profctl_unwind_memory *memory, void *to, __u64 address,
			 size_t size);

/* @recipe must be aligned to 8 bytes. */
bool profctl_recipe_validate(const void *recipe, size_t size);

/*
 * Before a walk's first run. @thread is for PROFCTL_RECIPE_THREAD. Of @ops, each is about 30
 * instructions: those that take longer count as several, and so does a run.
 */
void profctl_machine_start(struct profctl_machine *machine, struct profctl_excerpts *excerpts,
			   __u64 space, __u32 thread, int ops);

/* Notes the frame that lies in a range, before any step from it. */
static inline void profctl_machine_enter(struct profctl_machine *machine,
					 const struct profctl_unwind_cursor *cursor, __u64 bias)
{
	machine->registers[PROFCTL_RECIPE_INTERRUPTED] = cursor->interrupted;
	machine->registers[PROFCTL_RECIPE_BIAS] = bias;
	machine->registers[PROFCTL_RECIPE_OWN_SP] = profctl_cursor_sp(cursor);
}

/* Returns an enum profctl_recipe_end or PROFCTL_RECIPE_CUT. With _CALLER it has moved @cursor. */
unsigned int profctl_machine_run(struct profctl_machine *machine,
				 const struct profctl_recipe *recipe, unsigned int entry,
				 struct profctl_unwind_cursor *cursor,
				 struct profctl_unwind_memory *memory);

/* NULL if @offset is in no range, or there is no @recipe. */
static __always_inline const struct profctl_recipe_range *profctl_recipe_find(
	const struct profctl_recipe *recipe, __u64 offset)
{
	for (__u32 i = 0; recipe && i < recipe->nr_ranges; i++) {
		const struct profctl_recipe_range *range =
			&recipe->ranges[i % PROFCTL_RECIPE_MAX_RANGES];

		if (offset - range->start < range->length)
			return range;
	}
	return NULL;
}

#endif
