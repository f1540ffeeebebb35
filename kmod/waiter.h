/* SPDX-License-Identifier: GPL-2.0-only */
/* Waits for busy address spaces, so that nothing else has to. */
#ifndef PROFCTL_WAITER_H
#define PROFCTL_WAITER_H

#include <linux/list.h>

struct mm_struct;
struct profctl_session;

int profctl_waiters_init(void);
void profctl_waiters_exit(void);

/* Both need defer->lock. */
bool profctl_waiter_add(struct profctl_session *session, struct mm_struct *mm,
			struct list_head *tick);
void profctl_waiters_settle(struct profctl_session *session);

#endif
