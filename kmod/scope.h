/* SPDX-License-Identifier: GPL-2.0-only */
/* Which tasks a session watches. */
#ifndef PROFCTL_SCOPE_H
#define PROFCTL_SCOPE_H

#include <linux/sched.h>

#include "set.h"

struct profctl_session;

/*
 * Processes are known by their signal_struct. Threads share it, exec keeps it, and it outlives the
 * last instruction of an exiting task. No reference is held: it is taken out of the set when its
 * group leader is about to be freed, which is before the address can be used again.
 *
 * A member's slot indexes @region_offsets, which ticks look at only once @has_regions is set.
 */
struct profctl_scope {
	struct profctl_set members;
	s32 *region_offsets;
	bool has_regions;
	atomic_t nr_members;
	pid_t target;
	unsigned int probes;
};

enum profctl_tracepoint {
	PROFCTL_TRACE_SWITCH,
	PROFCTL_TRACE_NEW_TASK,
	PROFCTL_TRACE_EXEC,
	PROFCTL_TRACE_FREE,
	PROFCTL_NR_TRACEPOINTS
};

int profctl_scope_find_tracepoints(void);

int profctl_scope_init(struct profctl_session *session, pid_t pid);
void profctl_scope_stop(struct profctl_session *session);
void profctl_scope_destroy(struct profctl_session *session);
void profctl_scope_leave(struct profctl_session *session);
bool profctl_scope_covers_current(struct profctl_session *session);
bool profctl_scope_set_region_offset(struct profctl_scope *scope, s32 offset);
s32 profctl_scope_region_offset(const struct profctl_scope *scope);

static inline bool profctl_scope_has_member(const struct profctl_scope *scope,
					    const struct task_struct *task)
{
	return profctl_set_find(&scope->members, task->signal) != PROFCTL_SET_NONE;
}

#endif
