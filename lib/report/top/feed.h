/* SPDX-License-Identifier: MIT */
/* A source's intervals, taken when they are due and kept for as long as they are to be shown. */
#ifndef TOP_FEED_H
#define TOP_FEED_H

#include "top/top.h"
#include "top/window.h"

struct feed {
	struct top_source *source; /* NULL once nothing more will come */
	enum top_state state;
	struct window window;
	uint64_t every_ns;
	uint64_t due_ns; /* CLOCK_MONOTONIC */
	bool has_news; /* for the owner to reset: the window has changed */
	unsigned int passed_over; /* the last so many intervals could not be told */
	GError *failure; /* what ended it */
};

/* @source may be NULL. The window is to be @length_ns long. */
void feed_init(struct feed *feed, struct top_source *source, uint64_t every_ns, uint64_t length_ns);
void feed_clear(struct feed *feed);

/* For poll(). */
int feed_timeout_ms(const struct feed *feed);

/* Ends the interval now. */
void feed_take(struct feed *feed);

/* Forgets the ticks since the last interval, as after a time in which this process was stopped. */
void feed_skip(struct feed *feed);

static inline bool feed_is_full(const struct feed *feed)
{
	return feed->window.duration_ns >= feed->window.length_ns;
}

#endif
