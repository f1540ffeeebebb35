/* SPDX-License-Identifier: MIT */
/* What --locks keeps in a journal, and in a profile. */
#ifndef LOCKS_FORMAT_H
#define LOCKS_FORMAT_H

#include "journal/format.h"

#define LOCK_WAITS "lock_waits"
#define LOCK_TIME "lock_time"
/* 1 for each step of a cycle, at the stack that took a lock while it held the one before. */
#define LOCK_CYCLE_STEPS "lock_cycle_steps"

#define LABEL_LOCK "lock" /* text: the kind */
#define LABEL_CYCLE "cycle" /* number, from 1 in each process */
#define LABEL_STEP "step" /* number, from 1 */
#define LABEL_HELD "held" /* text: a lock's address */
#define LABEL_TAKEN "taken" /* the same */

enum {
	JOURNAL_LOCK_SITE = JOURNAL_LOCKS_BASE,
	JOURNAL_LOCK_WAITER,
	JOURNAL_LOCK_ORDER,
};

enum lock_kind {
	LOCK_KIND_MUTEX,
	LOCK_KIND_READ,
	LOCK_KIND_WRITE,
	LOCK_KIND_CONDITION,
	LOCK_KIND_SPIN,
	LOCK_KIND_SEMAPHORE,
	LOCK_KIND_BARRIER,
	LOCK_KIND_FUTEX,
	LOCK_KIND_FILE,
	NR_LOCK_KINDS
};

struct lock_site {
	struct journal_record record;
	struct lock_key {
		uint32_t stack;
		uint32_t thread;
		uint64_t kind; /* enum lock_kind */
	} key;
	int64_t waits; /* begun */
	int64_t ns; /* of those that have ended */
};

/* A thread's wait in progress, which in a deadlock never ends. */
struct lock_waiter {
	struct journal_record record;
	uint64_t since_ns;
	uint32_t site; /* 0 while it does not wait */
};

/* A lock, and how it is held or wanted. */
struct lock_use {
	uint64_t address;
	uint32_t serial; /* tells apart the locks that have been at that address */
	uint32_t kind; /* enum lock_kind */
};

struct lock_order {
	struct journal_record record;
	struct lock_pair {
		struct lock_use held;
		struct lock_use taken;
	} key;
	/* Where it first happened. */
	uint32_t stack;
	uint32_t thread;
};

#endif
