// SPDX-License-Identifier: GPL-2.0-only

#include <linux/uaccess.h>

#include "arch.h"
#include "copy.h"
#include "data.h"
#include "resolve.h"
#include "session.h"
#include "walk.h"

/*
 * A table and a stack can be made to need a fault or a search for every frame. So a tick has a
 * limited effort for all but plain steps by known rules, and leaves the rest to the worker. A unit
 * is roughly a hundred instructions.
 */
#define EFFORT(depth) (64 + 5 * (depth) / 8)
#define EFFORT_OF_STEP 1
#define EFFORT_OF_RULE_SEARCH 1
#define EFFORT_OF_RANGE_SEARCH 1
#define EFFORT_OF_UNUSUAL_STEP 6
/* It reads every register, and an unusual step has time for 16. */
#define EFFORT_OF_SIGNAL_STEP (EFFORT_OF_UNUSUAL_STEP * PROFCTL_UNWIND_REGISTERS / 16)
#define EFFORT_OF_MAPPING_SEARCH 4
#define EFFORT_OF_FAULT 16
#define EFFORT_OF_DATA 8

/* Recipes cannot leave anything to the worker. They have these ops, less the effort of the rest. */
#define OPS(depth) (256 + 11 * (depth))
#define OPS_PER_EFFORT 4

/**
 * struct profctl_unwind_memory - what a walk reads from
 * @tick: in the worker
 * @scratch: in a tick, its CPU's
 * @direct: the CPU is known to be on current's page tables
 * @effort: what is left of a tick's
 * @effort_paid: what it was when recipes last paid for it
 */
struct profctl_unwind_memory {
	const struct profctl_deferred *tick;
	struct profctl_scratch *scratch;
	bool direct;
	int effort;
	int effort_paid;
};

static bool read_copies(const struct profctl_deferred *tick, u64 address, u64 *value)
{
	if (!address || address != tick->instruction.address)
		return profctl_copy_read(&tick->stack, address, value, sizeof(*value));
	*value = tick->instruction.value;
	return true;
}

static noinline bool read_carefully(struct profctl_unwind_memory *memory, u64 address, u64 *value)
{
	bool is_read;

	if (memory->tick)
		return read_copies(memory->tick, address, value);
	if (memory->direct)
		is_read = !get_user(*value, (const u64 __user *)address);
	else
		is_read = profctl_arch_copy_from_user(value, address, sizeof(*value));
	memory->direct |= is_read;
	if (!is_read)
		memory->effort -= EFFORT_OF_FAULT;
	return is_read;
}

/*
 * Page faults are disabled. A @memory of NULL stands for current's, already opened for reading by
 * the caller, and leaves no call in the code.
 */
__always_inline bool profctl_unwind_read(struct profctl_unwind_memory *memory, u64 address,
					 u64 *value)
{
	if (memory)
		return read_carefully(memory, address, value);
	unsafe_get_user(*value, (const u64 __user *)profctl_arch_clamp_to_user(address), failed);
	return true;
failed:
	return false;
}

bool profctl_recipe_copy(struct profctl_unwind_memory *memory, void *to, u64 address, size_t size)
{
	return !memory->tick && profctl_arch_copy_from_user(to, address, size);
}

/* Included rather than linked, so that their inner loops are inlined below, with the read above. */
#include "recipe.c"
#include "unwind_walk.c"

static noinline const struct profctl_recipe_op *run_ops_directly(
	struct profctl_machine *machine, const struct profctl_recipe *recipe)
{
	const struct profctl_recipe_op *op;

	/* Each read keeps itself to user space. */
	if (!user_read_access_begin((const void __user *)PAGE_SIZE, 1))
		return NULL;
	op = run_plain_ops(machine, recipe, NULL);
	user_read_access_end();
	return op;
}

static const struct profctl_recipe_op *run_ops(struct profctl_machine *machine,
					       const struct profctl_recipe *recipe,
					       struct profctl_unwind_memory *memory)
{
	return memory->tick ? run_plain_ops(machine, recipe, memory) :
			      run_ops_directly(machine, recipe);
}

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
	struct profctl_text text = profctl_kernel_find(session, sample, address - !interrupted);

	if (!text.code) {
		sample->starved = true;
		return false;
	}
	profctl_code_touch(text.code, sample->table);
	/* Text without buckets has no base either, and its addresses must not get out. */
	return add_caller(sample, session->config.depth, text.code,
			  text.code->info.bucket ? address - text.base : 0, interrupted);
}

static enum profctl_walk_result unresolved(struct profctl_sample *sample, int err)
{
	if (err == -EAGAIN)
		return PROFCTL_WALK_NEEDS_WORKER;
	if (err == -ENOSPC)
		profctl_sample_starve(sample);
	return PROFCTL_WALK_DONE;
}

