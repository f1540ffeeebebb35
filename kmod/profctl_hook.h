/* SPDX-License-Identifier: GPL-2.0-only */
/* For other kernel modules: run on every tick of the sessions that have PROFCTL_USEDD. */
#ifndef _LINUX_PROFCTL_HOOK_H
#define _LINUX_PROFCTL_HOOK_H

#include <linux/types.h>

struct pt_regs;
struct task_struct;

/**
 * struct profctl_hook - a function to run on each tick
 * @tick: gets the interrupted registers, the interrupted task (current) and the number of ticks
 *	that this interrupt stands for. It runs with interrupts off, on several CPUs at once and,
 *	for events other than time, in NMI or under the runqueue lock: it must not sleep, allocate
 *	or wait for a lock. A result other than 0 becomes the tick's "tag" label; if several hooks
 *	give one, the first registered wins.
 * @list: private
 */
struct profctl_hook {
	u64 (*tick)(struct profctl_hook *hook, struct pt_regs *regs, struct task_struct *task,
		    u64 weight);
	struct list_head list;
};

/* May sleep. Returns 0, -EINVAL without a function, or -EEXIST if it is registered already. */
int profctl_hook_register(struct profctl_hook *hook);

/* May sleep. Once it returns, the hook is not running anywhere and may be freed. */
void profctl_hook_unregister(struct profctl_hook *hook);

#endif
