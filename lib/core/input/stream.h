/* SPDX-License-Identifier: MIT */
/* The bytes of a file or a pipe, gunzipped if need be, whose start can be looked at first. */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include <stdint.h>
#include <sys/types.h>

#include <zlib.h>

#include "base/error.h"

#define STREAM_HEAD_SIZE (1U << 20)

struct stream {
	const char *path; /* "-" for standard input */
	/* The first bytes, which stream_read() gives too. Fewer than STREAM_HEAD_SIZE are all. */
	uint8_t *head;
	size_t head_size;
	uint64_t position; /* how many bytes stream_read() has given */
	gzFile file;
};

struct stream *stream_open(const char *path, GError **error);
void stream_close(struct stream *stream);

typedef struct stream Stream;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_close)

/* Gives fewer than @size bytes only at the end, or -1. It shows the progress of a long read. */
ssize_t stream_read(struct stream *stream, void *buffer, size_t size, GError **error);

/* A pipe can only go forward, once it is past its head. */
bool stream_seek(struct stream *stream, uint64_t offset, GError **error);

/* All that is left, or an error if that is more than @limit bytes, a multiple of a MiB. */
GByteArray *stream_read_rest(struct stream *stream, size_t limit, GError **error);

#endif
