// SPDX-License-Identifier: MIT
#include "perf_data/container.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf_data/features.h"
#include "profile/wire.h"

/* "PERFILE2" in the bytes of a little-endian machine, and the magic of Linux 3.3 and before. */
#define MAGIC 0x32454c4946524550ULL
#define FIRST_MAGIC "PERFFILE"
#define PIPE_HEADER_SIZE 16
#define NR_FEATURES 256

#define MAX_SECTION_MIB 64
#define MAX_COPY_GIB 16
#define COPY_BLOCK_SIZE (1U << 20)

struct section {
	uint64_t offset, size;
};

struct file_header {
	uint64_t magic, size;
	/* Of an event's attributes together with the section of its IDs. */
	uint64_t event_size;
	struct section events, records, unused;
	uint64_t features[NR_FEATURES / 64];
};

bool container_recognises(const uint8_t *head, size_t size)
{
	uint64_t magic = cursor_u64(&(struct cursor){ .at = (const char *)head, .left = size });

	return magic == MAGIC || magic == GUINT64_SWAP_LE_BE(MAGIC) ||
	       !memcmp(&magic, FIRST_MAGIC, sizeof(magic));
}

/* Returns the memory of @bytes, for g_free(); or NULL. */
static void *read_section(struct stream *stream, struct section section, struct cursor *bytes,
			  GError **error)
{
	g_autofree char *memory = NULL;
	ssize_t got;

	if (section.size > MAX_SECTION_MIB << 20) {
		wire_too_large(error, MAX_SECTION_MIB, "MiB for a part of the header");
		return NULL;
	}
	if (!stream_seek(stream, section.offset, error))
		return NULL;
	memory = g_malloc(section.size + 1);
	got = stream_read(stream, memory, section.size, error);
	if (got < 0 || ((uint64_t)got < section.size && !records_cut_short(error)))
		return NULL;
	*bytes = (struct cursor){ .at = memory, .left = section.size };
	return g_steal_pointer(&memory);
}

static bool read_events(struct stream *stream, const struct file_header *header,
			struct recording *recording, GError **error)
{
	g_autofree void *memory = NULL;
	uint64_t ids_size = 0;
	struct cursor events;

	if (header->event_size <= sizeof(struct section) || !header->events.size ||
	    header->events.size % header->event_size)
		return wire_damaged(error, "its list of events has no valid size");
	memory = read_section(stream, header->events, &events, error);
	while (memory && events.left) {
		struct cursor ids,
			attributes = { .left = header->event_size - sizeof(struct section) };
		g_autofree void *ids_memory = NULL;
		struct section section;

		attributes.at = cursor_take(&events, attributes.left, 1);
		cursor_copy(&events, &section, sizeof(section));
		ids_size += MIN(section.size, UINT32_MAX);
		if (ids_size > RECORDING_MAX_IDS * sizeof(uint64_t))
			return wire_too_large(error, RECORDING_MAX_IDS, "IDs of events");
		ids_memory = read_section(stream, section, &ids, error);
		if (!ids_memory || !recording_add_event(recording, attributes, ids, error))
			return false;
	}
	return memory;
}

/* After the records comes a section for each feature that the header has a bit for. */
static bool read_features(struct stream *stream, const struct file_header *header,
			  struct recording *recording, GError **error)
{
	struct section list = { .offset = header->records.offset + header->records.size };
	g_autofree void *memory = NULL;
	struct cursor sections;

	for (size_t i = 0; i < G_N_ELEMENTS(header->features); i++)
		list.size += __builtin_popcountll(header->features[i]) * sizeof(struct section);
	memory = read_section(stream, list, &sections, error);
	for (unsigned int feature = 0; memory && sections.left; feature++) {
		g_autofree void *feature_memory = NULL;
		struct section section;
		struct cursor bytes;

		if (!(header->features[feature / 64] >> feature % 64 & 1))
			continue;
		cursor_copy(&sections, &section, sizeof(section));
		/* The last byte of any other is enough to tell that the file is whole. */
		if (!features_is_of_use(feature) && section.size)
			section = (struct section){ section.offset + section.size - 1, 1 };
		feature_memory = read_section(stream, section, &bytes, error);
		if (!feature_memory || !features_read(recording, feature, bytes, error))
			return false;
	}
	return memory;
}

