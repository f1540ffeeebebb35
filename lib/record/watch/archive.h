/* SPDX-License-Identifier: MIT */
/*
 * The folder that watch fills: a profile for each interval, named by its start, as in
 * 20260131T235950.125Z.pprof. A file with ".unsent" added to that name marks one that has yet to
 * be pushed, and holds a note of how far that got, so the queue survives a restart. Other files in
 * the folder are left alone.
 *
 * Any thread may call these. One process at a time has a folder.
 */
#ifndef WATCH_ARCHIVE_H
#define WATCH_ARCHIVE_H

#include "profile/profile.h"

struct archive_limits {
	uint64_t age_ns;
	uint64_t bytes;
};

struct archive;

/* Creates the folder if need be, and takes over the profiles that are in it. */
struct archive *archive_open(const char *folder, struct archive_limits limits, GError **error);
void archive_close(struct archive *archive);

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_close)

/* True once the profile is on the disk. */
bool archive_add(struct archive *archive, const struct profile *profile, bool unsent,
		 GError **error);

/* Deletes the oldest beyond the limits, but never the newest. Returns how many were unsent. */
unsigned int archive_prune(struct archive *archive);

unsigned int archive_count_unsent(struct archive *archive);

/* The path, for g_free(), or NULL if all are sent. The file may be pruned at any moment. */
char *archive_oldest_unsent(struct archive *archive);

/* The note of an unsent profile, for g_free(). It is empty at first, and NULL once it is gone. */
char *archive_read_note(const char *path);

/* Replaces the note of the oldest unsent profile, whole or not at all, if that is still @path. */
void archive_write_note(struct archive *archive, const char *path, const char *text);

/* Takes a profile out of the queue. False if it has been pruned meanwhile. */
bool archive_dequeue(struct archive *archive, const char *path);

#endif
