// SPDX-License-Identifier: MIT
/* Start and stop. Once a timer has run in its place, neither locks, allocates or enters the kernel. */
#include <profctl.h>

#include "libprofctl/fail.h"
#include "libprofctl/timer/thread.h"
#include "libprofctl/tracer.h"

/* NULL with errno if the call is to do nothing. Otherwise leave() must follow. */
static __always_inline struct timer_thread *enter(void)
{
	struct timer_local *local = &profctl_timer_local;
	struct timer_thread *thread = local->thread;

	if (unlikely(local->busy)) {
		errno = EBUSY;
		return NULL;
	}
	if (unlikely(!thread || thread->epoch != shared_load(profctl_timer_process.epoch))) {
		thread = profctl_timer_thread_update();
		if (!thread) {
			errno = ENOMEM;
			return NULL;
		}
	}
	local->busy = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return thread;
}

static __always_inline int leave(int result)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	profctl_timer_local.busy = false;
	return result;
}

void profctl_timer_take_reading(struct timer_thread *thread, struct timer_node *node)
{
	unsigned int count = timers_nr_amounts(thread->meter.wanted);
	uint64_t before[NR_MEASURES], *amounts = node->record->amounts;

	memcpy(before, node->marks, count * sizeof(*before));
	profctl_timer_meter_read(&thread->meter, node->marks);
	for (unsigned int i = 0; i < count; i++)
		shared_store(amounts[i], amounts[i] + timers_elapsed(before[i], node->marks[i]));
	shared_store(thread->record->measures, thread->meter.working);
}

static __attribute__((noinline)) void open_extras(struct timer_thread *thread,
						  struct timer_node *node)
{
	if (thread->traced)
		tracer_block_begin(node->name->text);
	profctl_timer_meter_read(&thread->meter, node->marks);
}

static __attribute__((noinline)) void close_extras(struct timer_thread *thread,
						   struct timer_node *node)
{
	profctl_timer_take_reading(thread, node);
	if (thread->traced)
		tracer_block_end(node->name->text);
}

static __always_inline void open_node(struct timer_thread *thread, struct timer_node *node)
{
	struct timers_node *record = node->record;

	thread->current = node;
	profctl_timer_local.region = record->region;
	shared_store(record->calls, record->calls + 1);
	if (unlikely(thread->has_extras))
		open_extras(thread, node);
	shared_store(record->stamp, timer_now(thread->source));
	shared_store(record->open, 1);
}

/* The stamp moves first, so that a reader on another thread never counts the call twice. */
static __always_inline void close_node(struct timer_thread *thread, struct timer_node *node)
{
	uint64_t now = timer_now(thread->source);
	struct timers_node *record = node->record;
	uint64_t taken = timers_elapsed(record->stamp, now);

	shared_store(record->stamp, now);
	shared_store(record->wall, record->wall + taken);
	shared_store(record->min, taken < record->min ? taken : record->min);
	shared_store(record->max, taken > record->max ? taken : record->max);
	shared_store(record->open, 0);
	thread->current = node->parent;
	profctl_timer_local.region = node->parent ? node->parent->record->region : 0;
	if (unlikely(thread->has_extras))
		close_extras(thread, node);
}

/* Even a start that is not timed gets a frame, so that its stop is known for what it is. */
static __attribute__((noinline)) int start_otherwise(struct timer_thread *thread,
						     struct timer_name *name)
{
	struct timer_node *node = NULL;
	bool recurs = name->latest && name->latest->record->open;
	bool timed = !thread->disabled && !recurs;

	if (!timed && thread->top->name == name) {
		thread->top->repeats++;
	} else {
		if (thread->top == thread->last_frame && !profctl_timer_grow_stack(thread))
			return -1;
		node = timed ? profctl_timer_find_node(thread, name) : NULL;
		*++thread->top = (struct timer_frame){ name, node, 0 };
	}
	if (node) {
		name->latest = node;
		open_node(thread, node);
	} else if (recurs && !thread->disabled) {
		struct timers_node *record = name->latest->record;

		shared_store(record->recursions, record->recursions + 1);
	}
	return timed && !node ? -1 : 0;
}

/* A child of the innermost open node cannot be open itself. */
static __always_inline int start(struct timer_thread *thread, struct timer_name *name)
{
	struct timer_node *node;

	if (unlikely(!name))
		return -1;
	node = name->latest;
	if (unlikely(!node || node->parent != thread->current || thread->disabled ||
		     thread->top == thread->last_frame))
		return start_otherwise(thread, name);
	*++thread->top = (struct timer_frame){ name, node, 0 };
	open_node(thread, node);
	return 0;
}

static __always_inline int stop_top(struct timer_thread *thread)
{
	struct timer_frame *frame = thread->top;

	if (unlikely(frame->repeats)) {
		frame->repeats--;
		return 0;
	}
	thread->top--;
	if (likely(frame->node))
		close_node(thread, frame->node);
	return 0;
}

