// SPDX-License-Identifier: GPL-2.0-only
/*
 * One tick, from the interrupted registers to a count. It never sleeps, allocates or waits for a
 * lock; what it cannot finish under those rules it leaves to defer.c.
 */

#include <linux/ptrace.h>
#include <linux/sched/signal.h>

#include "arch.h"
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
static bool has_user_state(void)
{
	return current->mm && !(current->flags & PROFCTL_PF_NO_USER_STATE) && !current->in_execve;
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

static noinline void add_region_label(const struct profctl_scope *scope, struct profctl_path *path)
{
	s32 offset = profctl_scope_region_offset(scope);
	u64 region;

	if (offset && has_user_state() &&
	    profctl_arch_copy_from_user(&region, profctl_arch_thread_pointer() + offset,
					sizeof(region)) &&
	    region)
		add_label(path, PROFCTL_NODE_REGION, 0, region);
}

static void add_labels(struct profctl_session *session, struct profctl_path *path, u64 tag)
{
	const struct profctl_config *config = &session->config;
	/* A thread that has been released runs on for a little, and may outlive its leader. */
	struct task_struct *leader = pid_alive(current) ? current->group_leader : current;

	add_task_label(path, PROFCTL_NODE_PROCESS,
		       profctl_owner_pid(&session->owner, current, PIDTYPE_TGID), leader);
	if (config->flags & PROFCTL_BY_THREAD)
		add_task_label(path, PROFCTL_NODE_THREAD,
			       profctl_owner_pid(&session->owner, current, PIDTYPE_PID), current);
	if (config->flags & PROFCTL_BY_CPU)
		add_label(path, PROFCTL_NODE_CPU, smp_processor_id(), 0);
	if (config->flags & PROFCTL_BY_TIME) {
		u64 now = ktime_get_mono_fast_ns();

		add_label(path, PROFCTL_NODE_TIME, 0, now - now % config->slice_ns);
	}
	if (tag)
		add_label(path, PROFCTL_NODE_TAG, 0, tag);
	if (READ_ONCE(session->scope.has_regions))
		add_region_label(&session->scope, path);
}

/* The end of every tick that gets as far as a table, in the tick or in the worker. */
void profctl_sample_count(struct profctl_session *session, struct profctl_sample *sample)
{
	const u32 broken = profctl_tag(PROFCTL_NODE_STACK, PROFCTL_STACK_BROKEN);
	struct profctl_table *table = sample->table;
	u64 weight = sample->weight;

	if (profctl_sample_has_leaf(sample)) {
		if (unlikely(sample->starved) && sample->path.stack == broken) {
			sample->path.stack = 0;
			profctl_ledger_add(table, lost_stacks, weight);
		}
		if (unlikely(!profctl_table_count(table, &sample->path, weight)))
			sample->line = PROFCTL_LINE_DROPPED;
		if (unlikely(profctl_table_nearly_full(table)))
			profctl_session_raise(session, PROFCTL_SIGNAL_NEARLY_FULL);
	}

	if (sample->line == PROFCTL_LINE_USER)
		profctl_ledger_add(table, user, weight);
	else if (sample->line == PROFCTL_LINE_KERNEL)
		profctl_ledger_add(table, kernel, weight);
	else if (sample->line == PROFCTL_LINE_DROPPED)
		profctl_ledger_add(table, dropped, weight);
	else
		profctl_ledger_add(table, miss, weight);
}

static void place_in_range(struct profctl_session *session, struct profctl_sample *sample,
			   unsigned long address)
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
	struct profctl_code *code = profctl_kernel_find(session, address);

	if (!code) {
		sample->line = PROFCTL_LINE_DROPPED;
		return;
	}
	profctl_code_touch(code, sample->table);
	profctl_sample_set_leaf(sample, code, address - code->base);
}

/* Does the kernel's part. Returns the user registers to go on from, or NULL if that is all. */
static struct pt_regs *sample_kernel(struct profctl_session *session, struct profctl_sample *sample,
				     struct pt_regs *regs)
{
	u32 flags = session->config.flags;

