/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A module that spins in the function SPIN for as many milliseconds as are written to its parameter
 * "spin", and with interrupts off for those written to "spin_masked". Two modules are built from
 * this, so that one fits where the other was.
 */
#include <linux/jiffies.h>
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#define MASKED_MS 10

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

static int set_spin_masked(const char *text, const struct kernel_param *parameter)
{
	static DEFINE_RAW_SPINLOCK(lock);
	unsigned int milliseconds, spent;
	unsigned long flags;
	ktime_t end;
	int err;

	err = kstrtouint(text, 0, &milliseconds);
	if (err)
		return err;
	for (spent = 0; spent < milliseconds; spent += MASKED_MS) {
		raw_spin_lock_irqsave(&lock, flags);
		/* Not mdelay(), which is only as right as its calibration on a busy host. */
		end = ktime_add_ms(ktime_get(), MASKED_MS);
		while (ktime_before(ktime_get(), end))
			cpu_relax();
		raw_spin_unlock_irqrestore(&lock, flags);
		cond_resched();
	}
	return 0;
}

static const struct kernel_param_ops spin_masked_ops = { .set = set_spin_masked };
module_param_cb(spin_masked, &spin_masked_ops, NULL, 0200);

MODULE_DESCRIPTION("Spins on request, for the tests of profctl");
MODULE_LICENSE("GPL");
