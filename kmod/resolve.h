/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a user address into a code module and an offset. */
#ifndef PROFCTL_RESOLVE_H
#define PROFCTL_RESOLVE_H

#include <linux/mm.h>

#include "layout.h"
#include "tick.h"

enum profctl_method {
	PROFCTL_BY_RECENT, /* in a tick that has needed nothing more so far */
	PROFCTL_BY_VMA, /* in a tick that got mmap_lock */
	PROFCTL_BY_PAGE, /* in a tick that did not, or may not try */
	PROFCTL_BY_LAYOUT, /* in the worker */
};

/**
 * struct profctl_space - an address space, open for lookups
 * @last: the result of the last lookup, until the next
 * @session: the session
 * @table: in a tick: the table that the results are for
 * @task: in a tick: whose it is
 * @method: how addresses are looked up
 * @recent: in a tick; else NULL
 * @layout: with BY_LAYOUT
 */
struct profctl_space {
	const struct profctl_mapping *last;
	struct profctl_session *session;
	const struct profctl_table *table;
	const struct task_struct *task;
	enum profctl_method method;
	struct profctl_recent *recent;
	const struct profctl_layout *layout;
};

enum profctl_module_kind profctl_identify(const struct vm_area_struct *vma,
					  struct profctl_mapping *mapping, struct profctl_key *key);
bool profctl_space_try_lock(struct profctl_space *space);
int profctl_space_search(struct profctl_space *space, unsigned long address);

static inline void profctl_space_open_layout(struct profctl_space *space,
					     struct profctl_session *session,
					     const struct profctl_layout *layout)
{
	*space = (struct profctl_space){
		.session = session,
		.method = PROFCTL_BY_LAYOUT,
		.layout = layout,
	};
}

static inline void profctl_space_open_current(struct profctl_space *space,
					      struct profctl_session *session,
					      struct profctl_recent *recent,
					      const struct profctl_sample *sample)
{
	space->session = session;
	space->table = sample->table;
	space->task = sample->task;
	space->method = PROFCTL_BY_RECENT;
	space->recent = recent;
}

static inline void profctl_space_close(struct profctl_space *space)
{
	if (space->method == PROFCTL_BY_VMA)
		mmap_read_unlock(current->mm);
}

#endif
