// SPDX-License-Identifier: MIT
#include "perf/waits.h"

#include <string.h>

#include "base/clock.h"
#include "kmod/policy.h"
#include "perf/procfs.h"
#include "perf/sleeper.h"
#include "perf/walk.h"
#include "target/proc.h"
#include "target/targets.h"

/* A wait without a stack is read from /proc once it is this old. */
#define SLEEPER_NS 10000000
/* A thread still switches after the record of its exit. */
#define LINGER_NS 1000000000

struct watched {
	uint32_t pid, tid, cpu;
	/* 0 once it has exited. */
	enum profctl_thread_state state;
	/* No record has told of it yet, so @state is what /proc said before the events were on. */
	bool is_guess;
	bool has_been_read;
	uint64_t since;
	/* How much longer it has run than its ticks say. */
	int64_t credit_ns;
	struct profctl_grid grids[PROFCTL_THREAD_BLOCKED + 1];

	/* The frames of its wait, with references, if that lasts until @stack_time. */
	struct tick stack;
	uint64_t stack_time;
};

struct waits {
	struct sampler *sampler;
	/* By tid. */
	GHashTable *threads;
	uint64_t from, until;
	uint64_t scanned;
	__u64 random;
};

static void drop_stack(struct watched *thread)
{
	for (uint32_t i = 0; i < thread->stack.nr_frames; i++)
		code_unref(thread->stack.frames[i].code);
	g_free(thread->stack.frames);
	thread->stack = (struct tick){};
	thread->has_been_read = false;
}

static void keep_stack(struct watched *thread, const struct tick *tick, uint64_t time)
{
	drop_stack(thread);
	thread->stack = *tick;
	thread->stack.frames = g_memdup2(tick->frames, tick->nr_frames * sizeof(*tick->frames));
	thread->stack_time = time;
	for (uint32_t i = 0; i < tick->nr_frames; i++)
		code_ref(tick->frames[i].code);
}

static void free_thread(void *thread)
{
	drop_stack(thread);
	g_free(thread);
}

static void drop_stack_with_script(void *tid, void *value, void *unused)
{
	struct watched *thread = value;

	for (uint32_t i = 0; i < thread->stack.nr_frames; i++) {
		if (thread->stack.frames[i].excerpt)
			drop_stack(thread);
	}
}

void waits_forget_scripts(struct waits *waits)
{
	g_hash_table_foreach(waits->threads, drop_stack_with_script, NULL);
}

struct waits *waits_new(struct sampler *sampler)
{
	struct waits waits = {
		.sampler = sampler,
		.threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread),
		.random = (uint64_t)g_random_int() << 32,
	};

	return g_memdup2(&waits, sizeof(waits));
}

void waits_free(struct waits *waits)
{
	if (!waits)
		return;
	g_hash_table_unref(waits->threads);
	g_free(waits);
}

static struct watched *look_up(const struct waits *waits, uint32_t tid)
{
	return g_hash_table_lookup(waits->threads, GUINT_TO_POINTER(tid));
}

static struct watched *add_thread(struct waits *waits, uint32_t pid, uint32_t tid,
				  enum profctl_thread_state state, uint64_t time)
{
	struct watched *thread = g_new(struct watched, 1);

	*thread = (struct watched){ .pid = pid, .tid = tid, .state = state, .since = time };
	for (size_t i = 0; i < G_N_ELEMENTS(thread->grids); i++)
		thread->grids[i] = profctl_policy_new_grid(waits->sampler->config->period,
							   &waits->random);
	g_hash_table_insert(waits->threads, GUINT_TO_POINTER(tid), thread);
	return thread;
}

static void guess_state(struct watched *thread)
{
	struct proc_stat stat;

	if (!proc_read_stat((pid_t)thread->pid, (pid_t)thread->tid, &stat) ||
	    proc_has_exited(&stat)) {
		thread->state = 0;
		return;
	}
	thread->state = stat.state == 'R' ? PROFCTL_THREAD_RUNNABLE : PROFCTL_THREAD_BLOCKED;
	thread->cpu = stat.cpu;
}

void waits_start(struct waits *waits)
{
	const struct perf_config *config = waits->sampler->config;
	g_autoptr(GArray) pids = config->target_is_held ? NULL : targets_processes(config->options);

	for (guint i = 0; pids && i < pids->len; i++) {
		g_autoptr(GArray) tids = proc_threads(g_array_index(pids, int, i));

		for (guint at = 0; at < tids->len; at++) {
			struct watched *thread = add_thread(waits, g_array_index(pids, int, i),
							    g_array_index(tids, int, at), 0, 0);

			thread->is_guess = true;
			guess_state(thread);
		}
	}
	waits->from = clock_ns(CLOCK_MONOTONIC);
	waits->until = UINT64_MAX;
}

void waits_stop(struct waits *waits, uint64_t time)
{
	waits->until = time;
}

static bool is_living(const struct waits *waits, uint32_t tid)
{
	const struct watched *thread = look_up(waits, tid);

	return thread && thread->state;
}

