// SPDX-License-Identifier: MIT
#include "perf_data/records.h"

#include "perf_data/unzstd.h"
#include "profile/wire.h"

/* Several of the longest records, and yet within a CPU's cache. */
#define WINDOW_SIZE (256U << 10)

/* Bytes that have been read or unpacked, and start with a record. */
struct window {
	uint64_t words[WINDOW_SIZE / sizeof(uint64_t)];
	size_t size;
	/* What is yet to come of data that follows a record and is not counted in its size. */
	uint64_t to_skip;
	/* perf does not pad all of its own records, so the later ones have to be moved. */
	uint64_t aligned[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

struct splitter {
	records_fn handle;
	void *data;
	struct unzstd *unzstd;
	/* A record may begin in one compressed piece and end in the next. */
	struct window read, unpacked;
};

bool records_cut_short(GError **error)
{
	return error_fail(error, "the file is cut short; copy or record it again");
}

static char *room_of(struct window *window)
{
	return (char *)window->words + window->size;
}

static bool is_compressed(const struct perf_event_header *header)
{
	return header->type == RECORDED_COMPRESSED || header->type == RECORDED_COMPRESSED_PADDED;
}

static uint64_t size_after(const struct perf_event_header *header)
{
	struct cursor body = cursor_of_record(header);

	if (header->type == RECORDED_AUX_DATA)
		return cursor_u64(&body);
	return header->type == RECORDED_TRACING_DATA ? cursor_u32(&body) : 0;
}

/* Hands on the whole records, and keeps the rest. */
static bool split(struct window *window, records_fn handle, void *data, GError **error)
{
	struct cursor bytes = { .at = (const char *)window->words, .left = window->size };
	struct perf_event_header header;

	for (;;) {
		uint64_t skipped = MIN(window->to_skip, bytes.left);
		const void *record;

		cursor_take(&bytes, skipped, 1);
		window->to_skip -= skipped;
		if (bytes.left < sizeof(header))
			break;
		memcpy(&header, bytes.at, sizeof(header));
		if (header.size < sizeof(header))
			return wire_damaged(error, "a record is shorter than its head");
		if (bytes.left < header.size)
			break;
		record = cursor_take(&bytes, header.size, 1);
		if ((uintptr_t)record % sizeof(uint64_t))
			record = memcpy(window->aligned, record, header.size);
		window->to_skip = size_after(record);
		if (!handle(record, data, error))
			return false;
	}
	memmove(window->words, bytes.at, bytes.left);
	window->size = bytes.left;
	return true;
}

static bool take_unpacked(const struct perf_event_header *header, void *data, GError **error)
{
	struct splitter *splitter = data;

	if (is_compressed(header))
		return wire_damaged(error, "a compressed record is inside another");
	return splitter->handle(header, splitter->data, error);
}

static bool unpack(struct splitter *splitter, const struct perf_event_header *header,
		   GError **error)
{
	struct window *window = &splitter->unpacked;
	struct cursor piece = cursor_of_record(header);
	size_t room;
	ssize_t got;

	if (header->type == RECORDED_COMPRESSED_PADDED) {
		uint64_t size = cursor_u64(&piece);

		if (size > piece.left)
			return wire_damaged(error, "compressed data is longer than its record");
		piece.left = size;
	}
	splitter->unzstd = splitter->unzstd ?: unzstd_new(error);
	if (!splitter->unzstd)
		return false;
	do {
		room = WINDOW_SIZE - window->size;
		got = unzstd_run(splitter->unzstd, &piece, room_of(window), room, error);
		if (got < 0)
			return false;
		window->size += got;
		if (!split(window, take_unpacked, splitter, error))
			return false;
	} while (piece.left || (size_t)got == room);
	return true;
}

static bool take_read(const struct perf_event_header *header, void *data, GError **error)
{
	struct splitter *splitter = data;

	if (is_compressed(header))
		return unpack(splitter, header, error);
	return splitter->handle(header, splitter->data, error);
}

static bool read_all(struct splitter *splitter, struct stream *stream, uint64_t size,
		     GError **error)
{
	struct window *window = &splitter->read;

	for (uint64_t left = size; left;) {
		ssize_t got = stream_read(stream, room_of(window),
					  MIN(WINDOW_SIZE - window->size, left), error);

		if (got <= 0)
			return !got && (size == RECORDS_TO_THE_END || records_cut_short(error));
		window->size += got;
		left -= got;
		if (!split(window, take_read, splitter, error))
			return false;
	}
	return true;
}

bool records_read(struct stream *stream, uint64_t size, bool may_break_off, records_fn handle,
		  void *data, GError **error)
{
	g_autofree struct splitter *splitter = g_new0(struct splitter, 1);
	bool is_read;

	splitter->handle = handle;
	splitter->data = data;
	is_read = read_all(splitter, stream, size, error);
	unzstd_free(splitter->unzstd);
	if (!is_read || may_break_off ||
	    !(splitter->read.size || splitter->read.to_skip || splitter->unpacked.size))
		return is_read;
	return size == RECORDS_TO_THE_END ? records_cut_short(error) :
					    wire_damaged(error, "its last record is not whole");
}
