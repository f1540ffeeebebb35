/* SPDX-License-Identifier: GPL-2.0-only */
/* Ticks that could not be finished on the spot. */
#ifndef PROFCTL_DEFER_H
#define PROFCTL_DEFER_H

#include <linux/list.h>
#include <linux/llist.h>
#include <linux/mutex.h>

#include "pool.h"

struct profctl_code;
struct profctl_frame;
struct profctl_sample;
struct profctl_session;
struct profctl_table;

/**
 * struct profctl_defer - a session's deferred ticks
 * @queued: those that the worker has not seen; each holds its address space
 * @records: room for the ticks
 * @pages: room for copies of their stacks
 * @lock: held while any is worked on, and guards what follows
 * @waiters: a list of what waits for busy address spaces, each with its ticks
 * @waiting: those that wait for an unwind table; each holds only copies
 * @nr_waiting: their number
 * @layout_memory: bytes of their layouts
 * @batch_start: when work began on the ticks in hand
 * @callers: room for the stack of the one that is worked on
 */
struct profctl_defer {
	struct llist_head queued;
	struct profctl_pool records;
	struct profctl_pool pages;
	struct mutex lock;
	struct list_head waiters;
	struct list_head waiting;
	unsigned int nr_waiting;
	size_t layout_memory;
	u64 batch_start;
	struct profctl_frame *callers;
};

void profctl_defer_prepare(struct profctl_defer *defer);
int profctl_defer_init(struct profctl_session *session);
void profctl_defer_destroy(struct profctl_session *session);

bool profctl_defer_sample(struct profctl_session *session, struct profctl_sample *sample,
			  const struct profctl_code *without_table);
void profctl_defer_run(struct profctl_session *session);
void profctl_defer_drain(struct profctl_session *session);
void profctl_defer_unblock(struct profctl_session *session, struct list_head *ticks, bool locked);
void profctl_defer_resume(struct profctl_session *session);
void profctl_defer_finish(struct profctl_session *session, const struct profctl_table *table);

#endif