static void describe_waker(struct waits *waits, const struct record *waking, struct tick *tick)
{
	struct sampler *sampler = waits->sampler;
	bool is_tracked = !perf_config_is_per_thread(sampler->config) ||
			  is_living(waits, waking->tid);
	struct tick own = { .frames = tick->waker_frames, .max_frames = PROFCTL_WAKER_DEPTH };
	struct profctl_node *waker = &tick->waker;
	struct thread *thread;

	waker->kind = PROFCTL_NODE_WAKER;
	if (waking->sample.in_interrupt)
		return;
	waker->id = MAX((int32_t)waking->tid, 0);
	/* Without the records of its mappings, its frames could get wrong names. */
	if (!is_tracked || !waking->pid) {
		thread = tasks_look_up(&sampler->tasks, waking->pid, waking->tid);
		if (thread)
			memcpy(waker->comm, thread->comm, sizeof(waker->comm));
		else if (!waking->pid ||
			 !procfs_read_comm((pid_t)waking->pid, (pid_t)waking->tid, waker->comm))
			g_strlcpy(waker->comm, "[unknown]", sizeof(waker->comm));
		return;
	}
	thread = tasks_find(&sampler->tasks, waking->pid, waking->tid);
	memcpy(waker->comm, thread->comm, sizeof(waker->comm));
	walk_callers(sampler, waking, thread->process, &own);
	tick->nr_waker_frames = own.nr_frames;
}

/* Without a stack they are misses. @waking may be NULL. */
static void charge(struct waits *waits, const struct watched *thread,
		   enum profctl_thread_state state, uint64_t ticks, uint64_t end,
		   const struct record *waking)
{
	const struct perf_config *config = waits->sampler->config;
	const struct record at = { .pid = thread->pid,
				   .tid = thread->tid,
				   .time = end,
				   .cpu = thread->cpu,
				   .sample.in_kernel = true };
	struct tick tick = thread->stack_time <= end ? thread->stack : (struct tick){};
	uint64_t earlier = config->slice_ns ?
				   profctl_policy_before_slice(ticks, end, config->slice_ns,
							       config->period) :
				   0;

	if (!ticks)
		return;
	if (state == PROFCTL_THREAD_RUNNING)
		tick = (struct tick){};
	if (waking && config->depth)
		describe_waker(waits, waking, &tick);
	tick.state = state;
	tick.weight = ticks - earlier;
	sampler_count(waits->sampler, &at, &tick);
	tick.weight = earlier;
	tick.span = MIN(earlier, UINT32_MAX);
	if (earlier)
		sampler_count(waits->sampler, &at, &tick);
}

static void add_time(struct waits *waits, struct watched *thread, uint64_t time,
		     const struct record *waking)
{
	const struct perf_config *config = waits->sampler->config;
	uint64_t start = MAX(thread->since, waits->from), end = MIN(time, waits->until);
	bool is_wall = config->options->init.event == PROFCTL_EVENT_WALL_TIME;

	thread->since = MAX(thread->since, time);
	if (end <= start || !thread->state || !perf_config_has_cpu(config, thread->cpu) ||
	    (!is_wall && thread->state != PROFCTL_THREAD_BLOCKED))
		return;
	if (is_wall)
		waits->sampler->table->ledger.thread_ns += end - start;
	if (thread->state == PROFCTL_THREAD_RUNNING)
		thread->credit_ns += (int64_t)(end - start);
	else
		charge(waits, thread, thread->state,
		       profctl_policy_pass(&thread->grids[thread->state], end - start,
					   config->period, &waits->random),
		       end, waking);
}

/* Time in the kernel that this user may not sample, late interrupts, and the last part of a period. */
static void miss_unsampled(struct waits *waits, struct watched *thread, uint64_t time)
{
	uint64_t ns = MAX(thread->credit_ns, 0);

	thread->credit_ns -= (int64_t)ns;
	charge(waits, thread, PROFCTL_THREAD_RUNNING,
	       profctl_policy_pass(&thread->grids[PROFCTL_THREAD_RUNNING], ns,
				   waits->sampler->config->period, &waits->random),
	       MIN(time, waits->until), NULL);
}

/* For a record that only a running thread can cause. */
static void see_running(struct watched *thread, const struct record *record)
{
	/* Its return to the CPU was lost, and so there is no telling how long it waited. */
	if (thread->state != PROFCTL_THREAD_RUNNING && !thread->is_guess)
		thread->since = record->time;
	thread->state = PROFCTL_THREAD_RUNNING;
	thread->is_guess = false;
}

static void note_stop(struct waits *waits, struct watched *thread, const struct record *record)
{
	struct tick tick = {};

	if (sampler_place(waits->sampler, record, &tick))
		keep_stack(thread, &tick, record->time);
}

static void note_switch(struct waits *waits, struct watched *thread, const struct record *record)
{
	if (record->new_state != PROFCTL_THREAD_RUNNING)
		see_running(thread, record);
	add_time(waits, thread, record->time, NULL);
	if (record->new_state == PROFCTL_THREAD_RUNNING)
		drop_stack(thread);
	thread->state = record->new_state;
	thread->is_guess = false;
}

