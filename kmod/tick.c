// SPDX-License-Identifier: GPL-2.0-only
/*
 * One tick, from the interrupted registers to a count. It never sleeps, allocates or waits for a
 * lock; what it cannot finish under those rules it leaves to defer.c.
 */

#include <linux/ptrace.h>
#include <linux/sched/signal.h>

#include "arch.h"
#include "hook.h"
#include "resolve.h"
#include "session.h"
#include "tick.h"
#include "walk.h"

/* Interrupt work borrows the idle task's stack, but is not idleness. */
static bool is_idle(void)
{
	return is_idle_task(current) && !in_serving_softirq() && hardirq_count() <= HARDIRQ_OFFSET;
}

/* In exec, the registers are of one program and the address space may be of the next. */
static bool has_user_state(const struct task_struct *task)
{
	return task->mm && !(task->flags & PROFCTL_PF_NO_USER_STATE) && !task->in_execve;
}

static void add_label(struct profctl_path *path, enum profctl_node_kind kind, u32 id, u64 value)
{
	path->labels[path->nr_labels++] = (struct profctl_label){ profctl_tag(kind, id),
								  { value } };
}

static __always_inline void add_task_label(struct profctl_path *path, enum profctl_node_kind kind,
					   pid_t pid, const struct task_struct *task)
{
	struct profctl_label *label = &path->labels[path->nr_labels++];

	static_assert(sizeof(label->value) == sizeof(task->comm));
	label->tag = profctl_tag(kind, pid);
	memcpy(label->value, task->comm, sizeof(label->value));
}

static noinline void add_region_label(const struct profctl_scope *scope,
				      struct profctl_sample *sample)
{
	s32 offset = profctl_scope_region_offset(scope, sample->task);
	u64 region;

	if (offset && has_user_state(sample->task) && current->mm &&
	    profctl_arch_copy_from_user(&region, profctl_arch_thread_pointer(sample->task) + offset,
					sizeof(region)) &&
	    region)
		add_label(&sample->path, PROFCTL_NODE_REGION, 0, region);
}

static void add_state_label(struct profctl_path *path, const struct profctl_doing *doing)
{
	u64 wait = doing->flags;

	if (doing->state != PROFCTL_THREAD_RUNNING && has_user_state(doing->task)) {
		struct pt_regs *regs = profctl_arch_user_regs(doing->task, NULL);

		wait |= regs ? profctl_arch_entry(regs) : 0;
	}
	add_label(path, PROFCTL_NODE_STATE, doing->state, wait);
}

static __always_inline void add_labels(struct profctl_session *session,
				       struct profctl_sample *sample, struct task_struct *task,
				       u64 tag, u32 span)
{
	const struct profctl_config *config = &session->config;
	/* A thread that has been released runs on for a little, and may outlive its leader. */
	struct task_struct *leader = pid_alive(task) ? task->group_leader : task;
	struct profctl_path *path = &sample->path;

	add_task_label(path, PROFCTL_NODE_PROCESS,
		       profctl_owner_pid(&session->owner, task, PIDTYPE_TGID), leader);
	if (config->flags & PROFCTL_BY_THREAD)
		add_task_label(path, PROFCTL_NODE_THREAD,
			       profctl_owner_pid(&session->owner, task, PIDTYPE_PID), task);
	if (config->flags & PROFCTL_BY_CPU)
		add_label(path, PROFCTL_NODE_CPU, task_cpu(task), 0);
	if (config->flags & PROFCTL_BY_TIME) {
		u64 now = ktime_get_mono_fast_ns();

		add_label(path, PROFCTL_NODE_TIME, span, now - now % config->slice_ns);
	}
	if (tag)
		add_label(path, PROFCTL_NODE_TAG, 0, tag);
	if (READ_ONCE(session->scope.has_regions))
		add_region_label(&session->scope, sample);
}

/* Without its labels, a thread's times would not add up. */
static noinline void count_miss(struct profctl_session *session, struct profctl_sample *sample)
{
	profctl_ledger_add(sample->table, miss, sample->weight);
	if (session->config.event != PROFCTL_EVENT_WALL_TIME)
		return;
	sample->path.stack = 0;
	sample->path.leaf = (struct profctl_frame){ PROFCTL_TAG_OF_MISSES };
	profctl_table_count(sample->table, &sample->path, sample->weight);
}

