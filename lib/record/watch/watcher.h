/* SPDX-License-Identifier: MIT */
/* Where the profiles of watch go, and the account of what became of each. */
#ifndef WATCH_WATCHER_H
#define WATCH_WATCHER_H

#include "watch/pusher.h"

struct watcher {
	struct archive *archive;
	struct pyroscope *server; /* NULL if nothing is pushed */
	watch_teller tell;

	struct pusher *pusher;
	uint64_t written;
	uint64_t ticks;
	uint64_t discarded;
};

/* The caller fills in the first three fields, which stay its own, and zeroes the others. */
void watcher_start(struct watcher *watcher);

/* True once the profile is on the disk. */
bool watcher_save(struct watcher *watcher, const struct profile *profile, GError **error);

/* Tries to push what is left, and tells the totals. */
void watcher_finish(struct watcher *watcher);

#endif
