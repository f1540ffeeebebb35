/* SPDX-License-Identifier: MIT */
/*
 * The ioctls of /dev/profctl, for the library and the profctl program. <linux/profctl.h> says what
 * each does. All return -1 with errno on failure, and start again after a signal.
 */
#ifndef LIBPROFCTL_DEVICE_H
#define LIBPROFCTL_DEVICE_H

#include <stddef.h>

#include "libprofctl/options.h"

#define PROFCTL_DEVICE_PATH "/dev/" PROFCTL_DEVICE_NAME

/* Names the session that commands act on by default, and that a program's own calls join. */
#define PROFCTL_SESSION_VARIABLE "PROFCTL_SESSION"

/* EPROTO: the module has another ABI, which @version then describes. */
int profctl_device_check_version(int fd, struct profctl_version *version);

/* Returns a descriptor. ENODEV: no module. EPROTO: as above. */
int profctl_device_open(struct profctl_version *version);

/* Sets @target to a descriptor of the process or cgroup to profile, or to -1 if none is needed. */
int profctl_device_open_target(const struct profctl_options *options, int *target);

/* Closes @target. */
int profctl_device_init(int fd, const struct profctl_options *options, int target);

/* Give @id or @name, and 0 or NULL for the other. */
int profctl_device_attach(int fd, uint32_t id, const char *name);

/* For the requests that take a number, or nothing. */
int profctl_device_call(int fd, unsigned int request, unsigned long argument);

int profctl_device_status(int fd, struct profctl_status *status);

/* Returns the records, for the caller to free(), or NULL. */
void *profctl_device_dump(int fd, uint32_t flags, size_t *length);

int profctl_device_symbol(int fd, uint32_t module, uint64_t offset, struct profctl_symbol *symbol);
int profctl_device_load_table(int fd, struct profctl_load_table load);

#endif
