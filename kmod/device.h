/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROFCTL_DEVICE_H
#define PROFCTL_DEVICE_H

int profctl_device_init(void);
void profctl_device_exit(void);

#endif
