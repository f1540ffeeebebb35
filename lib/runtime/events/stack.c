// SPDX-License-Identifier: MIT
/*
 * A walk costs a cache lookup and two loads a frame. At the first frame that needs more, such as a
 * signal's, it starts over with the walker that ticks use.
 */
#include <alloca.h>
#include <string.h>
#include <sys/param.h>

#include <linux/profctl.h>

#include "events/code.h"
#include "events/settings.h"
#include "kmod/unwind_walk.h"

#define WORD 8
/* Signal handlers have small stacks, so room for more is only taken when it is needed. */
#define USUAL_DEPTH 128
#define NEEDS_FULL_WALKER 0

static unsigned int max_depth(void)
{
	static unsigned int depth;

	if (!__atomic_load_n(&depth, __ATOMIC_RELAXED)) {
		uint64_t given = events_setting(EVENTS_DEPTH_VARIABLE) ?: PROFCTL_DEFAULT_DEPTH;

		__atomic_store_n(&depth, MIN(given, PROFCTL_MAX_DEPTH), __ATOMIC_RELAXED);
	}
	return __atomic_load_n(&depth, __ATOMIC_RELAXED);
}

/* The program may clear its environment. */
__attribute__((constructor)) static void read_settings(void)
{
	max_depth();
	events_thread_label();
}

static __always_inline bool read_word(struct profctl_unwind_memory *memory, uint64_t address,
				      uint64_t *value)
{
	__u64 word;

	if (__builtin_expect(address - memory->low < memory->count, 1)) {
		memcpy(value, (const void *)(uintptr_t)address, sizeof(*value));
		return true;
	}
	if (!profctl_unwind_read(memory, address, &word))
		return false;
	*value = word;
	return true;
}

static __always_inline const struct frame_record *cached_frame(const char *journal,
							       const uint32_t *cache,
							       uint32_t epoch, uint64_t address)
{
	uint32_t ref = __atomic_load_n(&cache[frame_cache_slot(address)], __ATOMIC_ACQUIRE);
	const struct frame_record *frame = (const struct frame_record *)(journal + ref);

	if (__builtin_expect(ref && frame->saved.address == address &&
				     __atomic_load_n(&frame->epoch, __ATOMIC_RELAXED) == epoch,
			     1))
		return frame;
	return frame_find(address, false);
}

static unsigned int walk_quickly(const char *journal, const struct arch_caller *caller,
				 struct journal_stack *stack, unsigned int room)
{
	uint64_t ip = caller->return_address, fp = caller->fp, sp = arch_caller_sp(caller);
	uint32_t epoch = __atomic_load_n(&events_code_epoch, __ATOMIC_ACQUIRE);
	const uint32_t *cache = __atomic_load_n(&frame_cache, __ATOMIC_ACQUIRE);
	struct profctl_unwind_memory memory = memory_around((uintptr_t)caller);

	for (unsigned int depth = 0; cache && depth < room;) {
		const struct frame_record *frame = cached_frame(journal, cache, epoch, ip);
		int64_t fp_slot;
		uint64_t cfa;

		if (!frame || frame->shape == FRAME_OTHER)
			return NEEDS_FULL_WALKER;
		stack->frames[depth++] = (const char *)frame - journal;
		stack->depth = depth;
		if (frame->shape == FRAME_OUTERMOST)
			return JOURNAL_STACK_COMPLETE;
		cfa = (frame->shape == FRAME_FROM_FP ? fp : sp) + frame->rule.offset;
		fp_slot = (int64_t)frame->rule.saves.slots[ARCH_FP_SLOT];
		if (cfa <= sp ||
		    !read_word(&memory, cfa + arch_return_distance(&frame->rule), &ip) || !ip ||
		    (fp_slot != PROFCTL_UNWIND_UNCHANGED &&
		     !read_word(&memory, cfa + fp_slot * WORD, &fp)))
			return NEEDS_FULL_WALKER;
		ip = profctl_unwind_strip(ip);
		sp = cfa;
	}
	return cache ? JOURNAL_STACK_CUT : NEEDS_FULL_WALKER;
}

static __attribute__((noinline)) unsigned int walk_fully(const struct arch_caller *caller,
							 struct journal_stack *stack,
							 unsigned int room)
{
	struct profctl_unwind_memory memory = memory_around((uintptr_t)caller);
	struct profctl_unwind_cursor cursor = {
		.ip = caller->return_address,
		.regs[ARCH_FP] = caller->fp,
		.regs[ARCH_SP] = arch_caller_sp(caller),
		.known = 1U << ARCH_FP | 1U << ARCH_SP,
	};

	for (stack->depth = 0; stack->depth < room;) {
		const struct frame_record *frame = frame_find(cursor.ip, cursor.interrupted);
		enum profctl_unwind_result result;

		if (!frame)
			return JOURNAL_STACK_BROKEN;
		stack->frames[stack->depth++] = journal_ref(frame);
		result = rule_step(&cursor, &frame->rule, &memory);
		if (result != PROFCTL_UNWIND_STEPPED)
			return result == PROFCTL_UNWIND_DONE ? JOURNAL_STACK_COMPLETE :
							       JOURNAL_STACK_BROKEN;
	}
	return JOURNAL_STACK_CUT;
}

uint32_t events_stack(const void *caller)
{
	const char *journal = (const char *)journal_open();
	unsigned int room = MIN(max_depth(), USUAL_DEPTH);
	struct journal_stack *stack;
	size_t size;

	if (!journal)
		return 0;
	for (;; room = max_depth()) {
		stack = alloca(offsetof(struct journal_stack, frames[room]));
		stack->end = walk_quickly(journal, caller, stack, room) ?:
				     walk_fully(caller, stack, room);
		if (stack->end != JOURNAL_STACK_CUT || room == max_depth())
			break;
	}
	size = offsetof(struct journal_stack, frames[stack->depth]);
	return journal_ref(journal_intern(JOURNAL_STACK, (char *)stack + sizeof(stack->record),
					  size - sizeof(stack->record), size));
}

uintptr_t events_frame_top(const void *caller)
{
	uint32_t epoch = __atomic_load_n(&events_code_epoch, __ATOMIC_ACQUIRE);
	const uint32_t *cache = __atomic_load_n(&frame_cache, __ATOMIC_ACQUIRE);
	const char *journal = (const char *)journal_open();
	const struct arch_caller *call = caller;
	const struct frame_record *frame;

	if (!journal)
		return 0;
	frame = cache ? cached_frame(journal, cache, epoch, call->return_address) :
			frame_find(call->return_address, false);
	if (!frame || (frame->shape != FRAME_FROM_SP && frame->shape != FRAME_FROM_FP))
		return 0;
	return (frame->shape == FRAME_FROM_FP ? call->fp : arch_caller_sp(call)) +
	       frame->rule.offset;
}
