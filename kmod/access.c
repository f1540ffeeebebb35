// SPDX-License-Identifier: GPL-2.0-only

#include <linux/capability.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "session.h"

/* Asking is not using: most callers go on without the capability, so keep it out of audit logs. */
static bool current_has(int capability)
{
	return ns_capable_noaudit(&init_user_ns, capability);
}

struct profctl_viewer profctl_viewer_of_current(void)
{
	bool admin = current_has(CAP_SYS_ADMIN);

	return (struct profctl_viewer){
		.uid = current_euid(),
		.perfmon = admin || current_has(CAP_PERFMON),
		.admin = admin,
	};
}

/* For sockets, where a privileged program can be tricked into doing the write. */
struct profctl_viewer profctl_viewer_of_opener(const struct file *file)
{
	bool admin = file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN);

	return (struct profctl_viewer){
		.uid = file->f_cred->euid,
		.perfmon = admin || file_ns_capable(file, &init_user_ns, CAP_PERFMON),
		.admin = admin,
	};
}

void profctl_owner_init(struct profctl_owner *owner)
{
	owner->cred = get_current_cred();
	owner->pid_ns = get_pid_ns(task_active_pid_ns(current));
	owner->perfmon = profctl_viewer_of_current().perfmon;
}

void profctl_owner_destroy(struct profctl_owner *owner)
{
	put_pid_ns(owner->pid_ns);
	put_cred(owner->cred);
}

/* Whether a process has this number in the owner's PID namespace just now. */
bool profctl_owner_sees_process(const struct profctl_owner *owner, pid_t pid)
{
	bool exists;

	rcu_read_lock();
	exists = pid_task(find_pid_ns(pid, owner->pid_ns), PIDTYPE_TGID);
	rcu_read_unlock();
	return exists;
}

int profctl_access_check_config(const struct profctl_owner *owner,
				const struct profctl_config *config)
{
	bool kernel_range = profctl_config_has_kernel_range(config);
	bool sees_kernel = kernel_range || config->flags & (PROFCTL_VERBOSE | PROFCTL_USEDD);
	bool own_process = config->flags & PROFCTL_USER && config->flags & PROFCTL_BOUND &&
			   !config->names_size;

	if (!owner->perfmon &&
	    (sees_kernel || !own_process || !profctl_policy_is_clock(config->event)))
		return -EPERM;
	/* Whether a range gets ticks tells where the kernel is. */
	if (kernel_range && !capable(CAP_SYSLOG))
		return -EPERM;
	if (sees_kernel && security_locked_down(LOCKDOWN_PERF))
		return -EACCES;
	return 0;
}

int profctl_access_check_viewer(const struct profctl_owner *owner,
				const struct profctl_viewer *viewer)
{
	if (!viewer->admin && !uid_eq(viewer->uid, owner->cred->euid))
		return -ENOENT;
	return owner->perfmon && !viewer->perfmon ? -EPERM : 0;
}

/* The test that ptrace makes, whose own function is not exported. */
static bool within_privilege(const struct cred *owner, const struct cred *cred,
			     struct task_struct *task)
{
	kuid_t uid = owner->euid;
	kgid_t gid = owner->egid;

	if (!uid_eq(cred->uid, uid) || !uid_eq(cred->euid, uid) || !uid_eq(cred->suid, uid) ||
	    !gid_eq(cred->gid, gid) || !gid_eq(cred->egid, gid) || !gid_eq(cred->sgid, gid))
		return false;
	if (task->mm && !profctl_task_is_dumpable(task))
		return false;
	if (cred->user_ns == owner->user_ns)
		return cap_issubset(cred->cap_permitted, owner->cap_permitted);
	/* Capabilities inside a user namespace that the owner made are the owner's to give. */
	for (const struct user_namespace *ns = cred->user_ns; ns->parent; ns = ns->parent) {
		if (ns->parent == owner->user_ns)
			return uid_eq(ns->owner, uid);
	}
	return false;
}

static bool descends_from_current(struct task_struct *task)
{
	for (; task->pid && pid_alive(task); task = rcu_dereference(task->real_parent)) {
		if (same_thread_group(task, current))
			return true;
	}
	return false;
}

/* Called under RCU, for a task that is known to descend from the caller. */
bool profctl_access_may_add(const struct profctl_owner *owner, struct task_struct *task)
{
	bool allowed;

	if (owner->perfmon)
		return true;
	task_lock(task);
	allowed = within_privilege(owner->cred, __task_cred(task), task);
	task_unlock(task);
	return allowed;
}

/* Called under RCU. What the target does afterwards is caught by the check below. */
int profctl_access_check_target(const struct profctl_owner *owner, struct task_struct *target)
{
	if (!owner->perfmon && !descends_from_current(target))
		return -EPERM;
	return profctl_access_may_add(owner, target) ? 0 : -EPERM;
}

/* For an owner without CAP_PERFMON. Safe in any context, if @task is current or cannot run. */
bool profctl_access_may_watch(const struct profctl_owner *owner, struct task_struct *task)
{
	/* Not its subjective credentials, which a file system may have overridden for the moment. */
	return within_privilege(owner->cred, rcu_dereference_protected(task->real_cred, true),
				task);
}

/* Sessions with and without CAP_PERFMON are limited apart, so that users cannot lock root out. */
void profctl_load_add(struct profctl_load *load, const struct profctl_session *newcomer,
		      const struct profctl_session *session)
{
	if (session->owner.perfmon != newcomer->owner.perfmon)
		return;
	load->sessions++;
	load->rate += session->config.rate;

	if (!uid_eq(session->owner.cred->euid, newcomer->owner.cred->euid))
		return;
	load->user_sessions++;
	load->user_rate += session->config.rate;
	load->user_memory += session->config.memory;
}

int profctl_load_check(const struct profctl_load *load, const struct profctl_owner *owner)
{
	if (!owner->perfmon && (load->user_sessions > PROFCTL_USER_MAX_SESSIONS ||
				load->user_rate > PROFCTL_USER_MAX_RATE ||
				load->user_memory > PROFCTL_USER_MAX_MEMORY))
		return -EDQUOT;
	if (load->sessions > PROFCTL_MAX_SESSIONS || load->rate > PROFCTL_MAX_TOTAL_RATE)
		return -EUSERS;
	return 0;
}
