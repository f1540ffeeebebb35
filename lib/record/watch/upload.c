// SPDX-License-Identifier: MIT
#include "watch/upload.h"

#include <inttypes.h>

#include "base/clock.h"
#include "input/input.h"
#include "watch/part.h"
#include "watch/slim.h"

#define GROUP "upload"

/*
 * A 429 does not say whether the server is busy, or its burst is smaller than the part. After so
 * many in a row the part is halved. One that may have been stored is given minutes instead, since
 * the server would not know its second half for a repeat.
 */
#define BUSY_TRIES 4
#define BUSY_TRIES_IN_DOUBT 16
/* Smaller parts would mostly repeat names, and make a busy server busier. */
#define LEAST_BUSY_BYTES (128U << 10)

/* All that the next part follows from. The archive keeps it for the next run. */
struct position {
	GStrv series;
	unsigned int samples_sent;
	unsigned int parts_sent;
	unsigned int most_samples; /* in a part; 0 until the server has asked for fewer */
};

struct upload {
	struct archive *archive;
	struct pyroscope *server;
	char *path;
	struct profile *profile;
	GPtrArray *order;
	struct position position;
	bool complete;

	struct part part; /* without a profile until it is cut */
	unsigned int busy_tries;
	bool in_doubt; /* the server may have some of the part */
};

static void save_position(const struct upload *upload)
{
	const struct position *position = &upload->position;
	g_autoptr(GKeyFile) file = g_key_file_new();
	g_autofree char *text = NULL;

	g_key_file_set_uint64(file, GROUP, "samples_sent", position->samples_sent);
	g_key_file_set_uint64(file, GROUP, "parts_sent", position->parts_sent);
	g_key_file_set_uint64(file, GROUP, "most_samples", position->most_samples);
	g_key_file_set_string_list(file, GROUP, "series", (const char *const *)position->series,
				   g_strv_length(position->series));
	text = g_key_file_to_data(file, NULL, NULL);
	archive_write_note(upload->archive, upload->path, text);
}

/* False if the profile has never been tried. */
static bool load_position(struct upload *upload)
{
	g_autofree char *text = archive_read_note(upload->path);
	struct position *position = &upload->position;
	g_autoptr(GKeyFile) file = g_key_file_new();

	if (!text || !g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, NULL))
		return false;
	position->series = g_key_file_get_string_list(file, GROUP, "series", NULL, NULL);
	if (!position->series)
		return false;
	position->samples_sent = g_key_file_get_uint64(file, GROUP, "samples_sent", NULL);
	position->parts_sent = g_key_file_get_uint64(file, GROUP, "parts_sent", NULL);
	position->most_samples = g_key_file_get_uint64(file, GROUP, "most_samples", NULL);
	return true;
}

struct upload *upload_open(struct archive *archive, struct pyroscope *server, const char *path,
			   GError **error)
{
	g_autoptr(Profile) profile = input_read(path, error);
	struct upload *upload;

	if (!profile)
		return NULL;
	upload = g_new(struct upload, 1);
	*upload = (struct upload){ .archive = archive, .server = server, .path = g_strdup(path) };
	upload->in_doubt = load_position(upload);
	if (!upload->in_doubt) {
		upload->position.series = series_admit(pyroscope_budget(server), profile);
		save_position(upload);
	}
	upload->profile = slim_profile(profile, upload->position.series);
	upload->order = part_order(upload->profile);
	upload->position.samples_sent = MIN(upload->position.samples_sent, upload->order->len);
	return upload;
}

void upload_free(struct upload *upload)
{
	if (!upload)
		return;
	profile_free(upload->part.profile);
	g_strfreev(upload->position.series);
	g_ptr_array_unref(upload->order);
	profile_free(upload->profile);
	g_free(upload->path);
	g_free(upload);
}

const char *upload_path(const struct upload *upload)
{
	return upload->path;
}

bool upload_is_complete(const struct upload *upload)
{
	return upload->complete;
}

static void cut_part(struct upload *upload)
{
	const struct position *position = &upload->position;
	const struct sample *const *samples = (const struct sample *const *)upload->order->pdata;
	unsigned int left = upload->order->len - position->samples_sent;

	upload->part = part_cut(upload->profile, left ? samples + position->samples_sent : NULL,
				MIN(left, position->most_samples ?: left));
	upload->part.profile->start_ns += position->parts_sent * NS_PER_MS;
}

static void drop_part(struct upload *upload)
{
	g_clear_pointer(&upload->part.profile, profile_free);
	upload->busy_tries = 0;
	upload->in_doubt = false;
	if (!upload->complete)
		save_position(upload);
}

static void advance(struct upload *upload)
{
	upload->position.samples_sent += upload->part.samples;
	upload->position.parts_sent++;
	upload->complete = upload->position.samples_sent == upload->order->len;
	drop_part(upload);
}

static bool should_halve(struct upload *upload, enum push_result result)
{
	if (upload->part.samples < 2)
		return false;
	if (result != PUSH_BUSY)
		return result == PUSH_SMALLER;
	return ++upload->busy_tries >= (upload->in_doubt ? BUSY_TRIES_IN_DOUBT : BUSY_TRIES) &&
	       upload->part.bytes > LEAST_BUSY_BYTES;
}

static void tell_what_arrived(const struct upload *upload, GError **error)
{
	int64_t sent = 0, all = 0;

	for (unsigned int i = 0; i < upload->order->len; i++) {
		const struct sample *sample = upload->order->pdata[i];

		all += sample->values[0];
		if (i < upload->position.samples_sent)
			sent = all;
	}
	if (sent)
		g_prefix_error(error, "after %" PRId64 " of its %" PRId64 " ticks, ", sent, all);
}

enum push_result upload_step(struct upload *upload, bool (*cancelled)(void *data), void *data,
			     GError **error)
{
	enum push_result result;

	if (!upload->part.profile)
		cut_part(upload);
	result = pyroscope_push(upload->server, upload->part.profile, cancelled, data, error);
	series_renew(pyroscope_budget(upload->server), upload->position.series);
	if (should_halve(upload, result)) {
		upload->position.most_samples = upload->part.samples / 2;
		drop_part(upload);
		return PUSH_SMALLER;
	}
	switch (result) {
	case PUSH_DONE:
		advance(upload);
		return result;
	case PUSH_LATER:
		upload->in_doubt = true;
		upload->busy_tries = 0;
		return result;
	case PUSH_BUSY:
		return result;
	default:
		tell_what_arrived(upload, error);
		return PUSH_NEVER;
	}
}
