// SPDX-License-Identifier: MIT
/*
 * libprofctl-calls.so: the hooks that -finstrument-functions calls, and those of timers and marks.
 *
 * longjmp() skips exit hooks, and so do exceptions in code from Clang. So each hook first compares
 * the machine's stack with the calls that are open, and ends those that cannot be there any more.
 */
#include "calls/hooks.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "calls/track.h"
#include "libprofctl/tracer.h"

/* Memory this near above a live frame can be read, whichever stack it belongs to. */
#define NEAR 4096

bool track_level_is_full(void)
{
	return !strcmp(getenv(TRACER_VARIABLE) ?: "", CALLS_LEVEL_FULL);
}

static inline bool is_near_above(const struct call *call, const struct call_place *callee)
{
	return call->place.sp - callee->sp - 1 < NEAR;
}

#if ARCH_CALLS_BY_LINK_REGISTER
/*
 * A function may keep its return address anywhere in its frame, so only the unwind rules tell where
 * that ends. Without them it is taken to be as small as can be. So it is within a lookup, which may
 * call functions of libc that the program has replaced with instrumented ones.
 */
static inline void find_top(struct track *track, struct call_place *callee, const void *caller)
{
	if (!track->lookups) {
		track->lookups = 1;
		callee->top = events_frame_top(caller);
		track->lookups = 0;
	}
	callee->top = callee->top ?: callee->sp + sizeof(struct arch_frame_record);
}

static inline bool is_called_by(const struct call_place *callee, const struct call *call)
{
	return callee->top == call->place.sp;
}

static inline bool is_called_below(const struct call_place *callee, uintptr_t sp)
{
	return callee->top <= sp;
}
#else
static inline const void *word_at(uintptr_t address)
{
	return *(const void *const *)address;
}

/* A call leaves its return address just below the caller's frame, unless arguments are between. */
static inline bool is_called_by(const struct call_place *callee, const struct call *call)
{
	return is_near_above(call, callee) &&
	       word_at(call->place.sp - sizeof(void *)) == callee->return_address;
}

/*
 * Whether the return address of @callee is kept below @sp. The search ends in its own frame, though
 * perhaps at a stale copy, which is why this is the last resort.
 */
static bool is_called_below(const struct call_place *callee, uintptr_t sp)
{
	for (uintptr_t slot = callee->sp; slot < sp; slot += sizeof(void *)) {
		if (word_at(slot) == callee->return_address)
			return true;
	}
	return false;
}
#endif

/* Whether @callee has taken the place of @call, or of one of its callers. */
static bool displaces(const struct call_place *callee, const struct call *call)
{
	for (; is_near_above(call - 1, callee); call--) {
		if (call->place.return_address != callee->return_address &&
		    is_called_by(callee, call - 1))
			return true;
	}
	return false;
}

/* An inlined function has its host's frame, which no piece of code enters twice at once. */
static inline bool is_inlined_in(const struct call_place *callee, const struct call *host)
{
	uintptr_t sp = host->place.sp;

	if (callee->sp > sp)
		return false;
	for (; host->place.sp == sp; host--) {
		if (host->place.entry == callee->entry)
			return false;
	}
	return true;
}

static inline bool on_signal_stack(const struct track *track, uintptr_t sp)
{
	return sp - track->signal_stack < track->signal_stack_size;
}

/* Whether @call can still be open, now that @callee begins. Gives an inlined one its host's sp. */
static inline bool encloses(const struct track *track, const struct call *call,
			    struct call_place *callee)
{
	if (call == track->stack)
		return true;
	if (__builtin_expect(track->signal_stack_size, 0) &&
	    on_signal_stack(track, call->place.sp) != on_signal_stack(track, callee->sp))
		return on_signal_stack(track, callee->sp);
	if (is_called_by(callee, call))
		return true;
	if (callee->return_address != call->place.return_address)
		return !displaces(callee, call) && is_called_below(callee, call->place.sp);
	if (is_called_below(callee, call->place.sp))
		return true;
	if (!is_inlined_in(callee, call))
		return false;
	callee->sp = call->place.sp;
	return true;
}

static __attribute__((cold, noinline)) void end_abandoned(struct track *track,
							  struct call_place *callee)
{
	struct call *call = track->top;
	int saved_errno = errno;
	stack_t alternate;

	/* A handler on a stack of its own may run above the calls that it interrupted. */
	if (!sigaltstack(NULL, &alternate) && (alternate.ss_flags & SS_ONSTACK)) {
		track->signal_stack = (uintptr_t)alternate.ss_sp;
		track->signal_stack_size = alternate.ss_size;
	}
	errno = saved_errno;
	while (!encloses(track, call, callee))
		call--;
	if (call != track->top) {
		track->overflow = 0;
		track->lookups = 0;
		track_return_to(track, call);
	}
}

void __cyg_profile_func_enter(void *function, void *return_address)
{
	struct call_place place = { .function = function,
				    .sp = ARCH_CALLER_SP,
				    .return_address = return_address,
				    .entry = __builtin_return_address(0) };
	struct track *track = track_get();

	if (!track)
		return;
#if ARCH_CALLS_BY_LINK_REGISTER
	find_top(track, &place, EVENTS_CALLER);
#endif
	if (!encloses(track, track->top, &place))
		end_abandoned(track, &place);
	track_enter(track, CALLS_FUNCTION, function, &place);
}

/*
 * Of several open calls of a recursive function, the one that returns is the innermost whose frame
 * is still there. If it jumped to the hook, having left its frame, it is the outermost that is gone.
 */
static inline struct call *find_returning(struct track *track, const void *function, uintptr_t sp,
					  bool jumped)
{
	struct call *found = NULL;

	for (struct call *call = track->top; call > track->stack; call--) {
		bool gone = call->place.sp < sp;

		if (call->place.function == function && (gone || !jumped || !found))
			found = call;
		if (found && !gone)
			break;
	}
	return found;
}

void __cyg_profile_func_exit(void *function, void *return_address)
{
	bool jumped = __builtin_return_address(0) == return_address;
	struct track *track = track_get();
	struct call *call;

	if (!track)
		return;
	if (__builtin_expect(track->overflow, 0)) {
		if (track->top->place.sp >= ARCH_CALLER_SP) {
			track->overflow--;
			return;
		}
		track->overflow = 0;
	}
	call = find_returning(track, function, ARCH_CALLER_SP, jumped);
	if (call)
		track_return_to(track, call - 1);
}

static void begin_block(const char *name)
{
	struct track *track = track_get();

	if (track)
		track_begin_block(track, name);
}

static void end_block(const char *name)
{
	struct track *track = track_get();

	if (track)
		track_end_block(track, name);
}

static void mark(const char *name)
{
	struct track *track = track_get();

	if (track)
		track_mark(track, name);
}

EVENTS_EXPORT const struct tracer profctl_tracer_1 = { begin_block, end_block, mark };
