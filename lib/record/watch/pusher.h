/* SPDX-License-Identifier: MIT */
/* A thread that sends an archive's unsent profiles, so that no server can hold up an interval. */
#ifndef WATCH_PUSHER_H
#define WATCH_PUSHER_H

#include "watch/archive.h"
#include "watch/pyroscope.h"

/* Tells the user something. Any thread may call it. */
typedef void (*watch_teller)(const char *format, ...) G_GNUC_PRINTF(1, 2);

struct push_counts {
	uint64_t sent;
	uint64_t refused;
};

struct pusher;

/* The thread takes the caller's signal mask. Both objects must outlive it. */
struct pusher *pusher_start(struct archive *archive, struct pyroscope *server, watch_teller tell);

/* There is a new profile. */
void pusher_wake(struct pusher *pusher);

/* Gives what is left one more try of a few seconds, and frees the pusher. */
struct push_counts pusher_finish(struct pusher *pusher);

#endif