	if (sample->line == PROFCTL_LINE_UNKNOWN)
		place_in_kernel(session, sample, instruction_pointer(regs));
	if (!(flags & PROFCTL_STACKS) || !profctl_sample_has_leaf(sample))
		return NULL;

	if (flags & PROFCTL_VERBOSE && !profctl_arch_walk_kernel(session, sample, regs))
		return NULL;
	if (!has_user_state()) {
		profctl_sample_end_stack(sample, PROFCTL_STACK_COMPLETE);
		return NULL;
	}
	return profctl_arch_user_regs(regs);
}

/* Returns false if the tick has been handed to the worker. */
static bool sample_user(struct profctl_session *session, struct profctl_sample *sample,
			struct pt_regs *regs)
{
	struct profctl_space space __uninitialized;
	enum profctl_walk_result result;

	if (session->config.flags & PROFCTL_STACKS) {
		profctl_arch_start_cursor(&sample->cursor, regs);
		sample->walkable = profctl_arch_can_walk(regs);
	} else {
		sample->cursor.ip = instruction_pointer(regs);
		sample->cursor.interrupted = true;
	}
	if (sample->placed && !sample->walkable)
		return true;

	profctl_space_open_current(&space, session, session->recent, sample->table);
	result = profctl_walk_user(sample, &space, NULL);
	profctl_space_close(&space);

	if (likely(result == PROFCTL_WALK_DONE))
		return true;
	return !profctl_defer_sample(session, sample,
				     result == PROFCTL_WALK_NEEDS_TABLE ? space.last.code : NULL);
}

static void take_sample(struct profctl_session *session, struct profctl_table *table,
			struct pt_regs *regs, u64 weight, u64 tag)
{
	/* Zeroing all of it would be a twentieth of the tick. None of it reaches user space. */
	struct profctl_sample sample __uninitialized;

	sample.table = table;
	sample.weight = weight;
	sample.line = PROFCTL_LINE_UNKNOWN;
	sample.placed = false;
	sample.walkable = false;
	sample.starved = false;
	sample.path.stack = 0;
	sample.path.nr_callers = 0;
	sample.path.nr_labels = 0;
	add_labels(session, &sample.path, tag);
	if (session->config.flags & PROFCTL_STACKS) {
		sample.path.callers = session->callers[smp_processor_id()];
		/* Until a walk gets to its end. */
		profctl_sample_end_stack(&sample, PROFCTL_STACK_BROKEN);
	}

	place_in_range(session, &sample, instruction_pointer(regs));
	if (user_mode(regs))
		sample.placed = sample.line != PROFCTL_LINE_UNKNOWN;
	else
		regs = sample_kernel(session, &sample, regs);

	/* A counter's interrupt can come so late that the task has left its address space. */
	if (!regs || !current->mm || sample_user(session, &sample, regs))
		profctl_sample_count(session, &sample);
}

void profctl_tick(struct profctl_session *session, struct pt_regs *regs, u64 weight)
{
	struct profctl_table *table = profctl_tally_active(&session->tally);
	u32 flags = session->config.flags;
	u64 tag = 0;

	if (flags & (PROFCTL_USER | PROFCTL_CGROUP) && !profctl_scope_covers_current(session))
		return;
	profctl_ledger_add(table, taken, weight);
	profctl_ledger_add(table, interrupts, 1);
	if (unlikely(!regs)) {
		profctl_ledger_add(table, miss, weight);
		return;
	}

	if (flags & PROFCTL_USEDD)
		tag = profctl_hooks_run(regs, weight);

	if (is_idle())
		profctl_ledger_add(table, idle, weight);
	else if (flags & PROFCTL_USEKP)
		take_sample(session, table, regs, weight, tag);
	else if (user_mode(regs))
		profctl_ledger_add(table, user, weight);
	else
		profctl_ledger_add(table, kernel, weight);

	/* A sleeping lock of PREEMPT_RT, here or in a hook, turns them on without a word. */
	WARN_ON_ONCE(!irqs_disabled());
}
