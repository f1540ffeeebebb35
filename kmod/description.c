// SPDX-License-Identifier: GPL-2.0-only
/*
 * A compiler of a build may be gone a few ticks after its first, and only a tick is sure to find it
 * alive. So the first tick in a program drafts its description, and the worker files that.
 *
 * No node refers to a description: a reader matches them by the process's number and name. So a
 * tick that has the mappings of the one before need not even look, and any description can go.
 */

#include <linux/cgroup.h>
#include <linux/hashtable.h>
#include <linux/nsproxy.h>

#include "arch.h"
#include "session.h"
#include "tick.h"

#define DRAFTS_PER_CPU 8
#define MAX_CGROUP_LEVEL 64

/* Bounds a tick's work. New descriptions come first in a chain, so those beyond are of old exits. */
#define MAX_CHAIN 32

/* A process that keeps renaming itself must not push all others out. */
#define MAX_NAMES 4

/* One program in one process, under one name. It has no padding. */
struct incarnation {
	u64 start_ns;
	u64 exec_id;
	u64 pid;
	char comm[PROFCTL_COMM_SIZE];
};

/* It has a reference to @cgroup, unless that is NULL. */
struct draft {
	struct llist_node queued;
	struct incarnation who;
	struct cgroup *cgroup;
	u64 epoch;
	unsigned int cpu;
	u32 flags;
	u32 arguments_size;
	char arguments[PROFCTL_MAX_ARGUMENTS_SIZE];
};

static_assert(sizeof(struct draft) <= PROFCTL_PIECE_SIZE);

/* Ticks read it under RCU, and write only @epoch: that of the last table with a tick of it. */
struct profctl_described {
	struct hlist_node hashed;
	struct list_head list;
	struct incarnation who;
	u64 epoch;
	struct profctl_description info;
	char texts[];
};

/**
 * struct profctl_descriptions - those of one session
 * @by_pid: the filed ones
 * @pool: of drafts
 * @drafts: from ticks
 * @list: the filed ones, oldest first. Taking one out needs both of the session's locks too.
 * @size: bytes that those take of the budget
 * @limit: the most that they may
 * @root: of the owner's cgroup namespace; a reference
 * @lock: for changing @by_pid, @list and @size, for @path, and for resizing @pool
 * @path: of the cgroup that is being filed
 */
struct profctl_descriptions {
	DECLARE_HASHTABLE(by_pid, 10);
	struct profctl_pool pool;
	struct llist_head drafts;
	struct list_head list;
	size_t size;
	size_t limit;
	struct cgroup *root;
	struct mutex lock;
	char path[PROFCTL_MAX_CGROUP_SIZE];
};

int profctl_descriptions_init(struct profctl_session *session)
{
	size_t share = profctl_session_share(session, PROFCTL_SHARE_DESCRIPTIONS);
	unsigned int drafts = DRAFTS_PER_CPU * num_online_cpus();
	size_t for_drafts = min_t(size_t, share / 4, (size_t)drafts * PROFCTL_PIECE_SIZE);
	struct profctl_descriptions *all;

	/* The smallest budgets are better spent on ticks. */
	if (!(session->config.flags & PROFCTL_DESCRIBE) || share < 4 * sizeof(*all))
		return 0;
	all = profctl_budget_alloc(&session->budget, sizeof(*all));
	if (IS_ERR(all))
		return PTR_ERR(all);
	INIT_LIST_HEAD(&all->list);
	mutex_init(&all->lock);
	all->limit = share - for_drafts - sizeof(*all);
	all->root = current->nsproxy->cgroup_ns->root_cset->dfl_cgrp;
	cgroup_get(all->root);
	session->descriptions = all;
	if (!profctl_budget_claim(&session->budget, all->limit))
		return -ENOBUFS;
	return profctl_pool_init(&all->pool, &session->budget, PROFCTL_PIECE_SIZE, drafts,
				 for_drafts);
}

/* Under RCU or the lock. Returns false if @who is still to be described. */
static bool touch(struct profctl_descriptions *all, const struct incarnation *who, u64 epoch)
{
	struct profctl_described *known;
	unsigned int seen = 0, names = 0;

	hash_for_each_possible_rcu(all->by_pid, known, hashed, who->pid,
				   lockdep_is_held(&all->lock))
	{
		if (!memcmp(&known->who, who, sizeof(*who))) {
			if (READ_ONCE(known->epoch) < epoch)
				WRITE_ONCE(known->epoch, epoch);
			return true;
		}
		if (!memcmp(&known->who, who, offsetof(struct incarnation, comm)) &&
		    ++names == MAX_NAMES)
			return true;
		if (++seen == MAX_CHAIN)
			break;
	}
	return false;
}

