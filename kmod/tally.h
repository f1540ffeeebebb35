/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's two tables: one that ticks go to, and one that stands still to be read. */
#ifndef PROFCTL_TALLY_H
#define PROFCTL_TALLY_H

#include <linux/mutex.h>
#include <linux/rcupdate.h>

#include "table.h"

struct profctl_session;

/**
 * struct profctl_tally - all of a session's ticks
 * @active: the one of @tables that is counted into; the other is the frozen one
 * @room_lock: held to grow or reset a table, which the worker does without the session's lock
 * @tables: together they hold the ticks since the last discard
 * @frozen_in_use: the frozen table has not been reset since it was active
 * @on_since: the start of the span that the active table's on_ns lacks, or 0 while off
 * @discard_epoch: the active table's epoch at the last discard
 * @scratch: for one path while tables are merged
 *
 * Changed under the session's lock.
 */
struct profctl_tally {
	struct profctl_table __rcu *active;
	struct profctl_table tables[2];
	struct mutex room_lock;
	bool frozen_in_use;
	u64 on_since;
	u64 discard_epoch;
	struct profctl_scratch *scratch;
};

int profctl_tally_init(struct profctl_session *session);
void profctl_tally_destroy(struct profctl_session *session);
void profctl_tally_set_on(struct profctl_session *session, bool on);
void profctl_tally_care(struct profctl_session *session);
void profctl_tally_freeze(struct profctl_session *session);
void profctl_tally_discard_frozen(struct profctl_session *session);
void profctl_tally_clear(struct profctl_session *session);
struct profctl_table *profctl_tally_frozen(struct profctl_session *session);
void profctl_tally_describe_frozen(struct profctl_session *session, struct profctl_status *status);
void profctl_tally_describe_live(struct profctl_session *session, struct profctl_status *status);

/* It stays the active one, as far as readers can tell, until preemption is enabled again. */
static inline struct profctl_table *profctl_tally_active(struct profctl_tally *tally)
{
	return rcu_dereference_sched(tally->active);
}

#endif
