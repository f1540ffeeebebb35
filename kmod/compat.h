/* SPDX-License-Identifier: GPL-2.0-only */
/* One name for each kernel interface that has changed since 6.1. Kbuild does the probing. */
#ifndef PROFCTL_COMPAT_H
#define PROFCTL_COMPAT_H

#include <linux/fs.h>
#include <linux/fsnotify_backend.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>
#include <linux/shmem_fs.h>

#ifdef PROFCTL_HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

/* As task_newtask passes them. Under CFI a probe's type must be the tracepoint's to the letter. */
#ifdef PROFCTL_HAVE_U64_CLONE_FLAGS
#define PROFCTL_CLONE_FLAGS u64
#else
#define PROFCTL_CLONE_FLAGS unsigned long
#endif

/* The parameters of sched_process_exit. */
#ifdef PROFCTL_HAVE_EXIT_GROUP_DEAD
#define PROFCTL_EXIT_PARAMETERS(task) struct task_struct *task, bool group_dead
#else
#define PROFCTL_EXIT_PARAMETERS(task) struct task_struct *task
#endif

#ifdef PF_USER_WORKER
#define PROFCTL_PF_NO_USER_STATE (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)
#else
#define PROFCTL_PF_NO_USER_STATE (PF_KTHREAD | PF_IO_WORKER)
#endif

#ifndef __uninitialized
#define __uninitialized
#endif

/* A number that changes with the mappings. False while they may be changing, or if there is none. */
static inline bool profctl_mm_version(struct mm_struct *mm, unsigned int *version)
{
#if defined(PROFCTL_HAVE_MM_SEQCOUNT) && defined(CONFIG_PER_VMA_LOCK)
	*version = raw_read_seqcount(&mm->mm_lock_seq);
	return !(*version & 1);
#else
	return false;
#endif
}

/* The path that the process opened, rather than that of an overlay's backing file. */
static inline const struct path *profctl_file_user_path(struct file *file)
{
#ifdef PROFCTL_HAVE_FILE_USER_PATH
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

static inline struct timespec64 profctl_inode_ctime(const struct inode *inode)
{
#ifdef PROFCTL_HAVE_INODE_GET_CTIME
	return inode_get_ctime(inode);
#else
	return inode->i_ctime;
#endif
}

static inline struct timespec64 profctl_inode_mtime(const struct inode *inode)
{
#ifdef PROFCTL_HAVE_INODE_GET_MTIME
	return inode_get_mtime(inode);
#else
	return inode->i_mtime;
#endif
}

static inline void profctl_inode_set_mtime(struct inode *inode, struct timespec64 time)
{
#ifdef PROFCTL_HAVE_INODE_GET_MTIME
	inode_set_mtime_to_ts(inode, time);
#else
	inode->i_mtime = time;
#endif
}

static inline int profctl_inode_count(const struct inode *inode)
{
#ifdef PROFCTL_HAVE_ICOUNT_READ
	return icount_read(inode);
#else
	return atomic_read(&inode->i_count);
#endif
}

static inline int profctl_fsnotify_add_sb_mark(struct fsnotify_mark *mark, struct super_block *sb)
{
#ifdef PROFCTL_HAVE_FSNOTIFY_OBJECTS
	return fsnotify_add_mark(mark, sb, FSNOTIFY_OBJ_TYPE_SB, 0);
#else
	return fsnotify_add_mark(mark, &sb->s_fsnotify_marks, FSNOTIFY_OBJ_TYPE_SB, 0, NULL);
#endif
}

/* A file in memory that has no name. */
static inline struct file *profctl_shmem_file(const char *name, loff_t size)
{
#ifdef PROFCTL_HAVE_SHMEM_VMA_FLAGS
	return shmem_file_setup(name, size, EMPTY_VMA_FLAGS);
#else
	return shmem_file_setup(name, size, 0);
#endif
}

static inline bool profctl_task_is_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

/* Whether it wants a CPU, whatever its state says. Since 6.12 a sleeper may linger in the queue. */
static inline bool profctl_task_is_queued(const struct task_struct *task)
{
#ifdef PROFCTL_HAVE_SCHED_DELAYED
	return READ_ONCE(task->on_rq) && !READ_ONCE(task->se.sched_delayed);
#else
	return READ_ONCE(task->on_rq);
#endif
}

/* Whether the task's own user may look into it. @task is current, or under task_lock(). */
static inline bool profctl_task_is_dumpable(struct task_struct *task)
{
#ifdef PROFCTL_HAVE_EXEC_STATE
	enum task_dumpable mode;

	/* Every exec begins with a state that forbids dumps, and decides a little later. */
	if (task->in_execve)
		return true;
	rcu_read_lock();
	mode = READ_ONCE(rcu_dereference(task->exec_state)->dumpable);
	rcu_read_unlock();
	return mode == TASK_DUMPABLE_OWNER;
#else
	return get_dumpable(task->mm) == SUID_DUMP_USER;
#endif
}

/* Returns the size of a kernel module's text or init text, and its address in @base. */
static inline unsigned long profctl_module_text(const struct module *mod, bool init,
						unsigned long *base)
{
#ifdef PROFCTL_HAVE_MODULE_MEMORY
	const struct module_memory *text = &mod->mem[init ? MOD_INIT_TEXT : MOD_TEXT];

	*base = (unsigned long)text->base;
	return text->size;
#else
	const struct module_layout *layout = init ? &mod->init_layout : &mod->core_layout;

	*base = (unsigned long)layout->base;
	return layout->text_size;
#endif
}

static inline void profctl_hrtimer_setup(struct hrtimer *timer,
					 enum hrtimer_restart (*function)(struct hrtimer *),
					 enum hrtimer_mode mode)
{
#ifdef PROFCTL_HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#endif
}

#endif
