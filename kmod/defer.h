/* SPDX-License-Identifier: GPL-2.0-only */
/* Ticks that could not be finished on the spot. */
#ifndef PROFCTL_DEFER_H
#define PROFCTL_DEFER_H

#include <linux/list.h>
#include <linux/llist.h>
#include <linux/mutex.h>

#include "copy.h"
#include "layout.h"
#include "tick.h"
#include "witness.h"

/**
 * struct profctl_deferred - a deferred tick, which has one owner at a time
 * @queued: its place in a scout's queue, and then in the worker's
 * @list: its place with a waiter, or among those that wait for a table
 * @session: the session
 * @sample: how far it has got
 * @stack: a copy of the user stack, if that is wanted
 * @instruction: the word at the cursor, which tells how far generated code has built its frame
 * @callers: a copy of the sample's callers, while nobody works on it
 * @layout: the mappings that it can need
 * @mm: until it is handed over to the worker; held by mmgrab(), which keeps nothing mapped
 * @witness: what was at the address that it stopped at
 * @process: until the worker has taken it up
 * @waits_since: when it was given to a waiter
 * @waits_for: the code whose unwind table it waits for
 */
struct profctl_deferred {
	struct llist_node queued;
	struct list_head list;
	struct profctl_session *session;
	struct profctl_sample sample;
	struct profctl_copy stack;
	struct profctl_word instruction;
	struct profctl_copy callers;
	struct profctl_layout layout;
	struct mm_struct *mm;
	struct profctl_witness witness;
	struct profctl_process process;
	u64 waits_since;
	const struct profctl_code *waits_for;
};

/**
 * struct profctl_defer - a session's deferred ticks
 * @pool: room for the ticks, and for their copies
 * @unsurveyed: those that scouts and waiters have, for the odd and the even table
 * @surveyed: those that they have handed over, and the worker has not seen
 * @waiters_lock: guards @waiters and their ticks
 * @waiters: a list of what waits for busy address spaces
 * @lock: held while any is finished, and guards what follows and the upkeep of @pool
 * @waiting: those that wait for an unwind table
 * @lent: how many of the pool's objects they have
 * @scratch: for the stack of the one that is worked on
 */
struct profctl_defer {
	struct profctl_pool pool;
	atomic_t unsurveyed[2];
	struct llist_head surveyed;
	spinlock_t waiters_lock; /* see above */
	struct list_head waiters;
	struct mutex lock; /* see above */
	struct list_head waiting;
	unsigned int lent;
	struct profctl_scratch *scratch;
};

void profctl_defer_prepare(struct profctl_defer *defer);
int profctl_defer_init(struct profctl_session *session);
void profctl_defer_destroy(struct profctl_session *session);

bool profctl_defer_sample(struct profctl_session *session, struct profctl_sample *sample,
			  const struct profctl_code *without_table, unsigned int max_pieces);
bool profctl_defer_is_crowded(const struct profctl_defer *defer);
void profctl_defer_hand_over(struct profctl_deferred *tick);
void profctl_defer_run(struct profctl_session *session);
void profctl_defer_drain(struct profctl_session *session, const struct profctl_table *table);
void profctl_defer_resume(struct profctl_session *session);
void profctl_defer_finish(struct profctl_session *session, const struct profctl_table *table);

#endif
