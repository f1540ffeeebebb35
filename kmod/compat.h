/* SPDX-License-Identifier: GPL-2.0-only */
/* One name for each kernel interface that has changed since 6.1. Kbuild does the probing. */
#ifndef PROFCTL_COMPAT_H
#define PROFCTL_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>

#ifdef PROFCTL_HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

/* As task_newtask passes them. Under CFI a probe's type must be the tracepoint's to the letter. */
#ifdef PROFCTL_HAVE_U64_CLONE_FLAGS
#define PROFCTL_CLONE_FLAGS u64
#else
#define PROFCTL_CLONE_FLAGS unsigned long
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
