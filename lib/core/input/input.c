// SPDX-License-Identifier: MIT
#include "input/input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include <zlib.h>

#include "base/progress.h"
#include "profile/merge.h"
#include "profile/pprof.h"
#include "profile/wire.h"
#include "timers/decode.h"

#define BLOCK_SIZE (1U << 20)

static bool check_stream(gzFile file, GError **error)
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
		return error_fail(error, "the file is cut short; copy or record it again");
	default:
		return wire_damaged(error, "its compressed data is not valid");
	}
}

static bool read_blocks(gzFile file, const char *path, GByteArray *bytes, GError **error)
{
	int got;

	do {
		unsigned int size = bytes->len;

		/* Spares reading all of a large file that is something else. */
		if (size == BLOCK_SIZE && !timers_is_snapshot(bytes->data, size) &&
		    !wire_check_start((struct wire_span){ bytes->data, size }, error))
			return false;
		progress_update("Reading %s: %u MiB", path, size >> 20);
		g_byte_array_set_size(bytes, size + BLOCK_SIZE);
		got = gzread(file, bytes->data + size, BLOCK_SIZE);
		if (!check_stream(file, error))
			return false;
		g_byte_array_set_size(bytes, size + got);
		if (bytes->len > WIRE_MAX_SIZE)
			return wire_too_large(error, WIRE_MAX_SIZE >> 20, "MiB once decompressed");
	} while (got);
	return true;
}

static bool load(const char *path, GByteArray *bytes, GError **error)
{
	gzFile file = strcmp(path, "-") ? gzopen(path, "rbe") : gzdopen(dup(STDIN_FILENO), "rb");
	bool loaded;

	if (!file)
		return error_fail(error, "%s", g_strerror(errno));
	loaded = read_blocks(file, path, bytes, error);
	gzclose(file);
	return loaded;
}

struct profile *input_read(const char *path, GError **error)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	struct profile *profile = NULL;

	if (load(path, bytes, error))
		profile = timers_is_snapshot(bytes->data, bytes->len) ?
				  timers_parse_snapshot(bytes->data, bytes->len, error) :
				  pprof_parse(bytes->data, bytes->len, error);
	if (!profile)
		g_prefix_error(error,
			       "cannot read %s: ", strcmp(path, "-") ? path : "standard input");
	return profile;
}

struct profile *input_read_all(char *const *paths, GError **error)
{
	g_autoptr(Profile) merged = input_read(paths[0], error);

	for (size_t i = 1; merged && paths[i]; i++) {
		g_autoptr(Profile) next = input_read(paths[i], error);

		if (!next)
			return NULL;
		if (!profile_merge(merged, next, error)) {
			g_prefix_error(error, "cannot merge %s and %s: ", paths[0], paths[i]);
			return NULL;
		}
	}
	return g_steal_pointer(&merged);
}
