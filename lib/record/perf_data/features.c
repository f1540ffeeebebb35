// SPDX-License-Identifier: MIT
#include "perf_data/features.h"

#include "base/quote.h"
#include "profile/wire.h"
#include "symbols/elf_file.h"

#define MISC_HAS_BUILD_ID_SIZE (1U << 15)
#define CLOCK_VERSION 1

struct build_id_entry {
	struct perf_event_header header;
	int32_t pid;
	uint8_t bytes[RECORD_BUILD_ID_SIZE];
	uint8_t size, reserved[3];
};

bool features_note(GHashTable *by_path, const char *path, const char *value, GError **error)
{
	char *known = g_hash_table_lookup(by_path, path);

	if (known && strcmp(known, value) != 0)
		*known = '\0';
	if (known)
		return true;
	if (g_hash_table_size(by_path) == WIRE_MAX_MAPPINGS)
		return wire_too_large(error, WIRE_MAX_MAPPINGS, "files");
	g_hash_table_insert(by_path, g_strdup(path), g_strdup(value));
	return true;
}

/* Before Linux 5.10, perf padded a short ID with zeros and did not tell its size. */
static size_t build_id_size(const struct build_id_entry *entry)
{
	static const uint8_t zeros[4];
	size_t size = sizeof(entry->bytes);

	if (entry->header.misc & MISC_HAS_BUILD_ID_SIZE)
		return MIN(entry->size, size);
	while (size && !memcmp(entry->bytes + size - sizeof(zeros), zeros, sizeof(zeros)))
		size -= sizeof(zeros);
	return size;
}

static bool read_build_id(struct recording *recording, struct cursor *bytes, GError **error)
{
	g_autofree char *build_id = NULL;
	struct build_id_entry entry;
	const char *path;
	uint16_t mode;

	cursor_copy(bytes, &entry, sizeof(entry));
	path = cursor_text(bytes, entry.header.size - sizeof(entry));
	mode = entry.header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_KERNEL)
		return true;
	/* If perf has found the image on disk, it gives that path. */
	if (mode == PERF_RECORD_MISC_KERNEL && strstr(path, "vmlinux") && !strstr(path, ".ko"))
		path = RECORDING_KERNEL;
	build_id = build_id_format(entry.bytes, build_id_size(&entry));
	return features_note(recording->build_ids, path, build_id, error);
}

static const char *take_text(struct cursor *bytes)
{
	return cursor_text(bytes, cursor_u32(bytes));
}

static void set_text(char **field, const char *text)
{
	g_free(*field);
	*field = *text ? g_strdup(text) : NULL;
}

/* Without a "--", only perf can tell where its own options end. */
static void read_command(struct recording *recording, struct cursor *bytes)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();
	g_autofree char *command = NULL;
	unsigned int first = 0;

	for (uint32_t count = cursor_u32(bytes); count && !bytes->has_overrun; count--) {
		const char *word = take_text(bytes);

		g_ptr_array_add(words, (char *)word);
		if (!first && count > 1 && !strcmp(word, "--"))
			first = words->len;
	}
	g_ptr_array_add(words, NULL);
	command = quote_command((char **)words->pdata + first);
	set_text(&recording->command, command);
}

static void read_event_names(struct recording *recording, struct cursor *bytes)
{
	uint32_t count = cursor_u32(bytes), attributes_size = cursor_u32(bytes);

	for (uint32_t i = 0; i < MIN(count, recording->events->len); i++) {
		struct recorded_event *event = recording->events->pdata[i];
		uint32_t nr_ids;

		cursor_take(bytes, attributes_size, 1);
		nr_ids = cursor_u32(bytes);
		set_text(&event->name, take_text(bytes));
		cursor_take(bytes, nr_ids, sizeof(uint64_t));
	}
}

static void read_clock(struct recording *recording, struct cursor *bytes)
{
	uint64_t date, time;

	if (cursor_u32(bytes) != CLOCK_VERSION)
		return;
	/* Which clock it is makes no difference. */
	cursor_u32(bytes);
	date = cursor_u64(bytes);
	time = cursor_u64(bytes);
	if (date < RECORDING_MAX_TIME && time < RECORDING_MAX_TIME) {
		recording->clock_date = date;
		recording->clock_time = time;
	}
}

bool features_is_of_use(uint64_t feature)
{
	return (feature >= FEATURE_BUILD_IDS && feature <= FEATURE_MACHINE) ||
	       feature == FEATURE_COMMAND || feature == FEATURE_EVENT_NAMES ||
	       feature == FEATURE_FOLDER || feature == FEATURE_CLOCK;
}

bool features_read(struct recording *recording, uint64_t feature, struct cursor bytes,
		   GError **error)
{
	switch (feature) {
	case FEATURE_BUILD_IDS:
		while (bytes.left) {
			if (!read_build_id(recording, &bytes, error))
				return false;
		}
		break;
	case FEATURE_HOST:
		set_text(&recording->host, take_text(&bytes));
		break;
	case FEATURE_KERNEL_RELEASE:
		set_text(&recording->kernel_release, take_text(&bytes));
		break;
	case FEATURE_PERF_VERSION:
		set_text(&recording->perf_version, take_text(&bytes));
		break;
	case FEATURE_MACHINE:
		set_text(&recording->machine, take_text(&bytes));
		break;
	case FEATURE_COMMAND:
		read_command(recording, &bytes);
		break;
	case FEATURE_EVENT_NAMES:
		read_event_names(recording, &bytes);
		break;
	case FEATURE_FOLDER:
		return error_fail(error, "it is the head of a folder from 'perf record --threads', "
					 "whose samples are in other files; record without that "
					 "option");
	case FEATURE_CLOCK:
		read_clock(recording, &bytes);
		break;
	default:
		break;
	}
	return !bytes.has_overrun ||
	       wire_damaged(error, "part %u of its header is too short", (unsigned int)feature);
}
