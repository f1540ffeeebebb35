// SPDX-License-Identifier: GPL-2.0-only

#include <linux/export.h>
#include <linux/mutex.h>
#include <linux/ptrace.h>
#include <linux/rculist.h>
#include <linux/sched.h>

#include "hook.h"
#include "profctl_hook.h"

/* Written under hooks_lock; ticks read it with interrupts off, which RCU waits for. */
static LIST_HEAD(hooks);
static DEFINE_MUTEX(hooks_lock);

static bool is_registered(const struct profctl_hook *hook)
{
	const struct profctl_hook *other;

	lockdep_assert_held(&hooks_lock);
	list_for_each_entry(other, &hooks, list) {
		if (other == hook)
			return true;
	}
	return false;
}

int profctl_hook_register(struct profctl_hook *hook)
{
	int err = 0;

	if (!hook->tick)
		return -EINVAL;

	mutex_lock(&hooks_lock);
	if (is_registered(hook))
		err = -EEXIST;
	else
		list_add_tail_rcu(&hook->list, &hooks);
	mutex_unlock(&hooks_lock);
	return err;
}
EXPORT_SYMBOL_GPL(profctl_hook_register);

void profctl_hook_unregister(struct profctl_hook *hook)
{
	mutex_lock(&hooks_lock);
	if (is_registered(hook)) {
		list_del_rcu(&hook->list);
		synchronize_rcu();
	}
	mutex_unlock(&hooks_lock);
}
EXPORT_SYMBOL_GPL(profctl_hook_unregister);

u64 profctl_hooks_run(struct pt_regs *regs, u64 weight)
{
	struct profctl_hook *hook;
	u64 first = 0;

	list_for_each_entry_rcu(hook, &hooks, list, irqs_disabled()) {
		u64 tag = hook->tick(hook, regs, current, weight);

		first = first ?: tag;
	}
	return first;
}
