/* SPDX-License-Identifier: MIT */
/*
 * A profile on the terminal: a saved one, or the last seconds of a source that goes on.
 *
 *	source -> window -> profile -> content of a page -> screen -> terminal
 */
#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "views/report.h"

enum top_state {
	TOP_SAVED, /* there is no source */
	TOP_LIVE,
	TOP_OFF, /* the source counts nothing just now */
	TOP_ENDED, /* and never will again */
};

struct top_source {
	/*
	 * The ticks since the last call. NULL without an error if they cannot be told, so that the
	 * interval is passed over.
	 */
	struct profile *(*take)(struct top_source *source, GError **error);
	/* As of the last take(). */
	enum top_state state;
};

struct top_options {
	/* The filters and the like that all pages share. Its view is the first page, or NULL. */
	struct report_options report;
	uint64_t every_ns;
	uint64_t last_ns;
	/* For how long to watch if only one screen is printed. */
	uint64_t once_ns;
	bool once;
	/* Gets what the user should still see when the screen is gone. */
	void (*tell)(const char *format, ...) G_GNUC_PRINTF(1, 2);
};

/* Finds an unknown view, as a usage error, before anything is recorded. */
bool top_check(const struct top_options *options, GError **error);

bool top_show_profile(const struct profile *profile, const struct top_options *options,
		      GError **error);

/* The process must have called top_block_signals() before it started any thread. */
bool top_show_source(struct top_source *source, const struct top_options *options, GError **error);

/* From here on, no signal that can be caught ends or stops the process in the middle of a dump. */
void top_block_signals(void);

#endif
