/* SPDX-License-Identifier: GPL-2.0-only */
/* The few mappings that a deferred tick can need, noted so that they outlive its process. */
#ifndef PROFCTL_LAYOUT_H
#define PROFCTL_LAYOUT_H

#include "recent.h"

struct profctl_deferred;

/* Until the worker has been here, code that is new to the session has only a @sighting. */
struct profctl_place {
	struct profctl_mapping mapping;
	struct profctl_sighting *sighting;
};

/* What brk() has given a process. */
struct profctl_heap {
	unsigned long start;
	unsigned long end;
};

static inline struct profctl_heap profctl_heap_of(const struct mm_struct *mm)
{
	return (struct profctl_heap){ READ_ONCE(mm->start_brk), READ_ONCE(mm->brk) };
}

/* In no order. A mapping whose code module is NULL has found no room. */
struct profctl_layout {
	unsigned int count;
	unsigned int capacity;
	struct profctl_place *places;
	/* A bit for each place that may yet prove to be moved text, which its pages do not show. */
	u64 in_doubt;
	struct profctl_heap heap;
};

void profctl_layout_survey(struct profctl_deferred *tick);
void profctl_layout_add_codes(struct profctl_deferred *tick);
const struct profctl_mapping *profctl_layout_find(const struct profctl_layout *layout,
						  unsigned long address);

#endif
