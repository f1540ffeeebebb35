/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROFCTL_UPKEEP_H
#define PROFCTL_UPKEEP_H

#include <linux/workqueue.h>

struct profctl_session;

/**
 * struct profctl_upkeep - what keeps a session able to take new ticks, though nobody dumps it
 * @work: runs every so often while the session is on
 * @tidied_ns: when room was last made for code and excerpts; under the session's lock
 * @tidied_epoch: the active table's just after that. Code that has had no tick since is cold.
 */
struct profctl_upkeep {
	struct delayed_work work;
	u64 tidied_ns;
	u64 tidied_epoch;
};

void profctl_upkeep_prepare(struct profctl_upkeep *upkeep);

/* Has it run soon. In any context that may sleep. */
void profctl_upkeep_wake(struct profctl_session *session);

/* Nothing wakes it any more. The caller may hold the session's locks. */
void profctl_upkeep_stop(struct profctl_session *session);

#endif