static __always_inline int resolve(struct profctl_space *space,
				   struct profctl_unwind_memory *memory, unsigned long address)
{
	space->last = space->recent ? profctl_recent_find(space->recent, address) : NULL;
	if (likely(space->last))
		return 0;
	memory->effort -= EFFORT_OF_MAPPING_SEARCH;
	return profctl_space_search(space, address);
}

static const struct profctl_unwind_rule no_way = { .kind = PROFCTL_UNWIND_UNKNOWN };

/* Of a kind that no table has. */
static const struct profctl_unwind_rule by_recipe = { .kind = U8_MAX };

static __always_inline void learn_rule(struct profctl_known_rule *known,
				       const struct profctl_code *code, u32 tag, u64 offset)
{
	known->offset = offset;
	known->tag = tag;
	known->rule = profctl_recipe_find(code->recipe, offset) ? by_recipe :
								  *find_rule(code->unwind, offset);
	known->plain_base = plain_base_of(&known->rule);
}

/* Without the bits that are the same for all instructions, which would leave places unused. */
static __always_inline struct profctl_known_rule *place_of_rule(
	const struct profctl_scratch *scratch, u64 offset)
{
	return profctl_scratch_rule(scratch, offset / PROFCTL_UNWIND_CODE_ALIGNMENT);
}

static __always_inline int effort_of_unusual(const struct profctl_unwind_rule *rule)
{
	return rule->kind == PROFCTL_UNWIND_SIGNAL ? EFFORT_OF_SIGNAL_STEP : EFFORT_OF_UNUSUAL_STEP;
}

/*
 * The loop in which a tick spends most of its time: plain steps within one mapping. Returns the rule
 * of the cursor's frame if that needs a full step. Returns NULL if it has moved the cursor to a
 * frame that it has not added.
 */
static noinline const struct profctl_unwind_rule *run_through_mapping(
	struct profctl_sample *sample, u32 depth, const struct profctl_mapping *mapping,
	struct profctl_unwind_memory *memory)
{
	const u32 tag = profctl_tag(PROFCTL_NODE_RETURN, mapping->code->info.id);
	struct profctl_frame *next = sample->path.callers + sample->path.nr_callers;
	const struct profctl_frame *end = sample->path.callers + depth - 1;
	struct profctl_unwind_cursor *cursor = &sample->cursor;
	u64 offset = profctl_cursor_address(cursor) - mapping->bias;
	struct profctl_scratch *scratch = memory->scratch;
	const struct profctl_unwind_rule *unusual = NULL;
	struct run run = begin_run(cursor);
	struct profctl_known_rule *known;

	/* Each read keeps itself to user space. */
	if (!user_read_access_begin((const void __user *)mapping->start, 1))
		return &no_way;
	known = cursor->interrupted ? &scratch->leaf_rule : place_of_rule(scratch, offset);
	for (;;) {
		if (unlikely(known->offset != offset || known->tag != tag)) {
			learn_rule(known, mapping->code, tag, offset);
			memory->effort -= EFFORT_OF_RULE_SEARCH +
					  (mapping->code->recipe ? EFFORT_OF_RANGE_SEARCH : 0);
			if (memory->effort < 0)
				end = next;
		}
		if (unlikely(!run_on(cursor, &run, &known->rule, known->plain_base, NULL))) {
			unusual = &known->rule;
			break;
		}
		if (unlikely(!profctl_mapping_holds(mapping, run.ip - 1) || next == end))
			break;
		offset = run.ip - mapping->bias;
		*next++ = (struct profctl_frame){ tag, offset-- };
		known = place_of_rule(scratch, offset);
	}
	if (unlikely(!end_run(cursor, &run, NULL)))
		memory->effort -= EFFORT_OF_FAULT;
	user_read_access_end();
	sample->path.nr_callers = next - sample->path.callers;
	return unusual;
}

static u32 inner_tid(struct task_struct *task)
{
	const struct pid *pid = task_pid(task);

	return pid ? pid->numbers[pid->level].nr : 0;
}

/* The worker has no process to read, and so no use for excerpts. */
static struct profctl_machine *take_machine(struct profctl_session *session,
					    struct profctl_sample *sample, bool is_deferred)
{
	struct profctl_machine *machine =
		&session->scripts->machines[is_deferred ? nr_cpu_ids : smp_processor_id()];

	if (sample->recipes == PROFCTL_RECIPES_STARTED)
		return machine;
	sample->recipes = PROFCTL_RECIPES_STARTED;
	if (is_deferred)
		profctl_machine_start(machine, NULL, 0, 0, OPS(session->config.depth));
	else
		profctl_machine_start(machine, sample->table->excerpts,
				      profctl_arch_mm_id(current->mm), inner_tid(sample->task),
				      OPS(session->config.depth));
	return machine;
}