/* A process can move these bounds as it likes, but not beyond its own memory. */
static void copy_arguments(struct draft *draft, const struct mm_struct *mm)
{
	unsigned long start = READ_ONCE(mm->arg_start), size = READ_ONCE(mm->arg_end) - start;

	if (size > sizeof(draft->arguments)) {
		size = sizeof(draft->arguments);
		draft->flags |= PROFCTL_DESCRIPTION_CUT;
	}
	if (!size || !profctl_arch_copy_from_user(draft->arguments, start, size))
		return;
	draft->arguments_size = size;
	if (draft->arguments[size - 1])
		draft->flags |= PROFCTL_DESCRIPTION_CUT;
}

static bool send_draft(struct profctl_session *session, const struct profctl_sample *sample,
		       const struct incarnation *who)
{
	struct profctl_descriptions *all = session->descriptions;
	struct cgroup *cgroup = task_dfl_cgroup(sample->task);
	struct draft *draft;

	if (READ_ONCE(all->size) + PROFCTL_PIECE_SIZE > all->limit)
		return false;
	draft = profctl_pool_take(&all->pool, true);
	if (!draft)
		return false;
	draft->who = *who;
	draft->cgroup = cgroup_tryget(cgroup) ? cgroup : NULL;
	draft->epoch = sample->table->epoch;
	draft->cpu = smp_processor_id();
	draft->flags = 0;
	draft->arguments_size = 0;
	if (session->config.flags & PROFCTL_ARGUMENTS)
		copy_arguments(draft, current->mm);
	if (llist_add(&draft->queued, &all->drafts))
		profctl_session_wake(session);
	return true;
}

/* The sample's task has user state, and current has its address space. */
bool profctl_describe_process(struct profctl_session *session, const struct profctl_sample *sample)
{
	struct task_struct *task = sample->task;
	struct incarnation who = {
		.start_ns = task->group_leader->start_boottime,
		.exec_id = task->self_exec_id,
		.pid = profctl_owner_pid(&session->owner, task, PIDTYPE_TGID),
	};
	bool is_done;

	memcpy(who.comm, task->group_leader->comm, sizeof(who.comm));
	rcu_read_lock();
	is_done = !who.pid || touch(session->descriptions, &who, sample->table->epoch) ||
		  send_draft(session, sample, &who);
	rcu_read_unlock();
	return is_done;
}

static size_t texts_size(const struct profctl_description *info)
{
	return info->cgroup_size + info->arguments_size;
}

static size_t size_of(const struct profctl_description *info)
{
	return sizeof(struct profctl_described) + texts_size(info);
}

/* cgroup_path_ns() would wait for cgroup_mutex, which a migration holds for a grace period. */
static u32 find_path(struct profctl_descriptions *all, const struct cgroup *cgroup)
{
	int length;

	/* The work is quadratic in the depth, and is done with interrupts off. */
	if (!cgroup || cgroup->level > MAX_CGROUP_LEVEL)
		return 0;
	length = kernfs_path_from_node(cgroup->kn, all->root->kn, all->path, sizeof(all->path));
	/* Newer kernels return what fitted, and older ones what would have. */
	return length > 0 && length < sizeof(all->path) - 1 ? length : 0;
}

static void file_draft(struct profctl_session *session, const struct draft *draft)
{
	struct profctl_descriptions *all = session->descriptions;
	struct profctl_description info = {
		.size = sizeof(info),
		.pid = draft->who.pid,
		.start_ns = draft->who.start_ns,
		.flags = draft->flags,
		.cgroup_size = find_path(all, draft->cgroup),
		.arguments_size = draft->arguments_size,
	};
	size_t size = all->size + profctl_budget_footprint(size_of(&info));
	struct profctl_described *new;

	new = size <= all->limit ? profctl_budget_draw(&session->budget, size_of(&info)) : NULL;
	if (!new)
		return;
	memcpy(info.comm, draft->who.comm, sizeof(info.comm));
	new->who = draft->who;
	new->epoch = draft->epoch;
	new->info = info;
	memcpy(new->texts, all->path, info.cgroup_size);
	memcpy(new->texts + info.cgroup_size, draft->arguments, info.arguments_size);
	list_add_tail(&new->list, &all->list);
	hash_add_rcu(all->by_pid, &new->hashed, new->who.pid);
	WRITE_ONCE(all->size, size);
}

static bool is_crowded(const struct profctl_descriptions *all)
{
	return READ_ONCE(all->size) + PROFCTL_PIECE_SIZE > all->limit / 8 * 7;
}

static void drop_draft(struct profctl_descriptions *all, struct draft *draft)
{
	unsigned int cpu = draft->cpu;

	if (draft->cgroup)
		cgroup_put(draft->cgroup);
	profctl_pool_give(&all->pool, cpu, draft);
	profctl_pool_trim(&all->pool, cpu);
}

