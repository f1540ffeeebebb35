/* SPDX-License-Identifier: MIT */
/* The records of traced calls: a tree of counters for each thread and, for a timeline, a log. */
#ifndef CALLS_FORMAT_H
#define CALLS_FORMAT_H

#include "journal/format.h"

/* The value of TRACER_VARIABLE with which calls are logged as well as counted. */
#define CALLS_LEVEL_FULL "full"

/* How many events a process may log, in decimal. Unset, there is no timeline. */
#define CALLS_MAX_EVENTS_VARIABLE "PROFCTL_MAX_EVENTS"

/* Calls below this level of the tree all hang side by side under one CALLS_DEEPER. */
#define CALLS_TREE_DEPTH 512

enum {
	CALLS_TRACK = JOURNAL_CALLS_BASE,
	CALLS_NODE,
	CALLS_METHOD,
	CALLS_CHUNK,
};

/* The comments say what a node's @what refers to. */
enum calls_kind {
	CALLS_ROOT, /* the CALLS_TRACK */
	CALLS_FUNCTION, /* a JOURNAL_FRAME */
	CALLS_JAVA, /* a CALLS_METHOD */
	CALLS_BLOCK, /* a JOURNAL_TEXT */
	CALLS_MARK, /* a JOURNAL_TEXT */
	CALLS_DEEPER, /* nothing */
};

/*
 * Where one thread is in its tree. A thread that has ended leaves both to the next. Java's virtual
 * threads may all be in one tree, whose root refers to the track of the first.
 */
struct calls_track {
	struct journal_record record;
	uint32_t thread; /* as from events_thread_label() */
	uint32_t current; /* the node whose time has been running since @since_ns */
	uint64_t since_ns;
	uint64_t unlogged; /* events past the cap */
};

struct calls_node_key {
	uint32_t parent;
	uint32_t kind; /* enum calls_kind */
	uint32_t what;
	uint32_t unused;
};

/* One distinct stack. It comes after its parent. The writer keeps more behind these fields. */
struct calls_node {
	struct journal_record record;
	struct calls_node_key key;
	int64_t calls;
	int64_t self_ns;
};

struct calls_method {
	struct journal_record record;
	uint64_t id; /* the jmethodID */
	/* Texts. @name is stored last. */
	uint32_t name;
	uint32_t class_name;
	uint32_t file;
	uint32_t modifiers; /* such as "static synchronized" */
	uint32_t traced; /* its class passes the filter */
};

/* Timers need not nest with calls, so each of the two has a lane, with depths of its own. */
enum calls_lane {
	CALLS_LANE_CALLS,
	CALLS_LANE_BLOCKS,
	CALLS_LANE_MARKS,
	/* No lane: the thread's log ends here because of the cap. */
	CALLS_LANE_CAPPED,
};

/*
 * Ends all in its lane that began at @depth or deeper, then begins @node there unless that is 0.
 * So whatever part of a log there is, it nests.
 */
struct calls_event {
	uint64_t time_ns; /* stored last; 0 in a slot that was never filled */
	uint32_t node;
	uint32_t depth : 30;
	uint32_t lane : 2;
};

/* A stretch of one thread's log. */
struct calls_chunk {
	struct journal_record record;
	uint32_t thread; /* a JOURNAL_THREAD */
	uint32_t first; /* the log's first chunk, or 0 in that one */
	uint32_t capacity;
	uint32_t used; /* may run past @capacity */
	struct calls_event events[];
};

#endif
