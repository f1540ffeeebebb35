/* SPDX-License-Identifier: MIT */
/*
 * The timers of one thread: a tree with a node for each chain of names, and a stack of the starts
 * that await their stop. Only the thread changes them. Others may follow the links that are marked
 * as shared, since nothing that those reach is ever freed.
 */
#ifndef LIBPROFCTL_TIMER_THREAD_H
#define LIBPROFCTL_TIMER_THREAD_H

#include "libprofctl/timer/meter.h"
#include "libprofctl/timer/process.h"

struct timer_node {
	struct timer_node *parent;
	struct timers_node *record;
	struct timer_name *name;
	uint32_t depth;
	/* Shared. */
	struct timer_node *next; /* in the thread, oldest first */
	struct timer_node *children;
	struct timer_node *sibling;
	struct timer_node *namesake;
	/* The meter's readings at the start of the open call. */
	uint64_t marks[];
};

/* A name as one thread knows it. */
struct timer_name {
	struct timer_key key;
	struct profctl_timer *timer;
	struct timer_node *latest; /* the node last started, which is the open one if any is */
	struct timer_name *successor; /* the name that was started after it last time */
	/* Shared. */
	struct timer_node *nodes;
	struct timer_name *next;
	char text[];
};

struct timer_frame {
	struct timer_name *name;
	struct timer_node *node; /* NULL if this start is not timed, as a recursion is not */
	uint64_t repeats; /* untimed starts of the same name that directly followed */
};

struct timer_thread {
	uint64_t epoch; /* the process's, as last seen */
	struct timer_frame *top; /* @frames itself if there is none; that one is never used */
	struct timer_frame *last_frame;
	struct timer_node *current; /* the innermost that is open, or NULL */
	struct timer_name **expected; /* the @successor of the name last started */
	struct timer_table names;
	enum timer_source source;
	bool disabled;
	bool has_extras; /* a meter to read, or a tracer to tell */
	bool traced;
	bool rehearsal; /* it only finds out what timers cost */

	struct timer_name *first_expected;
	struct timer_frame *frames;
	struct timer_table nodes; /* by their region */
	struct timer_meter meter;
	char *room, *room_end;
	size_t chunk_size;
	struct timer_node **last_node;

	/* Shared. */
	struct timers_thread *record;
	struct timer_node *first_node;
	struct timer_name *first_name;
	struct timer_thread *next; /* guarded by the lock */
};

struct timer_local {
	uint64_t region; /* what the kernel module reads at a tick */
	struct timer_thread *thread;
	struct timer_thread *inherited; /* in the child of a fork: the parent's, until it has one */
	bool busy; /* a call that finds this set came from a signal handler or an allocator */
	uint8_t locks;
};

extern __thread struct timer_local profctl_timer_local
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Creates the calling thread's timers, or has them catch up with the process. NULL: no memory. */
struct timer_thread *profctl_timer_thread_update(void);

/* Before the calling thread's records are read: adds what the meter shows for the open calls. */
void profctl_timer_thread_flush(void);

/* In the child of a fork, with the lock. */
void profctl_timer_threads_disown(void);

/* With the lock: what a start and a stop cost, in units of the clock. */
double profctl_timer_measure_overhead(void);

/* These are NULL or false with errno, after a warning. */
struct timer_name *profctl_timer_add_name(struct timer_thread *thread, struct profctl_timer *timer);
struct timer_node *profctl_timer_find_node(struct timer_thread *thread, struct timer_name *name);
bool profctl_timer_grow_stack(struct timer_thread *thread);

/* Zeroed, and never freed. */
void *profctl_timer_allocate(struct timer_thread *thread, size_t size);
void *profctl_timer_add_record(struct timer_thread *thread, size_t size);

/* A start and a stop on a given thread. The second ends the top frame with all its repeats. */
int profctl_timer_push(struct timer_thread *thread, struct profctl_timer *timer);
void profctl_timer_pop(struct timer_thread *thread);

/* Adds to an open node what the meter has counted since its marks, which then start anew. */
void profctl_timer_take_reading(struct timer_thread *thread, struct timer_node *node);

/* From a record that its thread may be changing, in the order of its fields. */
static inline void timer_copy_words(void *to, const void *from, size_t size)
{
	typedef uint64_t __attribute__((may_alias)) word;

	for (size_t i = 0; i < size / sizeof(word); i++)
		((word *)to)[i] = shared_load(((const word *)from)[i]);
}

static __always_inline bool timer_name_is(const struct timer_name *name, struct timer_key key,
					  const char *text)
{
	return !((name->key.head ^ key.head) | (name->key.tail ^ key.tail) |
		 (name->key.length ^ key.length)) &&
	       (key.length <= TIMER_SHORT_NAME || !memcmp(name->text, text, key.length));
}

/* A name's first node and its record follow it, so their cache misses can overlap. */
static __always_inline void timer_prefetch(const struct timer_name *name)
{
	for (int line = 1; line <= 3; line++)
		__builtin_prefetch((const char *)name + line * CACHE_LINE);
}

static __always_inline struct timer_name *timer_find_text(const struct timer_thread *thread,
							  struct timer_key key, const char *text)
{
	uint64_t hash = timer_hash(key, text);
	struct timer_name *name;

	timer_table_for_each(&thread->names, hash, name) {
		timer_prefetch(name);
		if (likely(timer_name_is(name, key, text)))
			return name;
	}
	return NULL;
}

#endif
