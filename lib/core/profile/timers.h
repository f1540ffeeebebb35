/* SPDX-License-Identifier: MIT */
/*
 * Region timers, which a profile keeps beside its samples: they have minima and maxima, which do
 * not add up as samples do, and a merge must keep each thread's apart.
 */
#ifndef PROFILE_TIMERS_H
#define PROFILE_TIMERS_H

#include "profile/profile.h"
#include "timers/measures.h"

/* A profile whose samples are its timers: see timers_as_samples(). */
#define PROFILE_KIND_TIMERS "timers"

/*
 * On a tick: the timers that were open, outermost first, with '/' between them. Within a name, '/'
 * and '\' have a '\' before them. It is a number where the names are not known.
 */
#define LABEL_REGION "region"
#define LABEL_RANK "rank" /* number */

/* The topic of the hint that a profile of another kind holds timers too. */
#define NOTE_TOPIC_FIND_TIMERS "find-timers"

/* The limits of the readers. The second keeps any sum within a tree from overflowing. */
#define TIMERS_MAX_DEPTH 1000
#define TIMERS_MAX_TOTAL (1ULL << 62)

/* A timer under one chain of enclosing timers. Times are in nanoseconds. */
struct timer {
	const char *name;
	uint32_t parent; /* an earlier timer's index plus 1, or 0 */
	uint32_t depth; /* from 0 */
	bool running; /* its last call had not ended */
	uint64_t calls; /* with the recursions */
	uint64_t recursions;
	uint64_t min;
	uint64_t max;
	uint64_t totals[NR_MEASURES]; /* with the timers inside it */

	const struct stack *stack; /* of its sample, after timers_as_samples() */
};

/* The timers of one thread. */
struct timer_tree {
	uint32_t process; /* from 0, and in order: the trees of one process are neighbours */
	uint32_t pid;
	int32_t rank; /* -1 if there is none */
	const char *process_name;
	const char *host;
	uint32_t thread; /* from 0 in each process, in the order of their first timers */
	uint32_t tid;
	const char *thread_name;
	uint64_t wanted; /* MEASURE_BIT() of each that was asked for */
	uint64_t measured; /* and of each that worked; the others' totals mean nothing */
	uint64_t overhead_ps; /* of one start and stop */
	GArray *timers; /* struct timer */

	const struct label_set *labels; /* of its samples, after timers_as_samples() */
};

/* Adds a tree like the template, without timers. */
struct timer_tree *timers_add_tree(struct profile *profile, const struct timer_tree *like);
void timers_free_tree(void *tree);

/* The @process for the trees of one that is new to the profile. */
uint32_t timers_next_process(const struct profile *profile);

/* Adds a timer like the template. False if its parent is not there, or it is past a limit. */
bool timers_add(struct profile *profile, struct timer_tree *tree, const struct timer *like);

/* Adds all trees of @from, as those of other processes. */
void timers_copy(struct profile *to, const struct profile *from);

/* For each timer of a tree, a measure without the timers inside it. The caller frees the array. */
uint64_t *timers_self(const struct timer_tree *tree, enum timer_measure measure);

/* Appends a name to the text of a LABEL_REGION. */
void region_append(GString *path, const char *name);

/* Takes the first name off such a text, for the caller to free. NULL at its end. */
char *region_next(const char **path);

static inline struct timer_tree *timers_tree(const struct profile *profile, unsigned int index)
{
	return g_ptr_array_index(profile->timer_trees, index);
}

static inline struct timer *timers_at(const struct timer_tree *tree, unsigned int index)
{
	return &g_array_index(tree->timers, struct timer, index);
}

static inline bool profile_is_timers(const struct profile *profile)
{
	return g_str_equal(profile->kind, PROFILE_KIND_TIMERS);
}

#endif
