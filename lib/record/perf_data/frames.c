// SPDX-License-Identifier: MIT
#include "perf_data/frames.h"

#include "perf/kallsyms.h"
#include "perf/walk.h"

void frames_init(struct frames *frames, struct tasks *tasks, struct kernel_code *kernel)
{
	*frames = (struct frames){
		.tasks = tasks,
		.kernel = kernel,
		.tick.frames = g_new(struct tick_frame, PROFCTL_MAX_DEPTH),
		.tick.max_frames = PROFCTL_MAX_DEPTH,
	};
}

void frames_destroy(struct frames *frames)
{
	g_free(frames->tick.frames);
}

static bool add_leaf(struct frames *frames, const struct record *record, struct process *process)
{
	const struct record_sample *sample = &record->sample;
	struct tick_frame leaf = { .kind = PROFCTL_NODE_BUCKET };

	if (sample->place == RECORD_IN_GUEST) {
		leaf.code = frames->kernel->guest;
	} else if (sample->place == RECORD_IN_HOST && sample->in_kernel) {
		leaf.code = kernel_code_find(frames->kernel, sample->ip, record->time);
		leaf.offset = leaf.code->symbols ? sample->ip - leaf.code->symbols->base : 0;
	} else if (sample->place == RECORD_IN_HOST) {
		process->in_exec = false;
		leaf.code = tasks_resolve(frames->tasks, process, sample->ip, record->time,
					  &leaf.offset);
	}
	return leaf.code && tick_add_frame(&frames->tick, leaf);
}

/* False if there is no room for them. */
static bool add_kernel_callers(struct frames *frames, const struct record *record)
{
	struct tick *tick = &frames->tick;

	for (uint32_t i = 1; i < record->sample.nr_kernel_frames; i++) {
		uint64_t address = record->sample.kernel_frames[i];
		struct code *code = kernel_code_find(frames->kernel, address, record->time);

		/* Frames that cannot be told apart would look like recursion. */
		if (!code->module.info.bucket && code == tick->frames[tick->nr_frames - 1].code)
			continue;
		if (!walk_add_kernel_caller(tick, code, address))
			return false;
	}
	return true;
}

/* What the frame pointer leads to, in a function at @offset. */
enum link {
	LINK_CALLER,
	/* The function has left it as it was, so it is that of a frame further out. */
	LINK_ANCESTOR,
	/* The function uses the register for something else. */
	LINK_NOWHERE,
};

/* Where there are no rules, the chain is all that is known, and is taken at its word. */
static enum link link_at(struct code *code, uint64_t offset)
{
	const struct profctl_unwind_rule *rule = profctl_unwind_find(code_unwind_table(code),
								     offset);

	if (rule->kind == PROFCTL_UNWIND_ENTRY)
		return LINK_NOWHERE;
	if (rule->kind == PROFCTL_UNWIND_FRAME_POINTER ||
	    (arch_has_frame_pointer(rule) && rule->kind != PROFCTL_UNWIND_UNKNOWN))
		return LINK_CALLER;
	if (rule->kind == PROFCTL_UNWIND_SIGNAL ||
	    rule->saves.slots[ARCH_FP_SLOT] == PROFCTL_UNWIND_UNCHANGED)
		return LINK_ANCESTOR;
	return LINK_NOWHERE;
}

/*
 * The kernel follows the frame pointer whether the code keeps one or not, and so passes over callers
 * or takes data for them. The unwind rules of each frame tell how far to believe it.
 */
static void follow_chain(struct frames *frames, const struct record *record,
			 struct process *process)
{
	const struct record_sample *sample = &record->sample;
	struct tick *tick = &frames->tick;
	enum link link = LINK_CALLER;

	for (uint32_t i = 0; i <= sample->nr_user_returns && link != LINK_NOWHERE; i++) {
		uint64_t back = i > 0, address = i ? sample->user_returns[i - 1] : sample->user_ip;
		struct tick_frame frame = { .kind = i ? PROFCTL_NODE_RETURN :
							PROFCTL_NODE_INTERRUPTED };

		frame.code = tasks_resolve(frames->tasks, process, address - back, record->time,
					   &frame.offset);
		if (!frame.code)
			return;
		if (link == LINK_ANCESTOR) {
			tick_add_frame(tick, (struct tick_frame){ .kind = PROFCTL_NODE_TOTAL });
			frames->lacks_frame_pointers = true;
		}
		link = link_at(frame.code, frame.offset);
		frames->lacks_frame_pointers |= !i && link != LINK_CALLER;
		frame.offset += back;
		if ((i || sample->in_kernel) && !tick_add_frame(tick, frame)) {
			frames->end = STACK_CUT;
			return;
		}
	}
}

static enum stack_end end_of_walk(enum profctl_stack_end end)
{
	if (end == PROFCTL_STACK_COMPLETE)
		return STACK_COMPLETE;
	return end == PROFCTL_STACK_CUT ? STACK_CUT : STACK_BROKEN;
}

void frames_find(struct frames *frames, const struct record *record,
		 const struct recorded_event *event, struct process *process)
{
	const struct record_sample *sample = &record->sample;
	const struct perf_event_attr *attributes = &event->attributes;
	uint32_t longest = attributes->sample_max_stack ?: PERF_MAX_STACK_DEPTH;
	bool has_copy = event->layout.has_stack && frames->is_native;

	frames->tick.nr_frames = 0;
	frames->end = STACK_NONE;
	frames->lacks_frame_pointers = false;
	if (!add_leaf(frames, record, process) ||
	    !(has_copy || attributes->sample_type & PERF_SAMPLE_CALLCHAIN))
		return;

	if (sample->in_kernel &&
	    (!add_kernel_callers(frames, record) || sample->nr_kernel_frames >= longest)) {
		frames->end = STACK_CUT;
	} else if (has_copy && sample->in_kernel && (!sample->user_abi || process->in_exec)) {
		frames->end = STACK_COMPLETE;
	} else if (has_copy && sample->user_abi) {
		frames->end = end_of_walk(walk_copy(frames->tasks, record, process, &frames->tick));
	} else if (attributes->exclude_callchain_user) {
		frames->end = STACK_BROKEN;
	} else {
		frames->end = sample->nr_kernel_frames + 1 + sample->nr_user_returns >= longest ?
				      STACK_CUT :
				      STACK_UNKNOWN;
		if (sample->user_ip && !process->in_exec)
			follow_chain(frames, record, process);
	}
}
