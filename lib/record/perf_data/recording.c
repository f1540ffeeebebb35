// SPDX-License-Identifier: MIT
#include "perf_data/recording.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "perf_data/features.h"
#include "profile/wire.h"

/* In a record of lost samples: a filter of the user's rejected them. */
#define MISC_FILTERED (1U << 15)
/* The fields before a sample's ID, and after that of any other record. */
#define FIELDS_BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define FIELDS_AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define NEEDED_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID)

static void free_event(void *event)
{
	g_free(((struct recorded_event *)event)->name);
	g_free(event);
}

void recording_init(struct recording *recording)
{
	*recording = (struct recording){
		.events = g_ptr_array_new_with_free_func(free_event),
		.events_by_id = g_hash_table_new(NULL, NULL),
		.build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.inodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.owner = geteuid(),
	};
}

void recording_destroy(struct recording *recording)
{
	g_ptr_array_unref(recording->events);
	g_hash_table_unref(recording->events_by_id);
	g_hash_table_unref(recording->build_ids);
	g_hash_table_unref(recording->inodes);
	g_free(recording->host);
	g_free(recording->kernel_release);
	g_free(recording->machine);
	g_free(recording->perf_version);
	g_free(recording->command);
	g_free(recording->scope);
}

bool recording_add_event(struct recording *recording, struct cursor attributes, struct cursor ids,
			 GError **error)
{
	size_t nr_ids = ids.left / sizeof(uint64_t);
	struct recorded_event *event;

	if (attributes.left < PERF_ATTR_SIZE_VER0)
		return wire_damaged(error, "an event's attributes are too short");
	if (recording->events->len == RECORDING_MAX_EVENTS)
		return wire_too_large(error, RECORDING_MAX_EVENTS, "events");
	if (g_hash_table_size(recording->events_by_id) + nr_ids > RECORDING_MAX_IDS)
		return wire_too_large(error, RECORDING_MAX_IDS, "IDs of events");

	event = g_new0(struct recorded_event, 1);
	event->index = recording->events->len;
	cursor_copy(&attributes, &event->attributes,
		    MIN(attributes.left, sizeof(event->attributes)));
	record_layout_set(&event->layout, &event->attributes);
	g_ptr_array_add(recording->events, event);
	while (nr_ids--)
		g_hash_table_insert(recording->events_by_id, GSIZE_TO_POINTER(cursor_u64(&ids)),
				    event);
	return true;
}

struct recorded_event *recording_event_by_id(const struct recording *recording, uint64_t id)
{
	if (recording->events->len == 1)
		return recording->events->pdata[0];
	return g_hash_table_lookup(recording->events_by_id, GSIZE_TO_POINTER(id));
}

/* perf sees to it that all events have their IDs in the same place. 0 if there is none. */
static uint64_t find_id(const struct perf_event_header *header, const struct record_layout *layout)
{
	bool is_sample = header->type == PERF_RECORD_SAMPLE;
	uint64_t fields = is_sample ? layout->fields : layout->trailing_fields;
	struct cursor cursor = cursor_of_record(header);
	size_t others = 0;

	if (!(fields & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)))
		return 0;
	if (!(fields & PERF_SAMPLE_IDENTIFIER))
		others = __builtin_popcountll(fields &
					      (is_sample ? FIELDS_BEFORE_ID : FIELDS_AFTER_ID));
	cursor_take(&cursor, is_sample ? others : cursor.left / sizeof(uint64_t) - 1 - others,
		    sizeof(uint64_t));
	return cursor_u64(&cursor);
}

static struct recorded_event *find_event(const struct recording *recording,
					 const struct perf_event_header *header, GError **error)
{
	struct recorded_event *first = recording->events->len ? recording->events->pdata[0] : NULL;
	struct recorded_event *event =
		first ? recording_event_by_id(recording, find_id(header, &first->layout)) : NULL;

	/* The records that perf makes up have no ID, and the layout of the first event. */
	if (!event && header->type != PERF_RECORD_SAMPLE)
		event = first;
	if (!event)
		wire_damaged(error, "a record is of no event that the file describes");
	return event;
}

static struct record *decode(const struct perf_event_header *header,
			     const struct record_layout *layout, GError **error)
{
	struct record *record = record_decode(header, layout);

	if (!record)
		wire_damaged(error, "a record of type %u is too short for its fields",
			     header->type);
	return record;
}

struct record *recording_decode(const struct recording *recording,
				const struct perf_event_header *header,
				struct recorded_event **event, GError **error)
{
	*event = find_event(recording, header, error);
	return *event ? decode(header, &(*event)->layout, error) : NULL;
}

