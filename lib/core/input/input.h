/* SPDX-License-Identifier: MIT */
/* From the names of files to a profile. A file's first bytes choose its reader. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "base/span.h"
#include "input/stream.h"
#include "profile/profile.h"

/* The reader of another tool's format. */
struct importer {
	/* From the head of a stream. It must not claim a pprof file. */
	bool (*recognises)(const uint8_t *head, size_t size);
	struct profile *(*read)(struct stream *stream, GError **error);
};

/*
 * They live in a room above this one, so the program names them as it starts. The first that
 * recognises a file reads it. NULL follows the last.
 */
void input_set_importers(const struct importer *const *list);

/*
 * Reads a file of ours or of another tool, gzipped or not, or a program's snapshot of its timers. A
 * @path of "-" is standard input.
 */
struct profile *input_read(const char *path, GError **error);

/* Reads files and merges them. There is at least one path, and NULL follows the last. */
struct profile *input_read_all(char *const *paths, GError **error);

/*
 * The same, but on one axis of time, and a path may be a folder that watch has written. Of those
 * files only the ones that @span needs are opened. It then becomes dates, which hold for the result.
 */
struct profile *input_read_series(char *const *paths, struct span *span, GError **error);

#endif
