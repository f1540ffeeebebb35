/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A module that spins in the function SPIN for as many milliseconds as are written to its parameter
 * "spin". Two modules are built from this, so that one fits where the other was.
 */
#include <linux/jiffies.h>
#include <linux/module.h>
#include <linux/sched.h>

static noinline void SPIN(void)
{
	int i;

	for (i = 0; i < 200000; i++)
		barrier();
}

static int set_spin(const char *text, const struct kernel_param *parameter)
{
	unsigned int milliseconds;
	unsigned long end;
	int err;

	err = kstrtouint(text, 0, &milliseconds);
	if (err)
		return err;
	end = jiffies + msecs_to_jiffies(milliseconds);
	while (time_before(jiffies, end)) {
		SPIN();
		cond_resched();
	}
	return 0;
}

static const struct kernel_param_ops spin_ops = { .set = set_spin };
module_param_cb(spin, &spin_ops, NULL, 0200);

MODULE_DESCRIPTION("Spins on request, for the tests of profctl");
MODULE_LICENSE("GPL");
