// SPDX-License-Identifier: MIT
/* The kernel unwinds its own part. The rest is the module's walker, over a copy of the stack. */
#include "perf/walk.h"

#include <string.h>

#include "perf/kallsyms.h"
#include "perf/stack_memory.h"

#define ALL_REGISTERS ((1ULL << PROFCTL_UNWIND_REGISTERS) - 1)
#define FP_BIT (1U << ARCH_FP)
#define MAX_MOVING_FRAME (16 << 10)
/* So many frames in a row, each in mapped code, are no accident. */
#define MIN_PROOF 4

/* False if the stack is as deep as it may be. */
static bool add_caller(struct tick *tick, struct code *code, uint64_t offset, bool interrupted)
{
	if (tick->nr_frames == tick->max_frames)
		return false;
	tick->frames[tick->nr_frames++] = (struct tick_frame){
		code, interrupted ? PROFCTL_NODE_INTERRUPTED : PROFCTL_NODE_RETURN, offset
	};
	return true;
}

/* The chain does not say where an interrupt came in. It matters only at a function's first byte. */
static bool starts_function(const struct code *code, uint64_t offset)
{
	struct kernel_function function;

	return code->symbols && kallsyms_find(code->symbols, offset, &function) &&
	       function.offset == offset;
}

static enum profctl_stack_end walk_kernel(struct sampler *sampler, const struct record *record,
					  struct tick *tick)
{
	const struct record_sample *sample = &record->sample;

	if (!kernel_has_symbols(&sampler->kernel))
		return PROFCTL_STACK_COMPLETE;
	for (uint32_t i = 1; i < sample->nr_kernel_frames; i++) {
		uint64_t address = sample->kernel_frames[i], offset;
		struct code *code = kernel_find(&sampler->kernel, address, record->time);

		if (!code)
			return PROFCTL_STACK_BROKEN;
		offset = code->symbols ? address - code->symbols->base : 0;
		if (!add_caller(tick, code, offset, starts_function(code, offset)))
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
	struct sampler *sampler;
	const struct record *record;
	struct process *process;
	struct tick *tick;
	unsigned int nr_kernel_callers;
	struct profctl_unwind_memory memory;
};

static enum profctl_stack_end walk_user(struct walk *walk)
{
	const struct record_sample *sample = &walk->record->sample;
	struct profctl_unwind_cursor cursor = { .ip = sample->user_ip,
						.known = sample->reads_thread ? 1U << ARCH_SP :
										ALL_REGISTERS,
						.interrupted = true };
	enum profctl_unwind_result result = PROFCTL_UNWIND_STEPPED;

	walk->tick->nr_frames = walk->nr_kernel_callers;
	memcpy(cursor.regs, sample->registers, sizeof(cursor.regs));
	for (bool is_leaf = !sample->in_kernel; result == PROFCTL_UNWIND_STEPPED; is_leaf = false) {
		uint64_t back = !cursor.interrupted, offset;
		struct code *code = tasks_resolve(&walk->sampler->tasks, walk->process,
						  cursor.ip - back, walk->record->time, &offset);

		walk->memory.missed = 0;
		if (!code)
			return PROFCTL_STACK_BROKEN;
		if (!is_leaf && !add_caller(walk->tick, code, offset + back, cursor.interrupted))
			return PROFCTL_STACK_CUT;
		if (sample->user_abi != PERF_SAMPLE_REGS_ABI_64)
			return PROFCTL_STACK_BROKEN;
		result = step(&cursor, code, offset + back, &walk->memory);
	}
	if (result == PROFCTL_UNWIND_DONE)
		return PROFCTL_STACK_COMPLETE;
	return stack_memory_missed_outer_frame(&walk->memory) ? PROFCTL_STACK_CUT :
								PROFCTL_STACK_BROKEN;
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

enum profctl_stack_end walk_callers(struct sampler *sampler, const struct record *record,
				    struct process *process, struct tick *tick)
{
	struct walk walk = { sampler, record, process, tick, .memory.sample = &record->sample };
	enum profctl_stack_end end;

	if (record->sample.in_kernel) {
		end = walk_kernel(sampler, record, tick);
		if (end != PROFCTL_STACK_COMPLETE || !record->sample.user_abi || process->in_exec)
			return end;
	}
	walk.nr_kernel_callers = tick->nr_frames;
	end = walk_user(&walk);
	if (end == PROFCTL_STACK_CUT)
		stack_memory_bridge_hole(&walk.memory, (pid_t)record->tid);
	return end == PROFCTL_STACK_BROKEN && stack_memory_missed_red_zone(&walk.memory) ?
		       walk_around_red_zone(&walk) :
		       end;
}
