// SPDX-License-Identifier: GPL-2.0-only

#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "session.h"
#include "transfer.h"

/* Small enough to stay in memory from being faulted in until it is copied. */
#define CHUNK_SIZE SZ_64K

static void step_aside(struct profctl_session *session)
{
	lockdep_assert_held(&session->table_lock);

	mutex_unlock(&session->lock);
}

static int step_back(struct profctl_session *session, size_t bytes_left)
{
	mutex_lock(&session->lock);
	if (!session->live)
		return -ENOENT;
	if (bytes_left)
		return -EFAULT;
	return fatal_signal_pending(current) ? -EINTR : 0;
}

void *profctl_transfer_alloc(struct profctl_session *session, size_t size)
{
	void *memory;
	int err;

	step_aside(session);
	memory = profctl_budget_alloc(&session->budget, size);
	err = step_back(session, 0);
	if (!err)
		return memory;
	profctl_budget_free(&session->budget, memory, size);
	return ERR_PTR(err);
}

int profctl_transfer_in(struct profctl_session *session, void *to, const void __user *from,
			size_t size)
{
	size_t done = 0;
	int err = 0;

	while (!err && done < size) {
		size_t part = min_t(size_t, size - done, CHUNK_SIZE);

		if (copy_from_user_nofault(to + done, from + done, part)) {
			step_aside(session);
			err = step_back(session, fault_in_readable(from + done, part));
		} else {
			done += part;
		}
		cond_resched();
	}
	return err;
}

int profctl_transfer_out(struct profctl_session *session, void __user *to, const void *from,
			 size_t size)
{
	if (!copy_to_user_nofault(to, from, size))
		return 0;
	step_aside(session);
	return step_back(session, copy_to_user(to, from, size));
}
