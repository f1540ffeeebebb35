// SPDX-License-Identifier: GPL-2.0-only

#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <linux/sched/signal.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "session.h"

/* Returns NULL if @task's process is no member. */
static struct profctl_member *member_of(const struct profctl_scope *scope,
					const struct task_struct *task)
{
	int slot = profctl_set_find(&scope->processes, task->signal);

	return slot == PROFCTL_SET_NONE ? NULL : &scope->members[slot];
}

static void add_to_set(struct profctl_session *session, struct task_struct *task,
		       const struct profctl_member *like)
{
	struct profctl_scope *scope = &session->scope;
	int slot = profctl_set_add(&scope->processes, task->signal);

	if (slot == PROFCTL_SET_NONE) {
		profctl_ledger_add(profctl_tally_active(&session->tally), lost_processes, 1);
		return;
	}
	WRITE_ONCE(scope->members[slot].region_offset, like->region_offset);
	WRITE_ONCE(scope->members[slot].is_tree, like->is_tree);
	atomic_inc(&scope->nr_living);
	/* Fully ordered, so that add_running() and probe_exit() cannot both overlook the other. */
	atomic_xchg(&scope->members[slot].is_living, true);
}

static void add_member(struct profctl_session *session, struct task_struct *task,
		       const struct profctl_member *like)
{
	struct profctl_scope *scope = &session->scope;
	struct profctl_member *member;
	unsigned long flags;

	raw_spin_lock_irqsave(&scope->adding, flags);
	member = member_of(scope, task);
	if (!member)
		add_to_set(session, task, like);
	else if (like->is_tree)
		WRITE_ONCE(member->is_tree, true);
	raw_spin_unlock_irqrestore(&scope->adding, flags);
}

static void count_one_less(struct profctl_session *session)
{
	if (atomic_dec_and_test(&session->scope.nr_living))
		profctl_session_raise(session, PROFCTL_SIGNAL_TARGET_EXITED);
}

/* The process stays a member, so that the rest of its exit is counted. */
static void stop_waiting_for(struct profctl_session *session, struct task_struct *task)
{
	struct profctl_member *member = member_of(&session->scope, task);

	if (member && atomic_xchg(&member->is_living, false))
		count_one_less(session);
}

static bool remove_member(struct profctl_session *session, struct task_struct *task)
{
	stop_waiting_for(session, task);
	return profctl_set_remove(&session->scope.processes, task->signal);
}

/* Whether @task is a member. One that has gained privilege stops being one here, for good. */
static bool confirm_member(struct profctl_session *session, struct task_struct *task)
{
	if (!profctl_scope_has_member(&session->scope, task))
		return false;
	if (session->owner.perfmon || profctl_access_may_watch(&session->owner, task))
		return true;
	if (remove_member(session, task))
		profctl_ledger_add(profctl_tally_active(&session->tally), denied_processes, 1);
	return false;
}

/* For any task, but without a look at whether the owner may still watch it. */
bool profctl_scope_includes(const struct profctl_session *session, struct task_struct *task)
{
	bool inside;

	if (session->config.flags & PROFCTL_USER)
		return profctl_scope_has_member(&session->scope, task);
	if (!session->config.cgroup)
		return true;
	rcu_read_lock();
	inside = task_under_cgroup_hierarchy(task, session->config.cgroup);
	rcu_read_unlock();
	return inside;
}

/* With interrupts off. @task is current, or cannot run. */
bool profctl_scope_covers(struct profctl_session *session, struct task_struct *task)
{
	return session->config.flags & PROFCTL_USER ? confirm_member(session, task) :
						      profctl_scope_includes(session, task);
}

void profctl_scope_leave(struct profctl_session *session)
{
	remove_member(session, current);
}

/* Returns whether current is a member. */
bool profctl_scope_set_region_offset(struct profctl_scope *scope, s32 offset)
{
	struct profctl_member *member = member_of(scope, current);

	if (!member)
		return false;
	WRITE_ONCE(member->region_offset, offset);
	if (offset)
		WRITE_ONCE(scope->has_regions, true);
	return true;
}

