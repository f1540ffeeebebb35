// SPDX-License-Identifier: MIT
/* The kernel unwinds its own part. The rest is the module's walker, over a copy of the stack. */
#include "perf/walk.h"

#include <string.h>

#include "perf/kallsyms.h"
#include "perf/scouts.h"

#define ALL_REGISTERS ((1ULL << PROFCTL_UNWIND_REGISTERS) - 1)
#define FP_BIT (1U << ARCH_FP)
#define MAX_MOVING_FRAME (16 << 10)
/* So many frames in a row, each in mapped code, are no accident. */
#define MIN_PROOF 4

static bool add_caller(struct tick *tick, struct code *code, uint64_t offset, uint64_t address,
		       bool interrupted)
{
	enum profctl_node_kind kind = interrupted ? PROFCTL_NODE_INTERRUPTED : PROFCTL_NODE_RETURN;

	return tick_add_frame(tick, (struct tick_frame){ code, kind, offset, .address = address });
}

bool walk_add_kernel_caller(struct tick *tick, struct code *code, uint64_t address)
{
	uint64_t offset = code->symbols ? address - code->symbols->base : 0;
	struct kernel_function function;

	/* The chain does not say where an interrupt came in. It matters only at a function's start. */
	return add_caller(tick, code, offset, 0,
			  code->symbols && kallsyms_find(code->symbols, offset, &function) &&
				  function.offset == offset);
}

static enum profctl_stack_end walk_kernel(struct sampler *sampler, const struct record *record,
					  struct tick *tick)
{
	const struct record_sample *sample = &record->sample;

	if (!kernel_has_symbols(&sampler->kernel))
		return PROFCTL_STACK_COMPLETE;
	for (uint32_t i = 1; i < sample->nr_kernel_frames; i++) {
		uint64_t address = sample->kernel_frames[i];
		struct code *code = kernel_find(&sampler->kernel, address, record->time);

		if (!code)
			return PROFCTL_STACK_BROKEN;
		if (!walk_add_kernel_caller(tick, code, address))
			return PROFCTL_STACK_CUT;
	}
	return sample->nr_kernel_frames == PERF_MAX_STACK_DEPTH ? PROFCTL_STACK_CUT :
								  PROFCTL_STACK_COMPLETE;
}

/* /proc does not tell the frame pointer. But a frame of constant size has it at a known place. */
static void find_frame_pointer(struct profctl_unwind_cursor *cursor, struct code *code,
			       uint64_t offset)
{
	const struct profctl_unwind_rule *rule = profctl_unwind_find(code_unwind_table(code),
								     offset - 1);
	int32_t height;

	if (cursor->known & FP_BIT || rule->kind != PROFCTL_UNWIND_OFFSET || rule->base != ARCH_FP)
		return;
	height = code_frame_height(code, offset - 1);
	if (!height)
		return;
	cursor->regs[ARCH_FP] = cursor->regs[ARCH_SP] + height - rule->offset;
	cursor->known |= FP_BIT;
}

static enum profctl_unwind_result step(struct profctl_unwind_cursor *cursor, struct code *code,
				       uint64_t offset, struct profctl_unwind_memory *memory)
{
	uint64_t ip = cursor->ip;
	enum profctl_unwind_result result;

	if (memory->sample->reads_thread)
		find_frame_pointer(cursor, code, offset + cursor->interrupted);
	memory->missed = 0;
	result = profctl_unwind_step(cursor, code_unwind_table(code), offset, memory);
	/* A failed read of the instruction at ip is harmless: the walker only uses it as a hint. */
	if (memory->missed == ip)
		memory->missed = 0;
	/* A frame pointer that was saved there is restored by now. */
	if (stack_memory_missed_red_zone(memory) && !(cursor->known & FP_BIT)) {
		cursor->regs[ARCH_FP] = memory->sample->registers[ARCH_FP];
		cursor->known |= FP_BIT;
	}
	return result;
}