static void note_waking(struct waits *waits, const struct record *record)
{
	struct watched *thread = look_up(waits, record->sample.woken_tid);
	const struct perf_config *config = waits->sampler->config;

	if (!thread || thread->state != PROFCTL_THREAD_BLOCKED)
		return;
	/* A waker in scope is told of twice, and the other record has its stack. */
	if (config->depth && perf_config_is_per_thread(config) && !record->sample.user_abi &&
	    !record->sample.in_interrupt && is_living(waits, record->tid))
		return;
	add_time(waits, thread, record->time, record);
	thread->state = PROFCTL_THREAD_RUNNABLE;
}

static void note_exit(struct waits *waits, struct watched *thread, const struct record *record)
{
	see_running(thread, record);
	add_time(waits, thread, record->time, NULL);
	miss_unsampled(waits, thread, record->time);
	thread->state = 0;
}

static void read_sleeper(struct waits *waits, struct watched *thread)
{
	struct tick tick = {};

	if (thread->is_guess)
		guess_state(thread);
	if (thread->state != PROFCTL_THREAD_BLOCKED || thread->stack.nr_frames ||
	    thread->has_been_read)
		return;
	if (sleeper_read(waits->sampler, thread->pid, thread->tid, &tick))
		keep_stack(thread, &tick, clock_ns(CLOCK_MONOTONIC));
	thread->has_been_read = true;
}

/* Reads those whose wait began by @time. */
static void scan(struct waits *waits, uint64_t time)
{
	struct watched *thread;
	GHashTableIter threads;

	g_hash_table_iter_init(&threads, waits->threads);
	while (g_hash_table_iter_next(&threads, NULL, (void **)&thread)) {
		if (!thread->state && thread->since + LINGER_NS < time)
			g_hash_table_iter_remove(&threads);
		else if (thread->state && thread->since <= time && !thread->has_been_read)
			read_sleeper(waits, thread);
	}
}

void waits_read_sleepers(struct waits *waits)
{
	if (waits->until == UINT64_MAX)
		scan(waits, clock_ns(CLOCK_MONOTONIC));
}

/* The records of processes are those of the whole machine, unless the events are on threads. */
static struct watched *thread_of(struct waits *waits, const struct record *record)
{
	bool is_birth = record->type == RECORD_FORK || record->type == RECORD_EXEC;
	struct watched *thread = look_up(waits, record->tid);

	if (thread && record->type != RECORD_FORK && (thread->state || !is_birth))
		return thread->state ? thread : NULL;
	if (thread)
		g_hash_table_remove(waits->threads, GUINT_TO_POINTER(record->tid));
	if ((int32_t)record->tid <= 0 ||
	    (is_birth ? waits->sampler->config->flags & PROFCTL_CGROUP : !record_is_of_cpu(record)))
		return NULL;
	return add_thread(waits, record->pid, record->tid,
			  record->type == RECORD_FORK ? PROFCTL_THREAD_RUNNABLE :
							PROFCTL_THREAD_RUNNING,
			  record->time);
}

bool waits_is_surplus(const struct waits *waits, const struct record *sample)
{
	const struct watched *thread = look_up(waits, sample->tid);
	int64_t period = (int64_t)waits->sampler->config->period;

	return thread && thread->state == PROFCTL_THREAD_RUNNING &&
	       thread->credit_ns + (int64_t)(sample->time - MAX(thread->since, waits->from)) -
			       period <
		       -PROFCTL_MAX_DRIFT * period;
}

void waits_apply(struct waits *waits, const struct record *record)
{
	struct watched *thread = record->type == RECORD_WAKING ? NULL : thread_of(waits, record);

	if (thread && record_is_of_cpu(record))
		thread->cpu = record->cpu;
	if (record->type == RECORD_WAKING) {
		note_waking(waits, record);
	} else if (thread && record->type == RECORD_SWITCH) {
		note_switch(waits, thread, record);
	} else if (thread && record->type == RECORD_STOP) {
		note_stop(waits, thread, record);
	} else if (thread && record->type == RECORD_EXIT) {
		note_exit(waits, thread, record);
	} else if (thread && record->type == RECORD_SAMPLE) {
		see_running(thread, record);
		thread->credit_ns -= (int64_t)waits->sampler->config->period;
	}
	if (waits->until == UINT64_MAX && record->time >= waits->scanned + SLEEPER_NS) {
		waits->scanned = record->time;
		scan(waits, record->time - SLEEPER_NS);
	}
}

void waits_settle(struct waits *waits, uint64_t time)
{
	struct watched *thread;
	struct proc_stat stat;
	GHashTableIter threads;

	g_hash_table_iter_init(&threads, waits->threads);
	while (g_hash_table_iter_next(&threads, NULL, (void **)&thread)) {
		/* A thread that execs takes its leader's number, and no record ends its own. */
		if (thread->state == PROFCTL_THREAD_RUNNING && thread->tid != thread->pid &&
		    !proc_read_stat((pid_t)thread->pid, (pid_t)thread->tid, &stat))
			thread->state = 0;
		add_time(waits, thread, time, NULL);
		miss_unsampled(waits, thread, time);
	}
}
