// SPDX-License-Identifier: GPL-2.0-only
/* A tick hook: tags the ticks of niced tasks with their nice value, and counts all ticks. */

#include <linux/module.h>
#include <linux/sched.h>

#include "profctl_hook.h"

static atomic_long_t ticks;

static u64 nice_tick(struct profctl_hook *hook, struct pt_regs *regs, struct task_struct *task,
		     u64 weight)
{
	atomic_long_add(weight, &ticks);
	return max(task_nice(task), 0);
}

static struct profctl_hook hook = { .tick = nice_tick };

static int get_ticks(char *buffer, const struct kernel_param *parameter)
{
	return sysfs_emit(buffer, "%ld\n", atomic_long_read(&ticks));
}

static const struct kernel_param_ops ticks_ops = { .get = get_ticks };
module_param_cb(ticks, &ticks_ops, NULL, 0400);

static int __init nice_init(void)
{
	return profctl_hook_register(&hook);
}

static void __exit nice_exit(void)
{
	profctl_hook_unregister(&hook);
}

module_init(nice_init);
module_exit(nice_exit);
MODULE_DESCRIPTION("Example of a profctl tick hook");
MODULE_LICENSE("GPL");
