// SPDX-License-Identifier: MIT
#include "input/input.h"

#include <string.h>

#include "profile/merge.h"
#include "profile/pprof.h"
#include "profile/wire.h"
#include "timers/decode.h"

static const struct importer *const *importers;

void input_set_importers(const struct importer *const *list)
{
	importers = list;
}

/* Text may have the framing of protobuf by chance, but not the NUL of pprof's empty string. */
static bool is_whole_pprof(const struct stream *stream)
{
	struct wire_index index;

	return memchr(stream->head, 0, stream->head_size) &&
	       wire_scan((struct wire_span){ stream->head, stream->head_size }, &index, NULL);
}

static struct profile *read_stream(struct stream *stream, GError **error)
{
	bool is_snapshot = timers_is_snapshot(stream->head, stream->head_size);
	bool is_ours = is_snapshot || is_whole_pprof(stream);
	g_autoptr(GByteArray) bytes = NULL;

	for (size_t i = 0; !is_ours && importers && importers[i]; i++) {
		if (importers[i]->recognises(stream->head, stream->head_size))
			return importers[i]->read(stream, error);
	}
	/* Spares reading all of a large file that is something else. */
	if (!is_snapshot && stream->head_size == STREAM_HEAD_SIZE &&
	    !wire_check_start((struct wire_span){ stream->head, stream->head_size }, error))
		return NULL;
	bytes = stream_read_rest(stream, WIRE_MAX_SIZE, error);
	if (!bytes)
		return NULL;
	return (is_snapshot ? timers_parse_snapshot : pprof_parse)(bytes->data, bytes->len, error);
}

struct profile *input_read(const char *path, GError **error)
{
	g_autoptr(Stream) stream = stream_open(path, error);
	struct profile *profile = stream ? read_stream(stream, error) : NULL;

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