/* That of @task's process, or 0. */
s32 profctl_scope_region_offset(const struct profctl_scope *scope, const struct task_struct *task)
{
	const struct profctl_member *member = member_of(scope, task);

	return member ? READ_ONCE(member->region_offset) : 0;
}

static void probe_new_task(void *data, struct task_struct *task, PROFCTL_CLONE_FLAGS clone_flags)
{
	struct profctl_session *session = data;
	struct profctl_member like = {};

	if (clone_flags & CLONE_THREAD)
		return;
	preempt_disable();
	if (confirm_member(session, current)) {
		like.region_offset = profctl_scope_region_offset(&session->scope, current);
		add_member(session, task, &like);
	}
	preempt_enable();
}

/* Catches a set-ID program that would give its privilege up again before the next tick. */
static void probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *binprm)
{
	struct profctl_session *session = data;

	preempt_disable();
	if (confirm_member(session, current))
		profctl_scope_set_region_offset(&session->scope, 0);
	preempt_enable();
}

static bool all_threads_have_exited(const struct task_struct *task)
{
	return !atomic_read(&task->signal->live);
}

/* A task is freed by an RCU callback, which a kernel that saves power may put off for seconds. */
static void probe_exit(void *data, PROFCTL_EXIT_PARAMETERS(task))
{
	if (all_threads_have_exited(task))
		stop_waiting_for(data, task);
}

/* A leader that exec replaced by another thread no longer counts as the leader. */
static void probe_free(void *data, struct task_struct *task)
{
	if (thread_group_leader(task))
		remove_member(data, task);
}

/* probe_free() is in place, and @leader cannot get there before the caller's RCU section ends. */
static void add_running(struct profctl_session *session, struct task_struct *leader, bool is_tree)
{
	struct task_struct *thread;

	add_member(session, leader, &(struct profctl_member){ .is_tree = is_tree });
	if (all_threads_have_exited(leader))
		stop_waiting_for(session, leader);
	if (!session->source->expect_member)
		return;
	for_each_thread(leader, thread)
		session->source->expect_member(session, task_cpu(thread));
}

static bool is_followed(const struct profctl_config *config, const char *comm)
{
	return profctl_policy_follows(config->names, config->names_size, comm);
}

/* The other threads of a process that has joined by its name may run or sleep for long. */
static void greet_threads(struct work_struct *work)
{
	struct profctl_session *session = container_of(work, struct profctl_session, scope.greeter);

	if (session->threads)
		profctl_threads_gather(session);
	if (!session->source->expect_member)
		return;
	cpus_read_lock();
	session->source->turn(session, READ_ONCE(session->on));
	cpus_read_unlock();
}

/* This is also how exec names a process. */
static void probe_rename(void *data, struct task_struct *task, const char *comm)
{
	struct profctl_session *session = data;

	if (!thread_group_leader(task) || !is_followed(&session->config, comm) ||
	    profctl_scope_has_member(&session->scope, task))
		return;
	rcu_read_lock();
	add_running(session, task, false);
	rcu_read_unlock();
	if (session->source->on_join)
		session->source->on_join(session);
	if (!thread_group_empty(task))
		queue_work(profctl_workqueue, &session->scope.greeter);
}

static int add_target(struct profctl_session *session, const struct profctl_target *target)
{
	struct task_struct *leader;
	int err = -ESRCH;

	rcu_read_lock();
	leader = pid_task(target->pid ? find_vpid(target->pid) : task_tgid(current), PIDTYPE_TGID);
	if (leader)
		err = profctl_access_check_target(&session->owner, leader);
	if (!err) {
		session->scope.target = session->scope.target ?: task_tgid_vnr(leader);
		add_running(session, leader, target->flags & PROFCTL_TARGET_TREE);
	}
	rcu_read_unlock();
	return err;
}

