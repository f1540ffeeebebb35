/* SPDX-License-Identifier: GPL-2.0-only */
/* Which tasks a session watches. */
#ifndef PROFCTL_SCOPE_H
#define PROFCTL_SCOPE_H

#include <linux/sched.h>
#include <linux/workqueue.h>

#include "set.h"

struct profctl_session;

/**
 * struct profctl_member - a process in scope
 * @region_offset: where its threads' region words are, or 0
 * @is_tree: the children that it had at INIT are members too
 * @is_living: it counts toward scope->nr_living
 */
struct profctl_member {
	s32 region_offset;
	bool is_tree;
	atomic_t is_living;
};

/**
 * struct profctl_scope - whom a session watches, if that is processes
 * @processes: each is known by its signal_struct. Threads share it, exec keeps it, and it outlives
 *	the last instruction of an exiting task. No reference is held: it is taken out of the set
 *	when its group leader is about to be freed, which is before the address can be used again.
 * @members: indexed by a process's slot in @processes
 * @has_regions: ticks look for a region offset only once this is set
 * @adding: held to add a member, since INIT, a fork and a new name may each bring the same one
 * @nr_living: members that have a thread which has not exited, and one more while others may come
 * @target: the first of those that were given by number, or 0
 * @greeter: makes the source see the threads of a process that has joined by a new name
 */
struct profctl_scope {
	struct profctl_set processes;
	struct profctl_member *members;
	bool has_regions;
	raw_spinlock_t adding;
	atomic_t nr_living;
	pid_t target;
	struct work_struct greeter;
};

int profctl_scope_init(struct profctl_session *session);
int profctl_scope_start(struct profctl_session *session);
void profctl_scope_stop(struct profctl_session *session);
void profctl_scope_destroy(struct profctl_session *session);
void profctl_scope_leave(struct profctl_session *session);
bool profctl_scope_includes(const struct profctl_session *session, struct task_struct *task);
bool profctl_scope_covers(struct profctl_session *session, struct task_struct *task);
bool profctl_scope_set_region_offset(struct profctl_scope *scope, s32 offset);
s32 profctl_scope_region_offset(const struct profctl_scope *scope, const struct task_struct *task);

static inline bool profctl_scope_has_member(const struct profctl_scope *scope,
					    const struct task_struct *task)
{
	return profctl_set_find(&scope->processes, task->signal) != PROFCTL_SET_NONE;
}

#endif
