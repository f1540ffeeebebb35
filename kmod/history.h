/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's history: which of the archive's ticks were taken in each of the last slices. */
#ifndef PROFCTL_HISTORY_H
#define PROFCTL_HISTORY_H

#include <linux/list.h>

#include "table.h"

struct profctl_session;

struct profctl_history_slice {
	struct list_head list;
	struct profctl_slice info;
	struct profctl_count counts[];
};

/**
 * struct profctl_history - changed under both of the session's locks
 * @slices: the oldest first
 * @size: their bytes
 * @limit: the most that @size may be, which has been claimed of the budget
 * @gone_until: the end of the newest slice that is no longer held, or 0
 * @folded_until: and of the newest that has lost detail since it ended
 *
 * The last two are read without a lock.
 */
struct profctl_history {
	struct list_head slices;
	size_t size;
	size_t limit;
	u64 gone_until;
	u64 folded_until;
};

int profctl_history_init(struct profctl_session *session);
void profctl_history_clear(struct profctl_session *session);

/* Both take a PROFCTL_MOVE_* word for each node that has ticks. */
void profctl_history_add(struct profctl_session *session, const struct profctl_table *table,
			 const u32 *moves);
void profctl_history_follow(struct profctl_history *history, const u32 *moves);

void profctl_history_describe(const struct profctl_session *session, u64 end_ns,
			      struct profctl_status *status);

#endif
