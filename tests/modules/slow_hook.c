// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tick hook that is nearly always running somewhere. Writing a number to "cycle" unregisters and
 * registers it that often, and warns if it outlasts the former.
 */

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched.h>

#include "profctl_hook.h"

#define TAG 1000
#define SLOW_US 300

static atomic_t running;
static bool registered;

static u64 slow_tick(struct profctl_hook *hook, struct pt_regs *regs, struct task_struct *task,
		     u64 weight)
{
	atomic_inc(&running);
	WARN_ON_ONCE(!irqs_disabled() || task != current || !regs || !weight);
	udelay(SLOW_US);
	WARN_ON_ONCE(!READ_ONCE(registered));
	atomic_dec(&running);
	return TAG;
}

static struct profctl_hook hook = { .tick = slow_tick };

static int __init slow_hook_init(void)
{
	WARN_ON(profctl_hook_register(&(struct profctl_hook){}) != -EINVAL);
	WRITE_ONCE(registered, true);
	return profctl_hook_register(&hook);
}

static void slow_hook_exit(void)
{
	profctl_hook_unregister(&hook);
	WRITE_ONCE(registered, false);
	WARN_ON(atomic_read(&running));
}

static int set_cycle(const char *text, const struct kernel_param *parameter)
{
	unsigned int cycles;
	int err = kstrtouint(text, 0, &cycles);

	while (!err && cycles--) {
		WARN_ON(profctl_hook_register(&hook) != -EEXIST);
		/* With interrupts on, any call that this sees is on another CPU. */
		for (unsigned long end = jiffies + 60 * HZ; !atomic_read(&running);
		     cond_resched()) {
			if (time_after(jiffies, end))
				return -ETIMEDOUT;
		}
		slow_hook_exit();
		WRITE_ONCE(registered, true);
		err = profctl_hook_register(&hook);
	}
	return err;
}

static const struct kernel_param_ops cycle_ops = { .set = set_cycle };
module_param_cb(cycle, &cycle_ops, NULL, 0200);

module_init(slow_hook_init);
module_exit(slow_hook_exit);
MODULE_DESCRIPTION("A slow tick hook, for the tests of profctl");
MODULE_LICENSE("GPL");
