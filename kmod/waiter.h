/* SPDX-License-Identifier: GPL-2.0-only */
/* Waits for busy address spaces on behalf of deferred ticks. */
#ifndef PROFCTL_WAITER_H
#define PROFCTL_WAITER_H

#include <linux/types.h>

struct profctl_deferred;
struct profctl_session;

int profctl_waiters_init(void);
void profctl_waiters_exit(void);
bool profctl_waiter_add(struct profctl_deferred *tick);
void profctl_waiters_give_up(struct profctl_session *session);

#endif