/* The end of every tick that gets as far as a table, in the tick or in the worker. */
static __always_inline void count(struct profctl_session *session, struct profctl_sample *sample)
{
	const u32 broken = profctl_tag(PROFCTL_NODE_STACK, PROFCTL_STACK_BROKEN);
	struct profctl_table *table = sample->table;
	u64 weight = sample->weight;

	if (profctl_sample_has_leaf(sample)) {
		if (unlikely(sample->starved) && sample->path.stack == broken) {
			sample->path.stack = 0;
			profctl_ledger_add(table, lost_stacks, weight);
			if (sample->wants_data)
				profctl_ledger_add(table, lost_labels, weight);
		}
		if (unlikely(sample->waker))
			profctl_waker_recall(session, sample);
		if (unlikely(!profctl_table_count(table, &sample->path, weight)))
			sample->line = PROFCTL_LINE_DROPPED;
		if (unlikely(READ_ONCE(table->needs_care)))
			profctl_session_raise(session, PROFCTL_SIGNAL_TABLE_NEEDS_CARE);
	}

	if (sample->line == PROFCTL_LINE_USER)
		profctl_ledger_add(table, user, weight);
	else if (sample->line == PROFCTL_LINE_KERNEL)
		profctl_ledger_add(table, kernel, weight);
	else if (sample->line == PROFCTL_LINE_DROPPED)
		profctl_ledger_add(table, dropped, weight);
	else
		count_miss(session, sample);
}

void profctl_sample_count(struct profctl_session *session, struct profctl_sample *sample)
{
	if (sample->weight)
		count(session, sample);
}

static __always_inline void place_in_range(struct profctl_session *session,
					   struct profctl_sample *sample, unsigned long address)
{
	for (u32 i = 0; i < session->config.nr_ranges; i++) {
		struct profctl_code *range = session->codes.ranges[i];

		if (address - range->info.low < range->info.length) {
			profctl_code_touch(range, sample->table);
			profctl_sample_set_leaf(sample, range, address - range->info.low);
			return;
		}
	}
}

static void place_in_kernel(struct profctl_session *session, struct profctl_sample *sample,
			    unsigned long address)
{
	struct profctl_text text = profctl_kernel_find(session, sample, address);

	if (!text.code) {
		sample->line = PROFCTL_LINE_DROPPED;
		return;
	}
	profctl_code_touch(text.code, sample->table);
	profctl_sample_set_leaf(sample, text.code, address - text.base);
}

static void place_leaf_in_kernel(struct profctl_session *session, struct profctl_sample *sample,
				 unsigned long address)
{
	place_in_range(session, sample, address);
	if (sample->line == PROFCTL_LINE_UNKNOWN)
		place_in_kernel(session, sample, address);
}

/* Does the kernel's part. Returns the user registers to go on from, or NULL if that is all. */
static struct pt_regs *sample_kernel(struct profctl_session *session, struct profctl_sample *sample,
				     struct pt_regs *regs, unsigned long ip)
{
	u32 flags = session->config.flags;

	if (sample->line == PROFCTL_LINE_UNKNOWN)
		place_in_kernel(session, sample, ip);
	if (!profctl_sample_has_leaf(sample))
		return NULL;
	if (!(flags & PROFCTL_STACKS)) {
		if (session->descriptions && has_user_state(sample->task) && current->mm)
			profctl_describe_process(session, sample);
		return NULL;
	}

	if (flags & PROFCTL_VERBOSE && !profctl_arch_walk_kernel(session, sample, regs))
		return NULL;
	if (!has_user_state(sample->task)) {
		profctl_sample_end_stack(sample, PROFCTL_STACK_COMPLETE);
		return NULL;
	}
	return profctl_arch_user_regs(sample->task, regs);
}

/* Returns false if the tick has been deferred. */
static noinline bool sample_user(struct profctl_session *session, struct profctl_sample *sample,
				 struct pt_regs *regs, bool came_from_user,
				 struct profctl_recent *recent)
{
	struct profctl_space space __uninitialized;
	enum profctl_walk_result result;

	if (unlikely(recent->described != sample->task->tgid)) {
		recent->described = sample->task->tgid;
		/* The next tick tries again, and may not take the way past this function. */
		if (session->descriptions && !profctl_describe_process(session, sample))
			profctl_recent_expire(recent);
	}
	if (session->config.flags & PROFCTL_STACKS) {
		profctl_arch_start_cursor(&sample->cursor, regs);
		sample->walkable = profctl_arch_can_walk(regs);
		sample->wants_data = came_from_user && session->config.flags & PROFCTL_DATA;
	} else {
		sample->cursor.ip = instruction_pointer(regs);
		sample->cursor.interrupted = true;
	}
	if (sample->placed && !sample->walkable)
		return true;

