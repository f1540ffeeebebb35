/* SPDX-License-Identifier: GPL-2.0-only */
/* Apart from tick.h, since the versions of the exported symbols follow what hook.c includes. */
#ifndef PROFCTL_HOOKS_H
#define PROFCTL_HOOKS_H

#include <linux/types.h>

struct pt_regs;

u64 profctl_hooks_run(struct pt_regs *regs, u64 weight);

#endif
