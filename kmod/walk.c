// SPDX-License-Identifier: GPL-2.0-only

#include <linux/uaccess.h>

#include "arch.h"
#include "copy.h"
#include "resolve.h"
#include "session.h"
#include "walk.h"

struct profctl_unwind_memory {
	const struct profctl_copy *copy;
	bool direct; /* a checked read of current's memory has succeeded */
};

static noinline bool read_slowly(struct profctl_unwind_memory *memory, u64 address, u64 *value)
{
	if (memory->copy)
		return profctl_copy_read(memory->copy, address, value, sizeof(*value));
	memory->direct = profctl_arch_copy_from_user(value, address, sizeof(*value));
	return memory->direct;
}

/* Page faults are disabled. NULL is short for direct, and leaves no trace of the other case. */
__always_inline bool profctl_unwind_read(struct profctl_unwind_memory *memory, u64 address,
					 u64 *value)
{
	if (!memory || likely(memory->direct))
		return !get_user(*value, (const u64 __user *)address);
	return read_slowly(memory, address, value);
}

/* Included rather than linked, so that its plain step is inlined below, with the read above. */
#include "unwind_walk.c"

static __always_inline bool add_caller(struct profctl_sample *sample, u32 depth,
				       const struct profctl_code *code, u64 offset,
				       bool interrupted)
{
	struct profctl_path *path = &sample->path;

	/* The leaf is a frame too. */
	if (unlikely(path->nr_callers + 1 >= depth)) {
		profctl_sample_end_stack(sample, PROFCTL_STACK_CUT);
		return false;
	}
	path->callers[path->nr_callers++] = (struct profctl_frame){
		profctl_tag(interrupted ? PROFCTL_NODE_INTERRUPTED : PROFCTL_NODE_RETURN,
			    code->info.id),
		offset,
	};
	return true;
}

bool profctl_walk_add_kernel_caller(struct profctl_session *session, struct profctl_sample *sample,
				    unsigned long address, bool interrupted)
{
	struct profctl_code *code = profctl_kernel_find(session, address - !interrupted);

	if (!code) {
		sample->starved = true;
		return false;
	}
	profctl_code_touch(code, sample->table);
	/* Text without buckets has no base either, and its addresses must not get out. */
	return add_caller(sample, session->config.depth, code,
			  code->info.bucket ? address - code->base : 0, interrupted);
}

static enum profctl_walk_result unresolved(struct profctl_sample *sample, int err)
{
	if (err == -EAGAIN)
		return PROFCTL_WALK_NEEDS_WORKER;
	if (err == -ENOSPC)
		profctl_sample_starve(sample);
	return PROFCTL_WALK_DONE;
}

/*
 * The loop in which a tick spends most of its time: plain frames of one mapping, from a return
 * address on, read directly. Returns true if it has moved the cursor to a frame that it could not
 * add, and false if the cursor's frame needs a full step.
 */
static noinline bool run_through_mapping(struct profctl_sample *sample, u32 depth,
					 const struct profctl_mapping *mapping)
{
	const struct lookup table = open_table(mapping->code->unwind);
	const u32 tag = profctl_tag(PROFCTL_NODE_RETURN, mapping->code->info.id);
	struct profctl_frame *next = sample->path.callers + sample->path.nr_callers;
	const struct profctl_frame *end = sample->path.callers + depth - 1;
	struct profctl_unwind_cursor *cursor = &sample->cursor;
	u64 offset = cursor->ip - mapping->bias;
	bool moved = false;

	while (step_plain(cursor, find_rule(&table, offset - 1), NULL)) {
		if (unlikely(cursor->ip - 1 - mapping->start >= mapping->length || next == end)) {
			moved = true;
			break;
		}
		offset = cursor->ip - mapping->bias;
		*next++ = (struct profctl_frame){ tag, offset };
	}
	sample->path.nr_callers = next - sample->path.callers;
	return moved;
}

static enum profctl_unwind_result step_on(struct profctl_sample *sample, u32 depth,
					  const struct profctl_mapping *mapping,
					  struct profctl_unwind_memory *memory)
{
	struct profctl_unwind_cursor *cursor = &sample->cursor;

	if (memory->direct && !cursor->interrupted && run_through_mapping(sample, depth, mapping))
		return PROFCTL_UNWIND_STEPPED;
	return profctl_unwind_step(cursor, mapping->code->unwind, cursor->ip - mapping->bias,
				   memory);
}

/* A stack keeps coming back to the mapping that it has just left, as from a callback or main(). */
static int resolve_caller(struct profctl_space *space, struct profctl_mapping *previous,
			  unsigned long address)
{
	if (address - space->last.start < space->last.length)
		return 0;
	if (address - previous->start < previous->length) {
		swap(space->last, *previous);
		return 0;
	}
	*previous = space->last;
	return profctl_space_look_up(space, address);
}

/* The cursor's frame has been resolved and placed. */
static noinline enum profctl_walk_result walk_callers(struct profctl_sample *sample,
						      struct profctl_space *space,
						      struct profctl_unwind_memory *memory)
{
	const struct profctl_unwind_cursor *cursor = &sample->cursor;
	const struct profctl_mapping *mapping = &space->last;
	u32 depth = space->session->config.depth;
	struct profctl_mapping previous = {};
	enum profctl_unwind_state state;
	enum profctl_unwind_result step;
	int err;

	do {
		/* Pairs with the store that publishes the table. */
		state = smp_load_acquire(&mapping->code->unwind_state);
		if (unlikely(state != PROFCTL_TABLE_READY)) {
			sample->placed = true;
			return state == PROFCTL_TABLE_REFUSED ? PROFCTL_WALK_DONE :
								PROFCTL_WALK_NEEDS_TABLE;
		}

		step = step_on(sample, depth, mapping, memory);
		if (step != PROFCTL_UNWIND_STEPPED) {
			if (step == PROFCTL_UNWIND_DONE)
				profctl_sample_end_stack(sample, PROFCTL_STACK_COMPLETE);
			break;
		}

		err = resolve_caller(space, &previous, profctl_cursor_address(cursor));
		if (unlikely(err)) {
			sample->placed = false;
			return unresolved(sample, err);
		}
	} while (add_caller(sample, depth, mapping->code, cursor->ip - mapping->bias,
			    cursor->interrupted));
	return PROFCTL_WALK_DONE;
}

enum profctl_walk_result profctl_walk_user(struct profctl_sample *sample,
					   struct profctl_space *space,
					   const struct profctl_copy *copy)
{
	const struct profctl_unwind_cursor *cursor = &sample->cursor;
	struct profctl_unwind_memory memory = { .copy = copy };
	const struct profctl_mapping *mapping = &space->last;
	enum profctl_walk_result result;
	int err;

	err = profctl_resolve(space, profctl_cursor_address(cursor));
	if (unlikely(err))
		return unresolved(sample, err);

	if (sample->line == PROFCTL_LINE_UNKNOWN)
		profctl_sample_set_leaf(sample, mapping->code, cursor->ip - mapping->bias);
	else if (!sample->placed && !add_caller(sample, space->session->config.depth, mapping->code,
						cursor->ip - mapping->bias, cursor->interrupted))
		return PROFCTL_WALK_DONE;
	if (!sample->walkable || !profctl_sample_has_leaf(sample))
		return PROFCTL_WALK_DONE;

	pagefault_disable();
	result = walk_callers(sample, space, &memory);
	pagefault_enable();
	return result;
}