struct walk {
	/* NULL for a sample from a file, in which no code has a recipe. */
	struct sampler *sampler;
	struct tasks *tasks;
	const struct record *record;
	struct process *process;
	struct tick *tick;
	struct walker *walker;
	/* It changes nothing of the sampler's. */
	bool is_scout;
	bool reads_process;
	unsigned int nr_kernel_callers;
	struct profctl_unwind_memory memory;
	struct profctl_unwind_cursor cursor;
	bool has_recipe;
	/* What a scout has found in its way. */
	bool lacks_code, lacks_table;
};

static struct code *resolve(struct walk *walk, uint64_t address, uint64_t *offset)
{
	struct code *code;

	if (!walk->is_scout)
		return tasks_resolve(walk->tasks, walk->process, address, walk->record->time,
				     offset);
	code = tasks_peek(walk->process, address, offset);
	walk->lacks_table = code && !g_atomic_int_get(&code->has_table_compiled);
	walk->lacks_code = !code;
	return walk->lacks_table ? NULL : code;
}

static struct profctl_machine *take_machine(struct walk *walk)
{
	struct sampler *sampler = walk->sampler;

	if (walk->has_recipe)
		return &walk->walker->machine;
	walk->has_recipe = true;
	if (!walk->is_scout)
		sampler_need_scouts(sampler);
	walker_start(walk->walker, walk->reads_process ? sampler->excerpts.in_use : NULL,
		     walk->process, walk->record->tid, &walk->memory);
	return &walk->walker->machine;
}

/* Returns an enum profctl_recipe_end, where _CALLER stands for any step, or PROFCTL_RECIPE_CUT. */
static unsigned int leave_frame(struct walk *walk, struct code *code, uint64_t offset)
{
	static const unsigned int ends[] = {
		[PROFCTL_UNWIND_STEPPED] = PROFCTL_RECIPE_CALLER,
		[PROFCTL_UNWIND_DONE] = PROFCTL_RECIPE_COMPLETE,
		[PROFCTL_UNWIND_BROKEN] = PROFCTL_RECIPE_BROKEN,
	};

	return ends[step(&walk->cursor, code, offset, &walk->memory)];
}

/* The same by a recipe, whose frames it adds. */
static unsigned int follow_recipe(struct walk *walk, struct code *code,
				  const struct profctl_recipe_range *range, uint64_t offset)
{
	bool steps_first = range->flags & PROFCTL_RECIPE_AFTER_STEP;
	struct profctl_unwind_cursor *cursor = &walk->cursor;
	struct profctl_machine *machine;
	struct tick *tick = walk->tick;
	unsigned int end;

	/* A waker's frames are native ones. */
	if (walk->record->type == RECORD_WAKING)
		return steps_first ? leave_frame(walk, code, offset) : PROFCTL_RECIPE_BROKEN;
	machine = take_machine(walk);
	profctl_machine_enter(machine, cursor, cursor->ip - offset);
	end = steps_first ? leave_frame(walk, code, offset) : PROFCTL_RECIPE_CALLER;
	if (end != PROFCTL_RECIPE_CALLER)
		return end;

	machine->end = machine->first + (tick->max_frames - tick->nr_frames);
	end = profctl_machine_run(machine, g_bytes_get_data(code->recipe, NULL), range->entry,
				  cursor, &walk->memory);
	for (const struct profctl_frame *frame = machine->first; frame < machine->next; frame++)
		tick_add_frame(tick, (struct tick_frame){ code, PROFCTL_NODE_SCRIPT, frame->offset,
							  .excerpt = frame->tag });
	if (end != PROFCTL_RECIPE_STEP)
		return end;
	return steps_first ? PROFCTL_RECIPE_CALLER : leave_frame(walk, code, offset);
}

/* From the cursor's frame, which it adds unless that is the leaf. */
static enum profctl_stack_end walk_on(struct walk *walk, bool is_leaf)
{
	struct profctl_unwind_cursor *cursor = &walk->cursor;
	unsigned int end = PROFCTL_RECIPE_CALLER;

