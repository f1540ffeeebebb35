/* SPDX-License-Identifier: MIT */
/*
 * The records in which a program keeps its timers. Under record they lie in its journal. A snapshot,
 * which is how a program hands them to "profctl report", is TIMERS_MAGIC and then a copy of each.
 *
 * They refer to each other by number, and only to earlier ones. A program may be linked with an
 * older libprofctl than the profctl that reads them, so nothing here changes its meaning.
 *
 * Times are in units of the process's clock. Only a record's own thread writes to it, a word at a
 * time, so others can copy it word by word while that thread runs.
 */
#ifndef TIMERS_FORMAT_H
#define TIMERS_FORMAT_H

#include "journal/format.h"
#include "timers/measures.h"

#define TIMERS_MAGIC "PCTIMER1"
#define TIMERS_MAGIC_SIZE 8
#define TIMERS_HOST_SIZE 72

enum timers_type {
	TIMERS_PROCESS = JOURNAL_TIMERS_BASE,
	TIMERS_NAME,
	TIMERS_THREAD,
	TIMERS_NODE,
	TIMERS_WARNING, /* a struct journal_text */
	TIMERS_COMMAND, /* the same, with a NUL after each argument; in snapshots only */
	TIMERS_END_OF_TYPES
};

struct timers_process {
	struct journal_record record;
	uint32_t pid;
	int32_t rank; /* -1 if there is none */
	uint64_t measures; /* a bit for each that was asked for */
	double unit_ns;
	double overhead; /* of one start and stop */
	uint64_t start_ns; /* since the Unix epoch */
	uint64_t start;
	uint64_t end; /* of the process or the snapshot; 0 if it did not get there */
	uint64_t resets;
	uint64_t last_reset;
	char name[JOURNAL_NAME_SIZE];
	char host[TIMERS_HOST_SIZE];
};

struct timers_name {
	struct journal_record record;
	uint32_t number; /* from 0 */
	char text[];
};

struct timers_thread {
	struct journal_record record;
	uint32_t number; /* from 0 */
	uint32_t tid;
	uint64_t measures; /* those of the process that work in this thread */
	uint64_t resets; /* if the process has had more, the thread has yet to zero its nodes */
	char name[JOURNAL_NAME_SIZE];
};

/* A timer of one thread, under one chain of enclosing timers. */
struct timers_node {
	struct journal_record record;
	uint32_t thread;
	uint32_t name;
	uint32_t number; /* from 1 in each thread */
	uint32_t parent; /* 0 for none */
	uint64_t region; /* labels its ticks: a hash of the names in the chain, never 0 */
	uint64_t recursions;
	uint64_t calls; /* outermost ones, with the one that is open */
	uint64_t open;
	uint64_t wall; /* this and the next two are of the calls that have ended */
	uint64_t min; /* UINT64_MAX before the first */
	uint64_t max;
	uint64_t stamp; /* of the latest start or stop */
	uint64_t amounts[]; /* one for each measure of the process but wall time, in order */
};

static inline unsigned int timers_nr_amounts(uint64_t measures)
{
	return __builtin_popcountll(measures & ~MEASURE_BIT(MEASURE_WALL));
}

/* Only for a measure that is among @measures. */
static inline unsigned int timers_amount_index(uint64_t measures, enum timer_measure measure)
{
	return timers_nr_amounts(measures & (MEASURE_BIT(measure) - 1));
}

/* The counters of two CPUs may differ by a little. */
static inline uint64_t timers_elapsed(uint64_t from, uint64_t to)
{
	return to > from ? to - from : 0;
}

/* All but the amounts. A call that is open counts as started at @when. */
static inline void timers_node_reset(struct timers_node *node, uint64_t when)
{
	__atomic_store_n(&node->recursions, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&node->calls, node->open, __ATOMIC_RELAXED);
	__atomic_store_n(&node->wall, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&node->min, UINT64_MAX, __ATOMIC_RELAXED);
	__atomic_store_n(&node->max, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&node->stamp, when, __ATOMIC_RELAXED);
}

/* For a copy: counts its open call up to @now. That call is the shortest only if it is alone. */
static inline void timers_node_settle(struct timers_node *node, uint64_t now)
{
	uint64_t running = node->open ? timers_elapsed(node->stamp, now) : 0;

	node->wall += running;
	if (node->max < running)
		node->max = running;
	if (node->min == UINT64_MAX)
		node->min = running;
}

#endif