static void add_if_wanted(struct profctl_session *session, struct task_struct *leader)
{
	const struct profctl_member *parent = member_of(&session->scope,
							rcu_dereference(leader->real_parent));
	bool is_tree = parent && READ_ONCE(parent->is_tree);

	if (!is_tree && !is_followed(&session->config, leader->comm))
		return;
	/* Only an owner who may watch anyone can give names. */
	if (profctl_access_may_add(&session->owner, leader)) {
		add_running(session, leader, is_tree);
		return;
	}
	preempt_disable();
	profctl_ledger_add(profctl_tally_active(&session->tally), denied_processes, 1);
	preempt_enable();
}

/*
 * The list has parents before their children, and grows at its end. So a child that is born
 * meanwhile is either met here, or has a parent that is a member by then.
 */
static void add_trees_and_names(struct profctl_session *session)
{
	struct task_struct *leader;

	rcu_read_lock();
	for_each_process(leader) {
		if (pid_alive(leader) && !same_thread_group(leader, current))
			add_if_wanted(session, leader);
	}
	rcu_read_unlock();
}

static int add_targets(struct profctl_session *session)
{
	const struct profctl_config *config = &session->config;
	int err = 0;

	for (u32 i = 0; !err && i < config->nr_targets; i++)
		err = add_target(session, &config->targets[i]);
	if (!err && profctl_policy_has_more_targets(config->targets, config->nr_targets,
						    config->names_size))
		add_trees_and_names(session);
	if (!err && !config->names_size)
		count_one_less(session);
	return err;
}

static size_t members_size(const struct profctl_scope *scope)
{
	return profctl_set_slots(&scope->processes) * sizeof(*scope->members);
}

/* Before the source, whose hotplug callbacks ask who is a member. */
int profctl_scope_init(struct profctl_session *session)
{
	struct profctl_scope *scope = &session->scope;
	int err;

	if (!(session->config.flags & PROFCTL_USER))
		return 0;
	raw_spin_lock_init(&scope->adding);
	INIT_WORK(&scope->greeter, greet_threads);
	atomic_set(&scope->nr_living, 1);
	err = profctl_set_init(&scope->processes, &session->budget,
			       profctl_session_share(session, PROFCTL_SHARE_PROCESSES));
	if (err)
		return err;
	scope->members = profctl_budget_alloc(&session->budget, members_size(scope));
	return PTR_ERR_OR_ZERO(scope->members);
}

static int add_probes(struct profctl_session *session)
{
	int err;

	/* First those that take a member out again. */
	err = profctl_probes_add(session, sched_process_free, probe_free);
	if (!err)
		err = profctl_probes_add(session, sched_process_exit, probe_exit);
	if (!err)
		err = profctl_probes_add(session, sched_process_exec, probe_exec);
	if (!err)
		err = profctl_probes_add(session, task_newtask, probe_new_task);
	if (!err && session->config.names_size)
		err = profctl_probes_add(session, task_rename, probe_rename);
	return err;
}

int profctl_scope_start(struct profctl_session *session)
{
	bool follows_processes = session->config.flags & PROFCTL_USER;
	const struct profctl_source *source = session->source;
	int err = 0;

	if (source->on_switch && (follows_processes || source->times_all_switches ||
				  (source->follows_cgroups && session->config.cgroup)))
		err = profctl_probes_add(session, sched_switch, source->on_switch);
	if (err || !follows_processes)
		return err;
	return add_probes(session) ?: add_targets(session);
}

/* The probes are gone, and the source is still there. */
void profctl_scope_stop(struct profctl_session *session)
{
	if (session->scope.greeter.func)
		cancel_work_sync(&session->scope.greeter);
}

void profctl_scope_destroy(struct profctl_session *session)
{
	struct profctl_scope *scope = &session->scope;

	profctl_budget_free(&session->budget, scope->members, members_size(scope));
	profctl_set_destroy(&scope->processes, &session->budget);
}
