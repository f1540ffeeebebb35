// SPDX-License-Identifier: GPL-2.0-only
/* Holds the writer's mmap_lock for as many milliseconds as it writes to "hold", or until a signal. */

#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/module.h>

static int set_hold(const char *text, const struct kernel_param *parameter)
{
	unsigned int milliseconds;
	int err;

	err = kstrtouint(text, 0, &milliseconds);
	if (err)
		return err;
	mmap_write_lock(current->mm);
	msleep_interruptible(milliseconds);
	mmap_write_unlock(current->mm);
	return 0;
}

static const struct kernel_param_ops hold_ops = { .set = set_hold };
module_param_cb(hold, &hold_ops, NULL, 0200);

MODULE_DESCRIPTION("Keeps an address space busy, for the tests of profctl");
MODULE_LICENSE("GPL");
