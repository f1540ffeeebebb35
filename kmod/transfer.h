/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Bulk copies for a verb that holds session->table_lock and session->lock. A fault on the caller's
 * buffer, or a large allocation in its cgroup, takes as long as the caller likes, so session->lock
 * is dropped for those. After -ENOENT the lock is held again, but the session has been freed
 * meanwhile and its memory is gone.
 */
#ifndef PROFCTL_TRANSFER_H
#define PROFCTL_TRANSFER_H

#include <linux/types.h>

struct profctl_session;

/* As profctl_budget_alloc(). */
void *profctl_transfer_alloc(struct profctl_session *session, size_t size);

/* @to may be the session's memory. */
int profctl_transfer_in(struct profctl_session *session, void *to, const void __user *from,
			size_t size);

/* @from may not. */
int profctl_transfer_out(struct profctl_session *session, void __user *to, const void *from,
			 size_t size);

#endif
