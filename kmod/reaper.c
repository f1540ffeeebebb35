// SPDX-License-Identifier: GPL-2.0-only
/*
 * A deferred tick can be the last user of an address space, and unmapping a file can wait for ever
 * on a file system that the process served itself. mmput_async() would let any watched user fill
 * the system's workqueue with such waits, so they get a queue of their own.
 */

#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "reaper.h"

/* It holds the module, so that unloading fails rather than hangs. */
struct remains {
	struct work_struct work;
	struct mm_struct *mm;
};

static struct workqueue_struct *reaper;

int __init profctl_reaper_init(void)
{
	reaper = alloc_workqueue("profctl_reap", WQ_UNBOUND, WQ_MAX_ACTIVE);
	return reaper ? 0 : -ENOMEM;
}

void profctl_reaper_exit(void)
{
	destroy_workqueue(reaper);
}

static void reap(struct work_struct *work)
{
	struct remains *remains = container_of(work, struct remains, work);

	mmput(remains->mm);
	kfree(remains);
	/* Unloading drains the workqueue, so this code outlives the reference. */
	module_put(THIS_MODULE);
}

void profctl_reaper_mmput(struct mm_struct *mm)
{
	struct remains *remains;

	if (atomic_add_unless(&mm->mm_users, -1, 1))
		return;
	remains = kmalloc(sizeof(*remains), GFP_KERNEL);
	if (!remains) {
		mmput_async(mm);
		return;
	}
	__module_get(THIS_MODULE);
	remains->mm = mm;
	INIT_WORK(&remains->work, reap);
	queue_work(reaper, &remains->work);
}