	for (; end == PROFCTL_RECIPE_CALLER; is_leaf = false) {
		uint64_t back = !cursor->interrupted, offset;
		struct code *code = resolve(walk, cursor->ip - back, &offset);
		const struct profctl_recipe_range *range;

		walk->memory.missed = 0;
		if (!code)
			return PROFCTL_STACK_BROKEN;
		if (!is_leaf &&
		    !add_caller(walk->tick, code, offset + back, cursor->ip, cursor->interrupted))
			return PROFCTL_STACK_CUT;
		if (walk->record->sample.user_abi != PERF_SAMPLE_REGS_ABI_64)
			return PROFCTL_STACK_BROKEN;
		/* Without a file's rules, its frame pointer may well lead past a caller. */
		if (!code_unwind_table(code) && !walk->sampler &&
		    code->module.info.kind != PROFCTL_MODULE_ANON)
			return PROFCTL_STACK_BROKEN;
		range = profctl_recipe_find(code->recipe ? g_bytes_get_data(code->recipe, NULL) :
							   NULL,
					    offset);
		end = range ? follow_recipe(walk, code, range, offset + back) :
			      leave_frame(walk, code, offset + back);
	}
	if (end == PROFCTL_RECIPE_COMPLETE)
		return PROFCTL_STACK_COMPLETE;
	return end == PROFCTL_RECIPE_CUT || (!walk->memory.live &&
					     stack_memory_missed_outer_frame(&walk->memory)) ?
		       PROFCTL_STACK_CUT :
		       PROFCTL_STACK_BROKEN;
}

static enum profctl_stack_end walk_user(struct walk *walk)
{
	const struct record_sample *sample = &walk->record->sample;

	walk->cursor = (struct profctl_unwind_cursor){
		.ip = sample->user_ip,
		.known = sample->reads_thread ? 1U << ARCH_SP : ALL_REGISTERS,
		.interrupted = true,
	};
	memcpy(walk->cursor.regs, sample->registers, sizeof(walk->cursor.regs));
	walk->tick->nr_frames = walk->nr_kernel_callers;
	walk->has_recipe = false;
	walk->memory.live = NULL;
	return walk_on(walk, !sample->in_kernel);
}

/* Whether a walk gets somewhere if the missing word is @value. */
static bool leads_on(struct walk *walk, uint64_t value)
{
	enum profctl_stack_end end;

	walk->memory.extra_value = value;
	end = walk_user(walk);
	return end == PROFCTL_STACK_COMPLETE ||
	       (end == PROFCTL_STACK_CUT &&
		walk->tick->nr_frames >= walk->nr_kernel_callers + MIN_PROOF);
}

/*
 * A function that moves its stack pointer in a loop may keep the old one below it, where the rules
 * can always find it. Its frame then has the original too: a word that points up the stack, to the
 * frame's own end. If exactly one such word leads on, the walk goes by that.
 */
static enum profctl_stack_end walk_around_red_zone(struct walk *walk)
{
	const struct record_sample *sample = &walk->record->sample;
	uint64_t place = sample->registers[ARCH_SP], found = 0;
	uint64_t end = place + sample->stack_size;
	bool is_certain = true;
	__u64 value;

	walk->memory.extra_address = walk->memory.missed;
	for (; is_certain && place < end && stack_memory_read_copy(sample, place, &value);
	     place += sizeof(value)) {
		if (value <= place || value - place > MAX_MOVING_FRAME || value == found ||
		    !leads_on(walk, value))
			continue;
		is_certain = !found;
		found = end = value;
	}
	walk->memory.extra_value = found;
	if (!found || !is_certain)
		walk->memory.extra_address = 0;
	return walk_user(walk);
}

static enum profctl_stack_end mend_red_zone(struct walk *walk, enum profctl_stack_end end)
{
	return end == PROFCTL_STACK_BROKEN && stack_memory_missed_red_zone(&walk->memory) ?
		       walk_around_red_zone(walk) :
		       end;
}

