/* SPDX-License-Identifier: MIT */
/* Wall time added up by what a thread did, and where in the program's own code. */
#ifndef VIEWS_WAIT_GROUPS_H
#define VIEWS_WAIT_GROUPS_H

#include "profile/waits.h"
#include "views/leader.h"
#include "views/selection.h"

/* Texts are the profile's, and NULL where there is no such label. */
struct wait_waker {
	const char *thread;
	const char *function;

	/* 0 if several threads have the name. */
	int64_t tid;
	int64_t weight;
};

struct wait_group {
	/* Its threads did nothing but wait for work. */
	uint64_t is_idle;
	uint64_t state;
	const char *reason;
	const char *call;
	const struct frame *frame;

	struct amount amount;
	unsigned int nr_threads;
	GPtrArray *samples;
	struct leader own; /* by the nearest own function */
	/* Who ended most of it; all 0 if that is not known of any. */
	struct wait_waker waker;
};

/* Idle threads' come last, and else the longest first. */
GPtrArray *wait_groups_of(struct selection *selection);

/*
 * Who asked for a wait: the level of the innermost frame outside the standard libraries, or else of
 * one outside the kernel, or 0.
 */
unsigned int wait_asker_level(const struct selection *selection, struct frames stack);

#endif