	profctl_space_open_current(&space, session, recent, sample);
	/* Its lock is held, and letting go of mmap_lock may wake it. */
	if (unlikely(sample->task != current))
		space.method = PROFCTL_BY_PAGE;
	result = profctl_walk_current(sample, &space, came_from_user);
	profctl_space_close(&space);

	if (likely(result == PROFCTL_WALK_DONE))
		return true;
	/* Recipes have had a part of the tick's time. */
	return !profctl_defer_sample(session, sample,
				     result == PROFCTL_WALK_NEEDS_TABLE ? space.last->code : NULL,
				     PROFCTL_STACK_PIECES / (sample->recipes ? 4 : 1));
}

/* Most flat ticks need no more than this. */
static __always_inline bool place_in_recent(struct profctl_sample *sample,
					    struct profctl_recent *recent, unsigned long address)
{
	const struct profctl_mapping *mapping = profctl_recent_find(recent, address);

	if (mapping)
		profctl_sample_set_leaf(sample, mapping->code, address - mapping->bias);
	return mapping;
}

/* Zeroing all of a sample would be a twentieth of the tick. None of it reaches user space. */
static __always_inline void begin_sample(struct profctl_session *session,
					 struct profctl_sample *sample, struct profctl_table *table,
					 struct task_struct *task, u64 weight)
{
	sample->table = table;
	sample->task = task;
	sample->weight = weight;
	sample->waker = 0;
	sample->line = PROFCTL_LINE_UNKNOWN;
	sample->placed = false;
	sample->walkable = false;
	sample->starved = false;
	sample->recipes = PROFCTL_RECIPES_UNUSED;
	sample->jit_lookups = 0;
	sample->path.stack = 0;
	sample->path.nr_callers = 0;
	sample->path.nr_labels = 0;
	sample->path.nr_waker_labels = 0;
	if (session->config.flags & PROFCTL_STACKS) {
		profctl_scratch_lend(session->scratch[smp_processor_id()], &sample->path);
		sample->wants_data = false;
		/* Until a walk gets to its end. */
		profctl_sample_end_stack(sample, PROFCTL_STACK_BROKEN);
	}
}

/* @regs is NULL for a task that is off the CPU. Returns false if the tick has been deferred. */
static __always_inline bool place(struct profctl_session *session, struct profctl_sample *sample,
				  struct pt_regs *regs)
{
	unsigned long ip = regs ? instruction_pointer(regs) :
				  profctl_arch_resume_address(sample->task);
	bool came_from_user = regs && user_mode(regs);
	struct profctl_recent *recent;

	place_in_range(session, sample, ip);
	if (came_from_user)
		sample->placed = sample->line != PROFCTL_LINE_UNKNOWN;
	else
		regs = sample_kernel(session, sample, regs, ip);

	/* A counter's interrupt can come so late that the task has left its address space. */
	if (!regs || !current->mm)
		return true;
	recent = profctl_recent_open(session->recent, current->mm, sample->table);
	if (!(session->config.flags & PROFCTL_STACKS) && !sample->placed &&
	    place_in_recent(sample, recent, instruction_pointer(regs)))
		return true;
	return sample_user(session, sample, regs, came_from_user, recent);
}

static __always_inline void count_without_tables(struct profctl_table *table, struct pt_regs *regs,
						 u64 weight)
{
	if (regs && user_mode(regs))
		profctl_ledger_add(table, user, weight);
	else
		profctl_ledger_add(table, kernel, weight);
}

/* With @is_brief, @regs are the kernel's and no caller is looked for. */
static __always_inline void tick(struct profctl_session *session, struct pt_regs *regs, u64 weight,
				 bool is_brief)
{
	struct profctl_table *table = profctl_tally_active(&session->tally);
	struct profctl_sample sample __uninitialized;
	u32 flags = session->config.flags;
	u64 tag = 0;

	if (flags & (PROFCTL_USER | PROFCTL_CGROUP) && !profctl_scope_covers(session, current))
		return;
	profctl_ledger_add(table, taken, weight);
	profctl_ledger_add(table, interrupts, 1);
	if (unlikely(!regs)) {
		profctl_ledger_add(table, miss, weight);
		return;
	}

	if (flags & PROFCTL_USEDD)
		tag = profctl_hooks_run(regs, weight);

	if (is_idle()) {
		profctl_ledger_add(table, idle, weight);
	} else if (flags & PROFCTL_USEKP) {
		begin_sample(session, &sample, table, current, weight);
		add_labels(session, &sample, current, tag, 0);
		if (is_brief)
			place_leaf_in_kernel(session, &sample, instruction_pointer(regs));
		if (is_brief || place(session, &sample, regs))
			count(session, &sample);
	} else {
		count_without_tables(table, regs, weight);
	}

	/* A sleeping lock of PREEMPT_RT, here or in a hook, turns them on without a word. */
	WARN_ON_ONCE(IS_ENABLED(CONFIG_PREEMPT_RT) && !irqs_disabled());
}

