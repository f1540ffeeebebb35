/* SPDX-License-Identifier: MIT */
/* What record --trace keeps in a profile: each call, timer, mark and collection, with its time. */
#ifndef PROFILE_TIMELINE_H
#define PROFILE_TIMELINE_H

#include "profile/profile.h"

/* A timeline with more events is not saved in a file. */
#define TIMELINE_MAX_SAVED_EVENTS 16000000

/* A thread has a row of each kind, if it has anything to show there. Saved in files. */
enum timeline_lane {
	TIMELINE_CALLS = 0,
	TIMELINE_TIMERS = 1,
	TIMELINE_GC = 2, /* one for the whole process, with a tid of 0 */
	NR_TIMELINE_LANES
};

/* What events are of: the outermost function of @location. */
struct timeline_subject {
	struct location *location;
	const char *detail; /* such as a Java method's modifiers, or "" */
};

/* The slices of a row nest, and no two of its events start together. */
struct timeline_event {
	uint64_t start_ns; /* from the start of the command */
	uint64_t duration_ns; /* 0 for an instant */
	uint32_t subject; /* an index in timeline.subjects */
};

struct timeline_row {
	uint32_t pid;
	uint32_t tid;
	enum timeline_lane lane;
	const char *process;
	const char *thread;
	GArray *events; /* struct timeline_event; by their start after timeline_finish() */
};

struct timeline {
	GArray *subjects; /* struct timeline_subject */
	GPtrArray *rows;
	GHashTable *row_set;
};

/* Gives @profile an empty timeline, unless it has one. The calls below need that. */
void timeline_create(struct profile *profile);

/* For profile_free(). NULL is fine. */
void timeline_free(struct timeline *timeline);

/* Returns its index. @detail may be NULL. */
uint32_t timeline_add_subject(struct profile *profile, struct location *location,
			      const char *detail);

/* Finds or adds the row with the pid, tid and lane of @like, and gives it the names of @like. */
struct timeline_row *timeline_row(struct profile *profile, const struct timeline_row *like);

static inline void timeline_add(struct timeline_row *row, uint32_t subject, uint64_t start_ns,
				uint64_t duration_ns)
{
	g_array_append_vals(row->events, &(struct timeline_event){ start_ns, duration_ns, subject },
			    1);
}

/* After the last event: sorts the rows' events, and warns if they are too many to be saved. */
void timeline_finish(struct profile *profile);

size_t timeline_count_events(const struct timeline *timeline);

/* When the last event ends. */
uint64_t timeline_end_ns(const struct timeline *timeline);

#endif