/* Its effort comes out of the recipes' ops, or a deep stack of an interpreter would be deferred. */
static enum profctl_unwind_result step_by_table(struct profctl_machine *machine,
						struct profctl_unwind_cursor *cursor,
						const struct profctl_mapping *mapping,
						struct profctl_unwind_memory *memory)
{
	const struct profctl_unwind_rule *rule =
		find_rule(mapping->code->unwind, profctl_cursor_address(cursor) - mapping->bias);
	int effort = EFFORT_OF_RULE_SEARCH + 2 * EFFORT_OF_STEP;

	if (plain_base_of(rule) == NOT_PLAIN)
		effort += effort_of_unusual(rule);
	machine->ops_left -= OPS_PER_EFFORT * effort;
	return step_any(cursor, rule, memory);
}

/* Adds the frames that lie between the cursor's and its caller, and steps to that. */
static noinline enum profctl_unwind_result follow_recipe(struct profctl_session *session,
							 struct profctl_sample *sample,
							 const struct profctl_mapping *mapping,
							 const struct profctl_recipe_range *range,
							 struct profctl_unwind_memory *memory)
{
	struct profctl_unwind_cursor *cursor = &sample->cursor;
	const struct profctl_code *code = mapping->code;
	enum profctl_unwind_result result = PROFCTL_UNWIND_STEPPED;
	bool steps_first = range->flags & PROFCTL_RECIPE_AFTER_STEP;
	u64 offset = cursor->ip - mapping->bias, word;
	struct profctl_machine *machine;
	unsigned int end;

	if (sample->recipes == PROFCTL_RECIPES_UNWANTED ||
	    (!memory->tick && !memory->direct &&
	     !read_carefully(memory, profctl_cursor_sp(cursor), &word))) {
		memory->effort -= EFFORT_OF_UNUSUAL_STEP;
		return steps_first ? profctl_unwind_step(cursor, code->unwind, offset, memory) :
				     PROFCTL_UNWIND_BROKEN;
	}

	machine = take_machine(session, sample, memory->tick);
	profctl_machine_enter(machine, cursor, mapping->bias);
	if (steps_first)
		result = step_by_table(machine, cursor, mapping, memory);
	if (result != PROFCTL_UNWIND_STEPPED)
		return result;

	machine->ops_left -= OPS_PER_EFFORT * (memory->effort_paid - memory->effort);
	machine->first = sample->path.callers + sample->path.nr_callers;
	machine->end = sample->path.callers + session->config.depth - 1;
	end = profctl_machine_run(machine, code->recipe, range->entry, cursor, memory);
	sample->path.nr_callers = machine->next - sample->path.callers;
	if (!memory->tick)
		memory->effort = min(memory->effort, machine->ops_left / OPS_PER_EFFORT);
	memory->effort_paid = memory->effort;

	if (end == PROFCTL_RECIPE_STEP && !steps_first)
		return step_by_table(machine, cursor, mapping, memory);
	if (end == PROFCTL_RECIPE_STEP || end == PROFCTL_RECIPE_CALLER)
		return PROFCTL_UNWIND_STEPPED;
	if (end == PROFCTL_RECIPE_CUT)
		profctl_sample_end_stack(sample, PROFCTL_STACK_CUT);
	return end == PROFCTL_RECIPE_COMPLETE ? PROFCTL_UNWIND_DONE : PROFCTL_UNWIND_BROKEN;
}

static const struct profctl_recipe_range *find_range(const struct profctl_mapping *mapping,
						     const struct profctl_unwind_cursor *cursor)
{
	return profctl_recipe_find(mapping->code->recipe,
				   profctl_cursor_address(cursor) - mapping->bias);
}

static enum profctl_unwind_result step_on(struct profctl_session *session,
					  struct profctl_sample *sample, u32 depth,
					  const struct profctl_mapping *mapping,
					  struct profctl_unwind_memory *memory)
{
	struct profctl_unwind_cursor *cursor = &sample->cursor;
	const void *table = mapping->code->unwind;
	const struct profctl_recipe_range *range;
	const struct profctl_unwind_rule *rule;

	if (unlikely(mapping->code->recipe)) {
		range = find_range(mapping, cursor);
		if (range)
			return follow_recipe(session, sample, mapping, range, memory);
		memory->effort -= EFFORT_OF_RANGE_SEARCH;
	}
	memory->effort -= EFFORT_OF_STEP;
	if (!table)
		return step_any(cursor, &no_rule, memory);
	if (!memory->direct) {
		memory->effort -= EFFORT_OF_UNUSUAL_STEP;
		return profctl_unwind_step(cursor, table, cursor->ip - mapping->bias, memory);
	}

