// SPDX-License-Identifier: MIT
/* The life of a thread's timers: their creation, resets, fork and the thread's end. */
#include "libprofctl/timer/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <profctl.h>

#include "libprofctl/tracer.h"

#define REHEARSAL_NAME "rehearsal"
#define REHEARSAL_ROUNDS 6
#define REHEARSAL_CALLS 16

__thread struct timer_local profctl_timer_local;

static struct timer_process *const process = &profctl_timer_process;
static pthread_key_t exit_key;
static bool has_exit_key;

static void set_traced(struct timer_thread *thread, bool traced)
{
	thread->traced = traced;
	thread->has_extras = traced || timers_nr_amounts(thread->meter.wanted);
}

static struct timer_thread *create(bool rehearsal)
{
	struct timer_thread *thread = aligned_alloc(CACHE_LINE, (sizeof(*thread) + CACHE_LINE - 1) &
									-CACHE_LINE);

	if (!thread)
		return NULL;
	*thread = (struct timer_thread){
		.epoch = process->epoch,
		.source = process->measures & MEASURE_BIT(MEASURE_WALL) ? process->clock.source :
									  TIMER_SOURCE_NONE,
		.rehearsal = rehearsal,
		.expected = &thread->first_expected,
		.last_node = &thread->first_node,
	};
	thread->record = profctl_timer_add_record(thread, sizeof(*thread->record));
	if (!thread->record || !profctl_timer_table_init(&thread->names) ||
	    !profctl_timer_table_init(&thread->nodes) || !profctl_timer_grow_stack(thread)) {
		free(thread->names.slots);
		free(thread->nodes.slots);
		free(thread);
		return NULL;
	}
	profctl_timer_meter_open(&thread->meter, process->measures);
	set_traced(thread, false);
	return thread;
}

/* Runs the real calls on a thread's state that no report sees. The quickest round counts. */
static double rehearse(struct timer_thread *thread)
{
	struct timer_local *local = &profctl_timer_local, before = *local;
	uint64_t quickest = UINT64_MAX;

	local->thread = thread;
	for (int round = 0; round < REHEARSAL_ROUNDS; round++) {
		uint64_t start = timer_now(process->clock.source), taken;

		for (int i = 0; i < REHEARSAL_CALLS; i++) {
			local->busy = false;
			profctl_timer_start(REHEARSAL_NAME);
			profctl_timer_stop(REHEARSAL_NAME);
		}
		taken = timers_elapsed(start, timer_now(process->clock.source));
		quickest = taken < quickest ? taken : quickest;
	}
	*local = before;
	return (double)quickest / REHEARSAL_CALLS;
}

double profctl_timer_measure_overhead(void)
{
	static struct timer_thread *stand_in;
	static double overhead;

	if (stand_in)
		return overhead;
	stand_in = create(true);
	if (stand_in) {
		overhead = rehearse(stand_in);
		profctl_timer_meter_close(&stand_in->meter);
	}
	return overhead;
}

/* With the lock. */
static void note_name(struct timer_thread *thread)
{
	prctl(PR_GET_NAME, thread->record->name);
}

/* Destructors that run later may still use timers, though no counters. */
static void end_thread(void *unused)
{
	struct timer_local *local = &profctl_timer_local;
	struct timer_thread *thread = local->thread;

	if (!thread || local->busy)
		return;
	local->busy = true;
	profctl_timer_thread_update();
	while (thread->top != thread->frames) {
		struct profctl_timer *timer = thread->top->name->timer;

		profctl_timer_pop(thread);
		profctl_timer_warn(
			&timer->warned,
			"timer '%.100s' was still running when its thread ended, and was "
			"stopped then",
			timer->text);
	}
	profctl_timer_lock();
	profctl_timer_meter_close(&thread->meter);
	note_name(thread);
	profctl_timer_unlock();
	local->busy = false;
}

/* The child goes on inside the parent's open timers, which for it started at the fork. */
static void inherit(struct timer_thread *thread, const struct timer_thread *parent)
{
	for (const struct timer_frame *frame = parent->frames + 1; frame <= parent->top; frame++) {
		thread->disabled = !frame->node;
		if (profctl_timer_push(thread, frame->name->timer))
			return;
		thread->top->repeats += frame->repeats;
		if (!frame->node)
			continue;
		/* The child's CPU time is from 0. */
		memset(thread->current->marks, 0,
		       timers_nr_amounts(thread->meter.wanted) * sizeof(uint64_t));
		if (thread->source != TIMER_SOURCE_NONE)
			shared_store(thread->current->record->stamp, process->forked_at);
	}
}

static struct timer_thread *attach(void)
{
	struct timer_local *local = &profctl_timer_local;
	struct timer_thread *thread;

	profctl_timer_process_begin();
	thread = create(false);
	if (!thread)
		return NULL;
	thread->record->number = process->nr_threads++;
	thread->record->tid = gettid();
	thread->record->measures = thread->meter.working;
	note_name(thread);
	profctl_timer_publish(thread->record, TIMERS_THREAD);
	*process->last_thread = thread;
	process->last_thread = &thread->next;

	if (local->inherited)
		inherit(thread, local->inherited);
	set_traced(thread, tracer_present());
	has_exit_key = has_exit_key || !pthread_key_create(&exit_key, end_thread);
	if (has_exit_key)
		pthread_setspecific(exit_key, thread);
	local->inherited = NULL;
	local->thread = thread;
	return thread;
}

static void reset(struct timer_thread *thread)
{
	unsigned int nr_amounts = timers_nr_amounts(thread->meter.wanted);
	uint64_t when = thread->source == TIMER_SOURCE_NONE ? 0 : process->record->last_reset;

	for (struct timer_node *node = thread->first_node; node; node = node->next) {
		if (node->record->open && nr_amounts)
			profctl_timer_take_reading(thread, node);
		timers_node_reset(node->record, when);
		for (unsigned int i = 0; i < nr_amounts; i++)
			shared_store(node->record->amounts[i], 0);
	}
	thread->record->resets = process->record->resets;
}

struct timer_thread *profctl_timer_thread_update(void)
{
	struct timer_thread *thread;

	profctl_timer_lock();
	thread = profctl_timer_local.thread ?: attach();
	if (thread) {
		if (thread->record->resets != process->record->resets)
			reset(thread);
		thread->disabled = process->disabled;
		thread->epoch = process->epoch;
	}
	profctl_timer_unlock();
	return thread;
}

void profctl_timer_thread_flush(void)
{
	struct timer_thread *thread = profctl_timer_local.thread;

	if (!thread || profctl_timer_local.busy)
		return;
	profctl_timer_lock();
	profctl_timer_thread_update();
	note_name(thread);
	for (struct timer_node *node = thread->current; node; node = node->parent)
		profctl_timer_take_reading(thread, node);
	profctl_timer_unlock();
}

void profctl_timer_threads_disown(void)
{
	struct timer_local *local = &profctl_timer_local;

	for (struct timer_thread *thread = process->threads; thread; thread = thread->next)
		profctl_timer_meter_close(&thread->meter);
	local->inherited = local->thread ?: local->inherited;
	local->thread = NULL;
}