static bool survey_sample(struct recording *recording, const struct perf_event_header *header,
			  GError **error)
{
	struct recorded_event *event = find_event(recording, header, error);
	g_autofree struct record *record = NULL;
	struct record_layout without_stack;

	if (!event)
		return false;
	if ((event->layout.fields & NEEDED_FIELDS) != NEEDED_FIELDS)
		return error_fail(error, "its samples do not say in which thread and at which "
					 "address they were taken; record it with 'perf record'");
	without_stack = event->layout;
	without_stack.has_stack = false;
	record = decode(header, &without_stack, error);
	if (!record)
		return false;
	event->nr_samples++;
	if (record->time && record->time < RECORDING_MAX_TIME) {
		recording->first_time = MIN(recording->first_time ?: record->time, record->time);
		recording->last_time = MAX(recording->last_time, record->time);
	}
	return true;
}

static bool survey_map(struct recording *recording, const struct perf_event_header *header,
		       GError **error)
{
	struct recorded_event *event;
	g_autofree struct record *record = recording_decode(recording, header, &event, error);
	const struct record_map *map = record ? &record->map : NULL;
	g_autofree char *inode = NULL;

	if (!map || !map->inode || header->misc & PERF_RECORD_MISC_MMAP_DATA)
		return map;
	/* Not the generation, which perf does not know of what was mapped before it started. */
	inode = g_strdup_printf("%" PRIx64 " %" PRIx64, map->device, map->inode);
	return features_note(recording->inodes, map->path, inode, error);
}

static bool survey_loss(struct recording *recording, const struct perf_event_header *header,
			GError **error)
{
	struct recorded_event *event = find_event(recording, header, error);
	struct cursor cursor = cursor_of_record(header);
	uint64_t *sum;

	if (!event)
		return false;
	if (header->misc & MISC_FILTERED)
		return true;
	if (header->type == PERF_RECORD_LOST) {
		event = recording_event_by_id(recording, cursor_u64(&cursor)) ?: event;
		sum = &event->lost_records;
	} else {
		recording->counts_lost_samples = true;
		sum = &event->lost_samples;
	}
	if (__builtin_add_overflow(*sum, cursor_u64(&cursor), sum) || *sum > UINT32_MAX * 1024ULL ||
	    cursor.has_overrun)
		return wire_damaged(error, "a count of lost records is not valid");
	return true;
}

static bool survey_attributes(struct recording *recording, struct cursor body, GError **error)
{
	struct cursor attributes = body, peek = body;

	cursor_take(&peek, offsetof(struct perf_event_attr, size), 1);
	attributes.left = cursor_u32(&peek);
	if (!cursor_take(&body, attributes.left, 1))
		return wire_damaged(error, "an event's attributes are longer than their record");
	return recording_add_event(recording, attributes, body, error);
}

/* Events on whole CPUs have the one thread -1. */
static void survey_threads(struct recording *recording, struct cursor body)
{
	uint64_t count = cursor_u64(&body);
	int32_t first = (int32_t)cursor_u64(&body);

	if (count != 1 || body.has_overrun || recording->scope)
		return;
	recording->scope = first < 0 ? g_strdup("system") : g_strdup_printf("process %d", first);
}

bool recording_survey(struct recording *recording, const struct perf_event_header *header,
		      GError **error)
{
	struct cursor body = cursor_of_record(header);
	uint64_t feature;

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		return survey_sample(recording, header, error);
	case PERF_RECORD_MMAP2:
		return survey_map(recording, header, error);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return survey_loss(recording, header, error);
	case RECORDED_ATTRIBUTES:
		return survey_attributes(recording, body, error);
	case RECORDED_FEATURE:
		feature = cursor_u64(&body);
		return features_read(recording, feature, body, error);
	case RECORDED_BUILD_ID:
		return features_read(
			recording, FEATURE_BUILD_IDS,
			(struct cursor){ .at = (const char *)header, .left = header->size }, error);
	case RECORDED_STAT_CONFIG:
		return error_fail(error, "it holds the totals of 'perf stat', and no samples; "
					 "'perf stat report' shows them");
	case RECORDED_THREAD_MAP:
		survey_threads(recording, body);
		return true;
	default:
		recording->nr_throttles += header->type == PERF_RECORD_THROTTLE;
		recording->has_aux_data |= header->type == RECORDED_AUX_DATA;
		recording->has_deferred_chains |= header->type == RECORDED_DEFERRED_CHAIN;
		return true;
	}
}

const char *recording_build_id(const struct recording *recording, const char *path)
{
	const char *build_id = g_hash_table_lookup(recording->build_ids, path);
	const char *inode = g_hash_table_lookup(recording->inodes, path);

	return build_id && *build_id && (!inode || *inode) ? build_id : NULL;
}

bool recording_is_native(const struct recording *recording)
{
	struct utsname here;

	return !recording->machine || (!uname(&here) && !strcmp(recording->machine, here.machine));
}
