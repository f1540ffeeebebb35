/* SPDX-License-Identifier: MIT */
/*
 * A track follows one thread through its calls: a stack of those that are open, each with its node
 * in the thread's tree. Only that thread touches it, so counting takes no lock and, unless the
 * tree is shared, no atomic.
 *
 * A signal handler may interrupt any of these calls and make its own. That is safe because it
 * leaves the stack as it found it, and nodes are only ever added.
 */
#ifndef CALLS_TRACK_H
#define CALLS_TRACK_H

#include "arch/stack.h"
#include "calls/log.h"
#include "events/events.h"

/* Deeper calls are still counted, but their time is their caller's and they are not logged. */
#define TRACK_DEPTH 65536
#define TRACK_CACHE_BITS 14

struct node {
	struct calls_node shared;
	uint32_t ref;
	/* With @parent and the kind, what the cache knows it by. */
	uint32_t epoch;
	const void *subject; /* a function's address, or else the record that @what refers to */
	const struct node *parent;
};

/* Where on the machine's stack a call was made. A block has its caller's, without @function. */
struct call_place {
	const void *function;
	uintptr_t sp; /* the function's own, after its prologue */
	const void *return_address;
	const void *entry; /* the code that told of the call; each inlined copy has its own */
#if ARCH_CALLS_BY_LINK_REGISTER
	uintptr_t top; /* of its frame; the stack pointer of its caller */
#endif
};

struct call {
	struct node *node;
	struct call_place place;
};

struct track {
	struct call *top;
	struct call *stack; /* the root comes first */
	struct call *last; /* for which there is room */
	struct node *
		*cache; /* of 1 << TRACK_CACHE_BITS, for any trees; one thread uses it at a time */
	bool shares_tree; /* with tracks that other threads are running */
	struct calls_track *shared;
	uint32_t generation; /* of the journal that it writes to */
	uint32_t blocks; /* open ones */
	uint32_t overflow; /* open calls past TRACK_DEPTH */
	uint32_t lookups; /* under way in the journal */
	struct log log;
	/* The alternate signal stack, once a call has been seen on it. */
	uintptr_t signal_stack;
	size_t signal_stack_size;

	struct track *next; /* in the list of all */
	bool taken;
};

/* The child of a fork finds this zeroed. */
struct track_process {
	uint32_t generation;
	struct track *tracks;
};

extern struct track_process *track_process;
extern EVENTS_TLS struct track *track_own;
extern bool track_logs_calls, track_logs_blocks;

/* The library that links this code says whether calls are to be logged. Asked once. */
bool track_level_is_full(void);

struct track *track_start(void);

/* The calling thread's track, or NULL if nothing can be recorded. */
static inline struct track *track_get(void)
{
	struct track *track = track_own;

	if (__builtin_expect(track && track->generation == track_process->generation, 1))
		return track;
	return track_start();
}

/*
 * Gives a track a new tree in the present journal, with the calls that are open on it. @thread is
 * as from events_thread_label().
 */
bool track_plant(struct track *track, uint32_t thread);

/* Counts a call and opens it. @subject is as in struct node. */
void track_enter(struct track *track, enum calls_kind kind, const void *subject,
		 const struct call_place *place);

/* Ends the calls above @caller. Blocks among them stay open, and move down. */
void track_return_to(struct track *track, struct call *caller);

/* Ends all calls and blocks. */
void track_clear(struct track *track);

void track_begin_block(struct track *track, const char *name);

/* Ends the innermost block of this name and the blocks inside it. Calls among them stay open. */
void track_end_block(struct track *track, const char *name);

void track_mark(struct track *track, const char *name);

#endif
