// SPDX-License-Identifier: GPL-2.0-only

#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>

#include "session.h"

static const char *const tracepoint_names[PROFCTL_NR_TRACEPOINTS] = {
	[PROFCTL_TRACE_SWITCH] = "sched_switch",
	[PROFCTL_TRACE_NEW_TASK] = "task_newtask",
	[PROFCTL_TRACE_EXEC] = "sched_process_exec",
	[PROFCTL_TRACE_FREE] = "sched_process_free",
};

static struct tracepoint *tracepoints[PROFCTL_NR_TRACEPOINTS] __ro_after_init;

static void __init match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	int index = match_string(tracepoint_names, PROFCTL_NR_TRACEPOINTS, tracepoint->name);

	if (index >= 0)
		tracepoints[index] = tracepoint;
}

int __init profctl_scope_find_tracepoints(void)
{
	for_each_kernel_tracepoint(match_tracepoint, NULL);
	for (int i = 0; i < PROFCTL_NR_TRACEPOINTS; i++) {
		if (!tracepoints[i]) {
			pr_err("profctl: the kernel has no tracepoint %s\n", tracepoint_names[i]);
			return -ENODEV;
		}
	}
	return 0;
}

static bool add_member(struct profctl_scope *scope, struct task_struct *task, s32 region_offset)
{
	int slot = profctl_set_add(&scope->members, task->signal);

	if (slot == PROFCTL_SET_NONE)
		return false;
	WRITE_ONCE(scope->region_offsets[slot], region_offset);
	atomic_inc(&scope->nr_members);
	return true;
}

static bool remove_member(struct profctl_session *session, struct task_struct *task)
{
	if (!profctl_set_remove(&session->scope.members, task->signal))
		return false;
	if (atomic_dec_and_test(&session->scope.nr_members))
		profctl_session_raise(session, PROFCTL_SIGNAL_TARGET_EXITED);
	return true;
}

/* Whether current is a member. One that has gained privilege stops being one here, for good. */
static bool confirm_member(struct profctl_session *session)
{
	if (!profctl_scope_has_member(&session->scope, current))
		return false;
	if (session->owner.perfmon || profctl_access_may_watch_current(&session->owner))
		return true;
	if (remove_member(session, current))
		profctl_ledger_add(profctl_tally_active(&session->tally), denied_processes, 1);
	return false;
}

/* Called with interrupts off. */
bool profctl_scope_covers_current(struct profctl_session *session)
{
	const struct profctl_config *config = &session->config;

	if (config->flags & PROFCTL_USER)
		return confirm_member(session);
	if (config->cgroup) {
		bool inside;

		rcu_read_lock();
		inside = task_under_cgroup_hierarchy(current, config->cgroup);
		rcu_read_unlock();
		return inside;
	}
	return true;
}

void profctl_scope_leave(struct profctl_session *session)
{
	remove_member(session, current);
}

/* Returns whether current is a member. */
bool profctl_scope_set_region_offset(struct profctl_scope *scope, s32 offset)
{
	int slot = profctl_set_find(&scope->members, current->signal);

	if (slot == PROFCTL_SET_NONE)
		return false;
	WRITE_ONCE(scope->region_offsets[slot], offset);
	if (offset)
		WRITE_ONCE(scope->has_regions, true);
	return true;
}

/* That of current's process, or 0. */
s32 profctl_scope_region_offset(const struct profctl_scope *scope)
{
	int slot = profctl_set_find(&scope->members, current->signal);

	return slot == PROFCTL_SET_NONE ? 0 : READ_ONCE(scope->region_offsets[slot]);
}

static void probe_new_task(void *data, struct task_struct *task, PROFCTL_CLONE_FLAGS clone_flags)
{
	struct profctl_session *session = data;

	preempt_disable();
	if (!(clone_flags & CLONE_THREAD) && confirm_member(session) &&
	    !add_member(&session->scope, task, profctl_scope_region_offset(&session->scope)))
		profctl_ledger_add(profctl_tally_active(&session->tally), lost_processes, 1);
	preempt_enable();
}

/* Catches a set-ID program that would give its privilege up again before the next tick. */
static void probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *binprm)
{
	struct profctl_session *session = data;

	preempt_disable();
	if (confirm_member(session))
		profctl_scope_set_region_offset(&session->scope, 0);
	preempt_enable();
}

/* A leader that exec replaced by another thread no longer counts as the leader. */
static void probe_free(void *data, struct task_struct *task)
{
	if (thread_group_leader(task))
		remove_member(data, task);
}

static void *probe_for(const struct profctl_session *session, enum profctl_tracepoint which)
{
	bool process = session->config.flags & PROFCTL_USER;

	switch (which) {
	case PROFCTL_TRACE_SWITCH:
		return process || session->source->times_all_switches ? session->source->on_switch :
									NULL;
	case PROFCTL_TRACE_NEW_TASK:
		return process ? probe_new_task : NULL;
	case PROFCTL_TRACE_EXEC:
		return process ? probe_exec : NULL;
	default:
		return process ? probe_free : NULL;
	}
}

/* probe_free() is in place, and the target cannot get there before this RCU section ends. */
static int add_target(struct profctl_session *session, pid_t pid)
{
	struct task_struct *target;
	int err = -ESRCH;

	rcu_read_lock();
	target = pid_task(pid ? find_vpid(pid) : task_tgid(current), PIDTYPE_TGID);
	if (target)
		err = profctl_access_check_target(&session->owner, target);
	if (!err) {
		session->scope.target = task_tgid_vnr(target);
		add_member(&session->scope, target, 0);
	}
	rcu_read_unlock();
	return err;
}

static size_t offsets_size(const struct profctl_scope *scope)
{
	return profctl_set_slots(&scope->members) * sizeof(*scope->region_offsets);
}

/* The probes stay for the session's life: patching them in and out would make ON and OFF slow. */
int profctl_scope_init(struct profctl_session *session, pid_t pid)
{
	struct profctl_scope *scope = &session->scope;
	bool process = session->config.flags & PROFCTL_USER;
	int err;

	if (process) {
		err = profctl_set_init(&scope->members, &session->budget,
				       profctl_session_share(session, PROFCTL_SHARE_TASKS));
		if (err)
			return err;
		scope->region_offsets = profctl_budget_alloc(&session->budget, offsets_size(scope));
		if (IS_ERR(scope->region_offsets))
			return PTR_ERR(scope->region_offsets);
	}
	for (int i = 0; i < PROFCTL_NR_TRACEPOINTS; i++) {
		void *probe = probe_for(session, i);

		if (!probe)
			continue;
		err = tracepoint_probe_register(tracepoints[i], probe, session);
		if (err)
			return err;
		scope->probes |= BIT(i);
	}
	return process ? add_target(session, pid) : 0;
}

/* No probe runs once this returns. */
void profctl_scope_stop(struct profctl_session *session)
{
	if (!session->scope.probes)
		return;
	for (int i = 0; i < PROFCTL_NR_TRACEPOINTS; i++) {
		if (session->scope.probes & BIT(i))
			tracepoint_probe_unregister(tracepoints[i], probe_for(session, i), session);
	}
	tracepoint_synchronize_unregister();
}

void profctl_scope_destroy(struct profctl_session *session)
{
	struct profctl_scope *scope = &session->scope;

	profctl_budget_free(&session->budget, scope->region_offsets, offsets_size(scope));
	profctl_set_destroy(&scope->members, &session->budget);
}
