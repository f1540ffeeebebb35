// SPDX-License-Identifier: GPL-2.0-only
/* profctl: counts program-counter ticks by code module. Start reading at tick.c. */

#include <linux/module.h>

#include "arch.h"
#include "budget.h"
#include "device.h"
#include "netlink.h"
#include "scout.h"
#include "session.h"
#include "version.h"
#include "waiter.h"

struct workqueue_struct *profctl_workqueue __ro_after_init;

static int __init profctl_init(void)
{
	int err;

	err = profctl_probes_find_tracepoints();
	if (err)
		return err;
	err = profctl_kernel_find_image();
	if (err)
		return err;

	profctl_arch_init();
	/* Deferred ticks live off a small reserve until the worker has run. */
	profctl_workqueue = alloc_workqueue("profctl", WQ_HIGHPRI | WQ_UNBOUND, 0);
	if (!profctl_workqueue)
		return -ENOMEM;
	err = profctl_budgets_init();
	if (err)
		goto err_workqueue;
	err = profctl_volumes_init();
	if (err)
		goto err_budgets;
	err = profctl_waiters_init();
	if (err)
		goto err_volumes;
	err = profctl_scouts_init();
	if (err)
		goto err_waiters;
	err = profctl_sources_init();
	if (err)
		goto err_scouts;
	err = profctl_netlink_init();
	if (err)
		goto err_sources;
	err = profctl_device_init();
	if (err)
		goto err_netlink;
	return 0;

err_netlink:
	profctl_netlink_exit();
err_sources:
	profctl_sources_exit();
err_scouts:
	profctl_scouts_exit();
err_waiters:
	profctl_waiters_exit();
err_volumes:
	profctl_volumes_exit();
err_budgets:
	profctl_budgets_exit();
err_workqueue:
	destroy_workqueue(profctl_workqueue);
	return err;
}

/* Each session holds the module, so there is none. */
static void __exit profctl_exit(void)
{
	profctl_device_exit();
	profctl_netlink_exit();
	profctl_sources_exit();
	profctl_scouts_exit();
	profctl_waiters_exit();
	profctl_volumes_exit();
	profctl_budgets_exit();
	destroy_workqueue(profctl_workqueue);
}

module_init(profctl_init);
module_exit(profctl_exit);
MODULE_DESCRIPTION("Program-counter tick tables by code module");
MODULE_LICENSE("GPL");
MODULE_VERSION(PROFCTL_VERSION);