void profctl_timer_pop(struct timer_thread *thread)
{
	thread->top->repeats = 0;
	stop_top(thread);
}

/* A name gets one warning, so the late stop of a timer that was stopped for the program is quiet. */
static __cold int stop_out_of_turn(struct timer_thread *thread, struct profctl_timer *timer)
{
	struct timer_frame *innermost = thread->top, *frame = innermost;

	if (!timer)
		return -1;
	while (frame != thread->frames && frame->name->timer != timer)
		frame--;
	if (frame == thread->frames) {
		profctl_timer_warn(&timer->warned,
				   "timer '%.100s' was stopped, but is not running in this thread",
				   timer->text);
		return fail_with(ENOENT);
	}
	while (thread->top != frame)
		profctl_timer_pop(thread);
	stop_top(thread);
	while (frame++ != innermost)
		profctl_timer_warn(
			&frame->name->timer->warned,
			"timer '%.100s' was still running when '%.100s' stopped, and was "
			"stopped with it",
			frame->name->text, timer->text);
	return 0;
}

static __cold struct timer_name *add_text(struct timer_thread *thread, const char *text,
					  size_t length)
{
	struct profctl_timer *timer = profctl_timer_intern(text, length);

	return timer ? profctl_timer_add_name(thread, timer) : NULL;
}

/* Programs repeat themselves, so the name that came next last time is tried before the table. */
static __always_inline struct timer_name *expect_after(struct timer_thread *thread,
						       struct timer_name *name)
{
	if (likely(name)) {
		*thread->expected = name;
		thread->expected = &name->successor;
	}
	return name;
}

static __always_inline struct timer_name *name_of_text(struct timer_thread *thread,
						       const char *text, size_t length)
{
	struct timer_name *name = *thread->expected;
	struct timer_key key = timer_key(text, text ? length : 0);

	if (unlikely(!name || !timer_name_is(name, key, text)))
		name = timer_find_text(thread, key, text) ?: add_text(thread, text, length);
	return expect_after(thread, name);
}

static __always_inline struct timer_name *name_of_handle(struct timer_thread *thread,
							 struct profctl_timer *timer)
{
	struct timer_name *name = *thread->expected;

	if (likely(name && name->timer == timer))
		return expect_after(thread, name);
	timer_table_for_each(&thread->names, timer->hash, name) {
		timer_prefetch(name);
		if (likely(name->timer == timer))
			return expect_after(thread, name);
	}
	return expect_after(thread, profctl_timer_add_name(thread, timer));
}

int profctl_timer_push(struct timer_thread *thread, struct profctl_timer *timer)
{
	return start(thread, name_of_handle(thread, timer));
}

int profctl_timer_start(const char *name)
{
	size_t length = likely(name) ? strlen(name) : 0;
	struct timer_thread *thread = enter();

	return thread ? leave(start(thread, name_of_text(thread, name, length))) : -1;
}

int profctl_timer_stop(const char *name)
{
	struct timer_thread *thread = enter();

	if (unlikely(!thread))
		return -1;
	if (likely(name && thread->top->name && !strcmp(thread->top->name->text, name)))
		return leave(stop_top(thread));
	return leave(stop_out_of_turn(thread, profctl_timer_handle(name)));
}

int profctl_timer_start_n(const char *name, size_t length)
{
	struct timer_thread *thread = enter();

	return thread ? leave(start(thread, name_of_text(thread, name, length))) : -1;
}

int profctl_timer_stop_n(const char *name, size_t length)
{
	struct timer_thread *thread = enter();
	const struct timer_name *top;

	if (unlikely(!thread))
		return -1;
	top = thread->top->name;
	if (likely(name && top && top->key.length == length && !memcmp(top->text, name, length)))
		return leave(stop_top(thread));
	return leave(stop_out_of_turn(thread, profctl_timer_intern(name, length)));
}

int profctl_timer_start_handle(struct profctl_timer *timer)
{
	struct timer_thread *thread;

	if (unlikely(!timer))
		return fail_with(EINVAL);
	thread = enter();
	return thread ? leave(start(thread, name_of_handle(thread, timer))) : -1;
}

int profctl_timer_stop_handle(struct profctl_timer *timer)
{
	struct timer_thread *thread;

	if (unlikely(!timer))
		return fail_with(EINVAL);
	thread = enter();
	if (unlikely(!thread))
		return -1;
	if (likely(thread->top->name && thread->top->name->timer == timer))
		return leave(stop_top(thread));
	return leave(stop_out_of_turn(thread, timer));
}

struct profctl_timer *profctl_timer_scope_begin(const char *name)
{
	size_t length = likely(name) ? strlen(name) : 0;
	struct timer_thread *thread = enter();
	struct timer_name *known;

	if (unlikely(!thread))
		return NULL;
	known = name_of_text(thread, name, length);
	leave(start(thread, known));
	return known ? known->timer : NULL;
}

void profctl_timer_scope_end(struct profctl_timer *const *timer)
{
	if (likely(*timer))
		profctl_timer_stop_handle(*timer);
}