void profctl_tick(struct profctl_session *session, struct pt_regs *regs, u64 weight)
{
	tick(session, regs, weight, false);
}

void profctl_tick_briefly(struct profctl_session *session, struct pt_regs *regs, u64 weight)
{
	tick(session, regs, weight, true);
}

static void count_state(struct profctl_table *table, enum profctl_thread_state state, u64 weight)
{
	if (state == PROFCTL_THREAD_RUNNING)
		profctl_ledger_add(table, running, weight);
	else if (state == PROFCTL_THREAD_RUNNABLE)
		profctl_ledger_add(table, runnable, weight);
	else
		profctl_ledger_add(table, blocked, weight);
}

bool profctl_tick_in_state(struct profctl_session *session, struct pt_regs *regs, u64 weight,
			   const struct profctl_doing *doing)
{
	struct profctl_table *table = profctl_tally_active(&session->tally);
	bool is_missed = !regs && doing->task == current;
	struct profctl_sample sample __uninitialized;
	u32 flags = session->config.flags;
	u64 tag = 0;

	if (!profctl_scope_covers(session, doing->task))
		return false;
	profctl_ledger_add(table, taken, weight);
	if (weight)
		profctl_ledger_add(table, interrupts, 1);
	if (regs && flags & PROFCTL_USEDD)
		tag = profctl_hooks_run(regs, weight);
	if (regs && is_idle()) {
		profctl_ledger_add(table, idle, weight);
		return true;
	}
	if (session->config.event == PROFCTL_EVENT_WALL_TIME)
		count_state(table, doing->state, weight);
	if (!(flags & PROFCTL_USEKP)) {
		count_without_tables(table, regs, weight);
		return true;
	}

	begin_sample(session, &sample, table, doing->task, weight);
	sample.waker = doing->waker;
	add_state_label(&sample.path, doing);
	add_labels(session, &sample, doing->task, tag, doing->span);
	if (is_missed || place(session, &sample, regs))
		profctl_sample_count(session, &sample);
	return true;
}

/* What a look may copy of a stack, while the scheduler waits. */
#define LOOK_PIECES 3

/*
 * Finds up to @depth of current's innermost user frames, and counts nothing. It takes no lock, and so
 * may be called under the scheduler's. If a member's stack leads into code that is not known yet, or
 * has no unwind table, that is made up for. The frames last until this CPU's next tick.
 */
u32 profctl_tick_look(struct profctl_session *session, u32 depth,
		      const struct profctl_frame **frames)
{
	struct pt_regs *regs = has_user_state(current) ? profctl_arch_user_regs(current, NULL) :
							 NULL;
	/* A walk ends at the session's depth, so this one starts just short of that. */
	u32 first = session->config.depth - min(depth + 1, session->config.depth), count;
	struct profctl_sample sample __uninitialized;
	enum profctl_walk_result result;
	struct profctl_space space;

	if (!regs || !profctl_arch_can_walk(regs))
		return 0;
	begin_sample(session, &sample, profctl_tally_active(&session->tally), current, 0);
	sample.line = PROFCTL_LINE_KERNEL;
	sample.walkable = true;
	sample.recipes = PROFCTL_RECIPES_UNWANTED;
	sample.path.nr_callers = first;
	profctl_arch_start_cursor(&sample.cursor, regs);
	profctl_space_open_current(&space, session,
				   profctl_recent_open(session->recent, current->mm, sample.table),
				   &sample);
	space.method = PROFCTL_BY_PAGE;
	result = profctl_walk_current(&sample, &space, false);

	*frames = sample.path.callers + first;
	count = sample.path.nr_callers - first;
	sample.path.nr_callers = 0;
	if (result != PROFCTL_WALK_DONE && profctl_scope_includes(session, current) &&
	    !profctl_defer_is_crowded(&session->defer))
		profctl_defer_sample(session, &sample,
				     result == PROFCTL_WALK_NEEDS_TABLE ? space.last->code : NULL,
				     LOOK_PIECES);
	return count;
}

/* Ticks of tasks in scope that no sample stands for. Safe in any context. */
void profctl_tick_miss(struct profctl_session *session, u64 ticks)
{
	struct profctl_table *table;

	preempt_disable();
	table = profctl_tally_active(&session->tally);
	profctl_ledger_add(table, taken, ticks);
	profctl_ledger_add(table, miss, ticks);
	preempt_enable();
}