static bool fail_to_copy(GError **error, int cause)
{
	return error_fail(error,
			  "it has to be copied to %s, since its header comes last: %s; name "
			  "the file instead of piping it, or set TMPDIR",
			  g_get_tmp_dir(), g_strerror(cause));
}

static bool copy_rest(struct stream *stream, FILE *file, GError **error)
{
	g_autofree char *block = g_malloc(COPY_BLOCK_SIZE);
	ssize_t got;

	while ((got = stream_read(stream, block, COPY_BLOCK_SIZE, error)) > 0) {
		if (stream->position > (uint64_t)MAX_COPY_GIB << 30)
			return fail_to_copy(error, EFBIG);
		if (fwrite(block, got, 1, file) != 1 || fflush(file))
			return fail_to_copy(error, errno);
	}
	return !got;
}

static bool make_seekable(struct container *container, GError **error)
{
	g_autofree char *name = g_build_filename(g_get_tmp_dir(), "profctl-XXXXXX", NULL);
	int fd = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file)
		return fail_to_copy(error, errno);
	unlink(name);
	if (copy_rest(container->stream, file, error))
		container->copy = stream_open(link, error);
	fclose(file);
	if (!container->copy)
		return false;
	container->copy->path = container->stream->path;
	container->stream = container->copy;
	container->can_seek = true;
	return true;
}

static void examine_source(struct container *container, struct recording *recording)
{
	const struct stream *stream = container->stream;
	struct stat status;

	container->can_seek = stream->head_size < STREAM_HEAD_SIZE;
	if ((strcmp(stream->path, "-") ? stat(stream->path, &status) :
					 fstat(STDIN_FILENO, &status)) ||
	    !S_ISREG(status.st_mode))
		return;
	container->can_seek = true;
	recording->written = status.st_mtim.tv_sec * (uint64_t)NS_PER_SECOND +
			     status.st_mtim.tv_nsec;
	recording->owner = status.st_uid;
}

bool container_open(struct container *container, struct stream *stream, struct recording *recording,
		    GError **error)
{
	struct file_header header = { 0 };

	*container = (struct container){ .stream = stream,
					 .offset = PIPE_HEADER_SIZE,
					 .size = RECORDS_TO_THE_END };
	memcpy(&header, stream->head, MIN(stream->head_size, sizeof(header)));
	if (header.magic != MAGIC)
		return error_fail(error,
				  "it is a perf.data %s, which profctl does not read; "
				  "'perf report' does",
				  header.magic == GUINT64_SWAP_LE_BE(MAGIC) ?
					  "of a big-endian machine" :
					  "in the format of Linux 3.3 and before");
	examine_source(container, recording);
	if (stream->head_size < (header.size == PIPE_HEADER_SIZE ? header.size : sizeof(header)))
		return records_cut_short(error);
	if (header.size == PIPE_HEADER_SIZE)
		return true;
	if (header.size < sizeof(header) || header.records.size > INT64_MAX)
		return wire_damaged(error, "its header has no valid size");

	if ((!container->can_seek && !make_seekable(container, error)) ||
	    !read_events(container->stream, &header, recording, error))
		return false;
	container->offset = header.records.offset;
	if (!header.records.size) {
		container->is_unfinished = recording->is_unfinished = true;
		return true;
	}
	container->size = header.records.size;
	return read_features(container->stream, &header, recording, error);
}

void container_close(struct container *container)
{
	g_clear_pointer(&container->copy, stream_close);
}

bool container_read(struct container *container, records_fn handle, void *data, GError **error)
{
	return stream_seek(container->stream, container->offset, error) &&
	       records_read(container->stream, container->size, container->is_unfinished, handle,
			    data, error);
}