void profctl_descriptions_file(struct profctl_session *session)
{
	struct profctl_descriptions *all = session->descriptions;
	struct draft *draft, *next;
	struct llist_node *drafts;

	if (!all)
		return;
	mutex_lock(&all->lock);
	drafts = llist_reverse_order(llist_del_all(&all->drafts));
	llist_for_each_entry_safe(draft, next, drafts, queued) {
		/* Ticks go on drafting a process until it has been filed. */
		if (!touch(all, &draft->who, draft->epoch))
			file_draft(session, draft);
		drop_draft(all, draft);
		cond_resched();
	}
	if (drafts)
		profctl_pool_top_up(&all->pool);
	mutex_unlock(&all->lock);
	if (drafts && is_crowded(all))
		profctl_upkeep_wake(session);
}

static void unfile(struct profctl_descriptions *all, struct profctl_described *old,
		   struct list_head *doomed)
{
	hash_del_rcu(&old->hashed);
	list_move(&old->list, doomed);
	WRITE_ONCE(all->size, all->size - profctl_budget_footprint(size_of(&old->info)));
}

static void free_list(struct profctl_session *session, struct list_head *list)
{
	struct profctl_described *old, *next;

	list_for_each_entry_safe(old, next, list, list) {
		profctl_budget_repay(&session->budget, old, size_of(&old->info));
		cond_resched();
	}
}

static void free_doomed(struct profctl_session *session, struct list_head *doomed)
{
	if (!list_empty(doomed))
		synchronize_rcu();
	free_list(session, doomed);
}

static void unfile_oldest(struct profctl_session *session, bool spares_living,
			  struct list_head *doomed)
{
	struct profctl_descriptions *all = session->descriptions;
	struct profctl_described *old, *next;

	list_for_each_entry_safe(old, next, &all->list, list) {
		if (all->size + PROFCTL_PIECE_SIZE <= all->limit / 4 * 3)
			return;
		if (!spares_living || !profctl_owner_sees_process(&session->owner, old->who.pid))
			unfile(all, old, doomed);
		cond_resched();
	}
}

/* Returns whether living processes have given way. They are described anew in the next table. */
bool profctl_descriptions_make_room(struct profctl_session *session)
{
	struct profctl_descriptions *all = session->descriptions;
	bool takes_living;
	LIST_HEAD(doomed);

	if (!all || !is_crowded(all))
		return false;
	mutex_lock(&all->lock);
	unfile_oldest(session, true, &doomed);
	takes_living = is_crowded(all);
	if (takes_living)
		unfile_oldest(session, false, &doomed);
	mutex_unlock(&all->lock);
	free_doomed(session, &doomed);
	return takes_living;
}

/* Forgets those whose ticks have all been discarded. */
void profctl_descriptions_collect(struct profctl_session *session, u64 oldest_epoch_kept)
{
	struct profctl_descriptions *all = session->descriptions;
	struct profctl_described *old, *next;
	LIST_HEAD(doomed);

	if (!all)
		return;
	profctl_descriptions_file(session);
	mutex_lock(&all->lock);
	list_for_each_entry_safe(old, next, &all->list, list) {
		if (READ_ONCE(old->epoch) < oldest_epoch_kept)
			unfile(all, old, &doomed);
		cond_resched();
	}
	mutex_unlock(&all->lock);
	free_doomed(session, &doomed);
}

size_t profctl_descriptions_next(struct profctl_session *session,
				 const struct profctl_described **cursor,
				 struct profctl_description *info, char *texts)
{
	struct profctl_descriptions *all = session->descriptions;
	const struct list_head *next;

	lockdep_assert_held(&session->table_lock);

	mutex_lock(&all->lock);
	next = *cursor ? (*cursor)->list.next : all->list.next;
	mutex_unlock(&all->lock);
	if (next == &all->list)
		return 0;
	*cursor = list_entry(next, struct profctl_described, list);
	*info = (*cursor)->info;
	memcpy(texts, (*cursor)->texts, texts_size(info));
	return sizeof(*info) + texts_size(info);
}

/* There is no more tick, and no worker. */
void profctl_descriptions_destroy(struct profctl_session *session)
{
	struct profctl_descriptions *all = session->descriptions;
	struct draft *draft, *next;

	if (!all)
		return;
	llist_for_each_entry_safe(draft, next, llist_del_all(&all->drafts), queued)
		drop_draft(all, draft);
	profctl_pool_destroy(&all->pool);
	free_list(session, &all->list);
	cgroup_put(all->root);
	mutex_destroy(&all->lock);
	profctl_budget_free(&session->budget, all, sizeof(*all));
}
