/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a user address into a code module and an offset. */
#ifndef PROFCTL_RESOLVE_H
#define PROFCTL_RESOLVE_H

#include <linux/mmap_lock.h>

#include "recent.h"

/* A copy of all of a process's mappings, in order, that outlives it. */
struct profctl_layout {
	size_t capacity;
	size_t count;
	struct profctl_mapping mappings[];
};

/* What was mapped at an address when the tick looked, to be compared when the worker looks. */
struct profctl_witness {
	const struct inode *inode; /* compared, never followed */
	pgoff_t index;
	bool anonymous;
};

enum profctl_method {
	PROFCTL_BY_RECENT, /* in a tick that has needed nothing more so far */
	PROFCTL_BY_VMA, /* in a tick that got mmap_lock */
	PROFCTL_BY_PAGE, /* in a tick that did not, or may not try */
	PROFCTL_BY_WORKER, /* with mmap_lock, and able to add code modules */
	PROFCTL_BY_LAYOUT,
};

/**
 * struct profctl_space - an address space, open for lookups
 * @last: the result of the last lookup
 * @session: the session
 * @table: the table that the results are for
 * @method: how addresses are looked up
 * @mm: unless BY_LAYOUT
 * @recent: in a tick, unless it is NULL
 * @layout: with BY_LAYOUT
 * @process: with BY_WORKER
 */
struct profctl_space {
	struct profctl_mapping last;
	struct profctl_session *session;
	const struct profctl_table *table;
	enum profctl_method method;
	struct mm_struct *mm;
	struct profctl_recent *recent;
	const struct profctl_layout *layout;
	const struct profctl_process *process;
};

void profctl_space_open_later(struct profctl_space *space, struct profctl_session *session,
			      const struct profctl_table *table, struct mm_struct *mm,
			      const struct profctl_process *process);
void profctl_space_open_layout(struct profctl_space *space, struct profctl_session *session,
			       const struct profctl_table *table,
			       const struct profctl_layout *layout);
int profctl_space_look_up(struct profctl_space *space, unsigned long address);

struct profctl_layout *profctl_layout_copy(struct profctl_space *space);
void profctl_layout_free(struct profctl_session *session, struct profctl_layout *layout);

void profctl_process_of_current(struct profctl_process *process);
void profctl_witness_take(struct profctl_witness *witness, unsigned long address);
bool profctl_witness_agrees(const struct profctl_witness *witness, struct mm_struct *mm,
			    unsigned long address);

static inline void profctl_space_open_current(struct profctl_space *space,
					      struct profctl_session *session,
					      struct profctl_recent __percpu *recent,
					      const struct profctl_table *table)
{
	space->last.length = 0;
	space->last.start = 0;
	space->session = session;
	space->table = table;
	space->method = PROFCTL_BY_RECENT;
	space->mm = current->mm;
	space->recent = profctl_recent_open(recent, space->mm, table);
}

static inline void profctl_space_close(struct profctl_space *space)
{
	if (space->method == PROFCTL_BY_VMA)
		mmap_read_unlock(space->mm);
}

/*
 * Leaves the mapping of @address in space->last and returns 0. Otherwise -EFAULT: no code is
 * there. -EAGAIN: only the worker can tell. -ENOSPC: there is no room for its code module.
 */
static inline int profctl_resolve(struct profctl_space *space, unsigned long address)
{
	if (address - space->last.start < space->last.length)
		return 0;
	return profctl_space_look_up(space, address);
}

#endif
