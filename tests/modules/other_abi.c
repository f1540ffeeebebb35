// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for a later profctl.ko with another interface: it answers only the version. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "../../include/uapi/linux/profctl.h"

static long other_ioctl(struct file *file, unsigned int request, unsigned long argument)
{
	static const struct profctl_version version = {
		.size = sizeof(version),
		.abi = PROFCTL_ABI_VERSION + 1,
		.release = "99.0.0",
	};

	if (request != PROFCTL_IOC_VERSION)
		return -ENOTTY;
	return copy_to_user((void __user *)argument, &version, sizeof(version)) ? -EFAULT : 0;
}

static const struct file_operations other_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = other_ioctl,
};

static struct miscdevice other_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = PROFCTL_DEVICE_NAME,
	.fops = &other_operations,
};

module_misc_device(other_device);
MODULE_DESCRIPTION("The profctl device with another interface");
MODULE_LICENSE("GPL");
