// SPDX-License-Identifier: MIT
#include "input/stream.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/progress.h"
#include "profile/wire.h"

#define BLOCK_SIZE (1U << 20)

static bool check_file(gzFile file, GError **error)
{
	int cause = errno, status;

	gzerror(file, &status);
	switch (status) {
	case Z_OK:
		return true;
	case Z_ERRNO:
		return error_fail(error, "%s", g_strerror(cause));
	case Z_MEM_ERROR:
		return error_fail(error, "out of memory");
	case Z_BUF_ERROR:
		return wire_cut_short(error);
	default:
		return wire_damaged(error, "its compressed data is not valid");
	}
}

struct stream *stream_open(const char *path, GError **error)
{
	gzFile file = strcmp(path, "-") ? gzopen(path, "rbe") : gzdopen(dup(STDIN_FILENO), "rb");
	g_autoptr(Stream) stream = NULL;

	if (!file) {
		error_fail(error, "%s", g_strerror(errno));
		return NULL;
	}
	stream = g_new(struct stream, 1);
	*stream = (struct stream){ .path = path, .head = g_malloc(STREAM_HEAD_SIZE), .file = file };
	progress_update("Reading %s", path);
	stream->head_size = gzfread(stream->head, 1, STREAM_HEAD_SIZE, file);
	progress_update("Reading %s", path);
	return check_file(file, error) ? g_steal_pointer(&stream) : NULL;
}

void stream_close(struct stream *stream)
{
	gzclose(stream->file);
	g_free(stream->head);
	g_free(stream);
}

ssize_t stream_read(struct stream *stream, void *buffer, size_t size, GError **error)
{
	size_t got = 0;

	if (stream->position < stream->head_size) {
		got = MIN(size, stream->head_size - stream->position);
		memcpy(buffer, stream->head + stream->position, got);
	}
	if (got < size) {
		got += gzfread((uint8_t *)buffer + got, 1, size - got, stream->file);
		if (!check_file(stream->file, error))
			return -1;
	}
	if ((stream->position + got) / BLOCK_SIZE != stream->position / BLOCK_SIZE)
		progress_update("Reading %s: %" G_GUINT64_FORMAT " MiB", stream->path,
				(stream->position + got) >> 20);
	stream->position += got;
	return (ssize_t)got;
}

/* The head is given from memory, so the file only moves for what lies beyond that. */
bool stream_seek(struct stream *stream, uint64_t offset, GError **error)
{
	uint64_t in_file = MAX(offset, stream->head_size);

	if (in_file != MAX(stream->position, stream->head_size) &&
	    (offset > INT64_MAX / 2 || (stream->head_size == STREAM_HEAD_SIZE &&
					gzseek(stream->file, (z_off_t)in_file, SEEK_SET) < 0)))
		return wire_damaged(error, "a part of it is said to lie where no file reaches");
	stream->position = offset;
	return true;
}

GByteArray *stream_read_rest(struct stream *stream, size_t limit, GError **error)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	ssize_t got;

	do {
		unsigned int size = bytes->len;

		g_byte_array_set_size(bytes, size + BLOCK_SIZE);
		got = stream_read(stream, bytes->data + size, BLOCK_SIZE, error);
		if (got < 0)
			return NULL;
		g_byte_array_set_size(bytes, size + got);
		if (bytes->len > limit) {
			wire_too_large(error, limit >> 20, "MiB once decompressed");
			return NULL;
		}
	} while (got == BLOCK_SIZE);
	return g_steal_pointer(&bytes);
}
