// SPDX-License-Identifier: MIT
/* The kernel unwinds its own part. The rest is the module's walker, over a copy of the stack. */
#include "perf/walk.h"

#include <string.h>

#include "kmod/unwind_walk.h"
#include "perf/kallsyms.h"

#define RED_ZONE 128
#define BP_BIT (1U << PROFCTL_UNWIND_BP)
/* A read further up than this is a wild one, and not of a frame that the copy left out. */
#define MAX_STACK_SIZE (8 << 20)

struct profctl_unwind_memory {
	const struct record_sample *sample;
	/* Of the last read in this step that failed, or 0. */
	uint64_t missed;
};

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	const struct record_sample *sample = memory->sample;
	uint64_t offset = address - sample->registers[PROFCTL_UNWIND_SP];

	if (offset < sample->stack_size && sample->stack_size - offset >= sizeof(*value)) {
		memcpy(value, sample->stack + offset, sizeof(*value));
		return true;
	}
	memory->missed = address;
	return false;
}

/* False if the stack is as deep as it may be. */
static bool add_caller(const struct sampler *sampler, struct tick *tick, struct code *code,
		       uint64_t offset, bool interrupted)
{
	if (tick->nr_frames == sampler->config->depth)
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
		if (!add_caller(sampler, tick, code, offset, starts_function(code, offset)))
			return PROFCTL_STACK_CUT;
	}
	return sample->nr_kernel_frames == PERF_MAX_STACK_DEPTH ? PROFCTL_STACK_CUT :
								  PROFCTL_STACK_COMPLETE;
}

static enum profctl_unwind_result step(struct profctl_unwind_cursor *cursor, struct code *code,
				       uint64_t offset, struct profctl_unwind_memory *memory)
{
	uint64_t top = memory->sample->registers[PROFCTL_UNWIND_SP], ip = cursor->ip;
	enum profctl_unwind_result result;

	memory->missed = 0;
	result = profctl_unwind_step(cursor, code_unwind_table(code), offset, memory);
	/* The walker can do without the code. */
	if (memory->missed == ip)
		memory->missed = 0;
	/* The copy starts at the stack pointer. A saved rbp below it has been popped already. */
	if (top - memory->missed - 1 < RED_ZONE && !(cursor->known & BP_BIT)) {
		cursor->regs[PROFCTL_UNWIND_BP] = memory->sample->registers[PROFCTL_UNWIND_BP];
		cursor->known |= BP_BIT;
	}
	return result;
}

static enum profctl_stack_end walk_user(struct sampler *sampler, const struct record *record,
					struct process *process, struct tick *tick)
{
	const struct record_sample *sample = &record->sample;
	struct profctl_unwind_memory memory = { .sample = sample };
	struct profctl_unwind_cursor cursor = { .ip = sample->user_ip,
						.known = UINT16_MAX,
						.interrupted = true };
	enum profctl_unwind_result result = PROFCTL_UNWIND_STEPPED;

	memcpy(cursor.regs, sample->registers, sizeof(cursor.regs));
	for (bool is_leaf = !sample->in_kernel; result == PROFCTL_UNWIND_STEPPED; is_leaf = false) {
		uint64_t back = !cursor.interrupted, offset;
		struct code *code = tasks_resolve(&sampler->tasks, process, cursor.ip - back,
						  record->time, &offset);

		if (!code)
			return PROFCTL_STACK_BROKEN;
		if (!is_leaf && !add_caller(sampler, tick, code, offset + back, cursor.interrupted))
			return PROFCTL_STACK_CUT;
		if (sample->user_abi != PERF_SAMPLE_REGS_ABI_64)
			return PROFCTL_STACK_BROKEN;
		result = step(&cursor, code, offset + back, &memory);
	}
	if (result == PROFCTL_UNWIND_DONE)
		return PROFCTL_STACK_COMPLETE;
	/* The copy ends at its limit, or at a page of a large frame that was never touched. */
	return memory.missed - sample->registers[PROFCTL_UNWIND_SP] < MAX_STACK_SIZE ?
		       PROFCTL_STACK_CUT :
		       PROFCTL_STACK_BROKEN;
}

enum profctl_stack_end walk_callers(struct sampler *sampler, const struct record *record,
				    struct process *process, struct tick *tick)
{
	if (record->sample.in_kernel) {
		enum profctl_stack_end end = walk_kernel(sampler, record, tick);

		if (end != PROFCTL_STACK_COMPLETE || !record->sample.user_abi || process->in_exec)
			return end;
	}
	return walk_user(sampler, record, process, tick);
}
