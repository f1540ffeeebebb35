/* SPDX-License-Identifier: GPL-2.0-only */
/* Who may create a session, who may see it, and whom it may watch. */
#ifndef PROFCTL_ACCESS_H
#define PROFCTL_ACCESS_H

#include <linux/cred.h>
#include <linux/pid_namespace.h>

struct profctl_config;
struct profctl_session;

/* A session's creator. Constant. */
struct profctl_owner {
	const struct cred *cred;
	struct pid_namespace *pid_ns;
	bool perfmon;
};

/* Someone who asks for a session. */
struct profctl_viewer {
	kuid_t uid;
	bool perfmon;
	bool admin;
};

/* What the running sessions add up to, beside a new one. */
struct profctl_load {
	unsigned int sessions, user_sessions;
	u64 rate, user_rate;
	u64 user_memory;
};

void profctl_owner_init(struct profctl_owner *owner);
void profctl_owner_destroy(struct profctl_owner *owner);
bool profctl_owner_sees_process(const struct profctl_owner *owner, pid_t pid);
struct profctl_viewer profctl_viewer_of_current(void);
struct profctl_viewer profctl_viewer_of_opener(const struct file *file);

int profctl_access_check_config(const struct profctl_owner *owner,
				const struct profctl_config *config);
int profctl_access_check_viewer(const struct profctl_owner *owner,
				const struct profctl_viewer *viewer);
bool profctl_access_may_add(const struct profctl_owner *owner, struct task_struct *task);
int profctl_access_check_target(const struct profctl_owner *owner, struct task_struct *target);
bool profctl_access_may_watch(const struct profctl_owner *owner, struct task_struct *task);

void profctl_load_add(struct profctl_load *load, const struct profctl_session *newcomer,
		      const struct profctl_session *session);
int profctl_load_check(const struct profctl_load *load, const struct profctl_owner *owner);

/* A process or thread number as the owner sees it; 0 outside the owner's PID namespace. */
static inline pid_t profctl_owner_pid(const struct profctl_owner *owner, struct task_struct *task,
				      enum pid_type type)
{
	if (owner->pid_ns->level)
		return __task_pid_nr_ns(task, type, owner->pid_ns);
	return type == PIDTYPE_TGID ? task->tgid : task->pid;
}

#endif