struct scouted *walk_at_once(struct sampler *sampler, struct walker *walker,
			     const struct record *record, bool *lacks_table)
{
	struct tick tick = { .frames = walker->frames, .max_frames = walker->depth };
	struct walk walk = { sampler,
			     &sampler->tasks,
			     record,
			     NULL,
			     &tick,
			     walker,
			     .is_scout = true,
			     .reads_process = true,
			     .memory.sample = &record->sample };
	enum profctl_stack_end end = PROFCTL_STACK_BROKEN;
	const struct thread *leader;
	struct scouted *result;

	if (!record->sample.stack_size || !g_rw_lock_reader_trylock(&sampler->tasks.lock))
		return NULL;
	leader = tasks_look_up(&sampler->tasks, record->pid, record->pid);
	if (leader) {
		walk.process = leader->process;
		end = walk_user(&walk);
	}
	g_rw_lock_reader_unlock(&sampler->tasks.lock);
	*lacks_table = walk.lacks_table;
	if (!walk.has_recipe || !stack_memory_is_current(&record->sample, (pid_t)record->tid))
		return NULL;

	result = g_malloc(sizeof(*result) + tick.nr_frames * sizeof(*tick.frames));
	*result = (struct scouted){ record->time, record->tid,
				    end,	  walk.lacks_code || walk.lacks_table,
				    walk.cursor,  tick.nr_frames };
	memcpy(result->frames, tick.frames, tick.nr_frames * sizeof(*tick.frames));
	return result;
}

/* A scout may have been ahead of the records of mappings, so each of its frames is looked up again. */
static bool adopt_scouted(struct walk *walk, enum profctl_stack_end *end)
{
	g_autofree struct scouted *scouted = scouts_take(walk->sampler->scouts, walk->record);
	uint64_t offset;
	struct code *code = scouted ? resolve(walk, walk->record->sample.user_ip, &offset) : NULL;

	if (!code)
		return false;
	*end = scouted->end;
	for (uint32_t i = 0; i < scouted->nr_frames; i++) {
		struct tick_frame *frame = &scouted->frames[i];
		uint64_t back = frame->kind == PROFCTL_NODE_RETURN;

		if (frame->kind != PROFCTL_NODE_SCRIPT)
			code = resolve(walk, frame->address - back, &offset);
		if (code != frame->code ||
		    (frame->kind != PROFCTL_NODE_SCRIPT && offset + back != frame->offset))
			return false;
		if (!tick_add_frame(walk->tick, *frame))
			*end = PROFCTL_STACK_CUT;
	}
	walk->cursor = scouted->cursor;
	if (scouted->is_unfinished)
		*end = walk_on(walk, false);
	return true;
}

/* A thread that has left its CPU needs no scout, for as long as it stays off. */
static enum profctl_stack_end walk_sleeper(struct walk *walk)
{
	const struct record *record = walk->record;
	enum profctl_stack_end end = walk_user(walk);

	if (!walk->has_recipe || !stack_memory_is_current(&record->sample, (pid_t)record->tid))
		return end;
	walk->reads_process = true;
	end = walk_user(walk);
	walk->reads_process = false;
	return stack_memory_is_current(&record->sample, (pid_t)record->tid) ? end : walk_user(walk);
}

enum profctl_stack_end walk_callers(struct sampler *sampler, const struct record *record,
				    struct process *process, struct tick *tick)
{
	struct walk walk = { sampler,
			     &sampler->tasks,
			     record,
			     process,
			     tick,
			     sampler->walker,
			     .memory.sample = &record->sample };
	enum profctl_stack_end end;

	if (record->sample.in_kernel) {
		end = walk_kernel(sampler, record, tick);
		if (end != PROFCTL_STACK_COMPLETE || !record->sample.user_abi || process->in_exec)
			return end;
	}
	walk.nr_kernel_callers = tick->nr_frames;
	if (record->type == RECORD_SAMPLE && adopt_scouted(&walk, &end))
		return end;
	end = record->type == RECORD_STOP ? walk_sleeper(&walk) : walk_user(&walk);
	if (walk.has_recipe)
		return end;
	if (end == PROFCTL_STACK_CUT)
		stack_memory_bridge_hole(&walk.memory, (pid_t)record->tid);
	return mend_red_zone(&walk, end);
}

enum profctl_stack_end walk_copy(struct tasks *tasks, const struct record *record,
				 struct process *process, struct tick *tick)
{
	struct walk walk = { .tasks = tasks,
			     .record = record,
			     .process = process,
			     .tick = tick,
			     .nr_kernel_callers = tick->nr_frames,
			     .memory.sample = &record->sample };

	return mend_red_zone(&walk, walk_user(&walk));
}
