/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's three tables, which take turns at being counted into and at being read. */
#ifndef PROFCTL_TALLY_H
#define PROFCTL_TALLY_H

#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

#include "archive.h"

/**
 * struct profctl_tally - all of a session's ticks since the last discard
 * @active: the one of @tables that is counted into
 * @archive: the one that has all older ticks. It stands still, and is what a dump reads.
 * @standby: the third, which is empty unless @has_previous
 * @tables: all of one capacity
 * @has_previous: @standby was the active one last, and may still get ticks that were deferred
 * @needs_grace: and ticks that had begun, until @grace has passed
 * @grace: a cookie of RCU's
 * @has_folded: the archive has had to make room; also read without a lock
 * @room_lock: held to grow or reset a table, which the worker does without the session's locks
 * @books_lock: held to change the tables' times and to move their ledgers, and to add those up
 * @on_since: the start of the span that the active table's on_ns lacks, or 0 while off
 * @discard_epoch: the active table's epoch at the last discard
 *
 * The tables change places under both of the session's locks.
 */
struct profctl_tally {
	struct profctl_table __rcu *active;
	struct profctl_table *archive;
	struct profctl_table *standby;
	struct profctl_table tables[3];
	bool has_previous;
	bool needs_grace;
	unsigned long grace;
	bool has_folded;
	struct mutex room_lock;
	spinlock_t books_lock; /* see above */
	u64 on_since;
	u64 discard_epoch;
};

int profctl_tally_init(struct profctl_session *session);
void profctl_tally_destroy(struct profctl_session *session);
void profctl_tally_set_on(struct profctl_session *session, bool on);
void profctl_tally_care(struct profctl_session *session);
struct profctl_table *profctl_tally_locked_active(struct profctl_session *session);

/* These take both of the session's locks for granted, and that no snapshot is held. */
void profctl_tally_file_previous(struct profctl_session *session);
void profctl_tally_fold(struct profctl_session *session, struct profctl_fold fold);
void profctl_tally_turn_over(struct profctl_session *session);
void profctl_tally_freeze(struct profctl_session *session);
void profctl_tally_discard_archive(struct profctl_session *session);
void profctl_tally_clear(struct profctl_session *session);

void profctl_tally_describe_archive(struct profctl_session *session, struct profctl_status *status);
void profctl_tally_describe_live(struct profctl_session *session, struct profctl_status *status);

/* It stays the active one, as far as readers can tell, until preemption is enabled again. */
static inline struct profctl_table *profctl_tally_active(struct profctl_tally *tally)
{
	return rcu_dereference_sched(tally->active);
}

#endif