	rule = run_through_mapping(sample, depth, mapping, memory);
	if (!rule)
		return PROFCTL_UNWIND_STEPPED;
	if (rule->kind == PROFCTL_UNWIND_ENTRY)
		return PROFCTL_UNWIND_DONE;
	if (rule->kind == by_recipe.kind) {
		/* The rule may be that of an earlier code module, if numbers have wrapped. */
		range = find_range(mapping, cursor);
		return range ? follow_recipe(session, sample, mapping, range, memory) :
			       PROFCTL_UNWIND_BROKEN;
	}
	if (rule->kind != PROFCTL_UNWIND_FRAME_POINTER)
		memory->effort -= effort_of_unusual(rule);
	return step_any(cursor, rule, memory);
}

/* The cursor's frame has been resolved and placed. */
static enum profctl_walk_result walk_callers(struct profctl_sample *sample,
					     struct profctl_space *space,
					     struct profctl_unwind_memory *memory)
{
	const struct profctl_unwind_cursor *cursor = &sample->cursor;
	const struct profctl_mapping *mapping = space->last;
	u32 depth = space->session->config.depth;
	enum profctl_unwind_state state;
	enum profctl_unwind_result step;
	int err;

	do {
		/* Pairs with the store that publishes the table. */
		state = smp_load_acquire(&mapping->code->unwind_state);
		if (unlikely(state != PROFCTL_TABLE_READY || memory->effort < 0)) {
			sample->placed = true;
			if (state == PROFCTL_TABLE_READY)
				return PROFCTL_WALK_NEEDS_WORKER;
			return state == PROFCTL_TABLE_REFUSED ? PROFCTL_WALK_DONE :
								PROFCTL_WALK_NEEDS_TABLE;
		}

		step = step_on(space->session, sample, depth, mapping, memory);
		if (step != PROFCTL_UNWIND_STEPPED) {
			if (step == PROFCTL_UNWIND_DONE)
				profctl_sample_end_stack(sample, PROFCTL_STACK_COMPLETE);
			break;
		}

		if (!profctl_mapping_holds(mapping, profctl_cursor_address(cursor))) {
			err = resolve(space, memory, profctl_cursor_address(cursor));
			if (unlikely(err)) {
				sample->placed = false;
				return unresolved(sample, err);
			}
			mapping = space->last;
		}
	} while (add_caller(sample, depth, mapping->code, cursor->ip - mapping->bias,
			    cursor->interrupted));
	return PROFCTL_WALK_DONE;
}

static enum profctl_walk_result walk(struct profctl_sample *sample, struct profctl_space *space,
				     struct profctl_unwind_memory *memory)
{
	const struct profctl_unwind_cursor *cursor = &sample->cursor;
	const struct profctl_mapping *mapping;
	int err;

	err = resolve(space, memory, profctl_cursor_address(cursor));
	if (unlikely(err))
		return unresolved(sample, err);

	mapping = space->last;
	if (sample->line == PROFCTL_LINE_UNKNOWN)
		profctl_sample_set_leaf(sample, mapping->code, cursor->ip - mapping->bias);
	else if (!sample->placed && !add_caller(sample, space->session->config.depth, mapping->code,
						cursor->ip - mapping->bias, cursor->interrupted))
		return PROFCTL_WALK_DONE;
	if (!sample->walkable || !profctl_sample_has_leaf(sample))
		return PROFCTL_WALK_DONE;
	if (unlikely(sample->wants_data)) {
		sample->placed = true;
		memory->effort -= EFFORT_OF_DATA;
		if (!profctl_data_label(sample, space))
			return PROFCTL_WALK_NEEDS_TABLE;
	}
	return walk_callers(sample, space, memory);
}

enum profctl_walk_result profctl_walk_current(struct profctl_sample *sample,
					      struct profctl_space *space, bool came_from_user)
{
	struct profctl_session *session = space->session;
	struct profctl_unwind_memory memory = {
		.scratch = sample->walkable ? session->scratch[smp_processor_id()] : NULL,
		.direct = came_from_user,
		.effort = EFFORT(session->config.depth),
		.effort_paid = EFFORT(session->config.depth),
	};
	enum profctl_walk_result result;

	pagefault_disable();
	result = walk(sample, space, &memory);
	pagefault_enable();
	return result;
}

enum profctl_walk_result profctl_walk_deferred(struct profctl_deferred *tick,
					       struct profctl_space *space)
{
	struct profctl_unwind_memory memory = { .tick = tick,
						.effort = INT_MAX,
						.effort_paid = INT_MAX };

	if (tick->sample.recipes == PROFCTL_RECIPES_STARTED)
		tick->sample.recipes = PROFCTL_RECIPES_UNUSED;
	return walk(&tick->sample, space, &memory);
}
