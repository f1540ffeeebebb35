// SPDX-License-Identifier: MIT
/*
 * container -> records -> order -> replay -> profile
 *
 * What can be read twice is surveyed first, so that the replay knows from the start which events
 * have samples, how long the recording is, and which paths have led to more than one file.
 */
#include "perf_data/importer.h"

#include "base/progress.h"
#include "perf_data/container.h"
#include "perf_data/describe.h"
#include "perf_data/order.h"

struct import {
	struct recording recording;
	struct container container;
	struct order order;
};

static bool is_replayed(const struct perf_event_header *header)
{
	uint16_t mode = header->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	switch (header->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return !(header->misc & PERF_RECORD_MISC_MMAP_DATA) &&
		       mode != PERF_RECORD_MISC_GUEST_KERNEL && mode != PERF_RECORD_MISC_GUEST_USER;
	case PERF_RECORD_FORK:
		/* perf makes these up for tasks that were there first, and lists their mappings. */
		return !(header->misc & PERF_RECORD_MISC_FORK_EXEC);
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_COMM:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_KSYMBOL:
		return true;
	default:
		return false;
	}
}

static bool survey_record(const struct perf_event_header *header, void *recording, GError **error)
{
	return recording_survey(recording, header, error);
}

static bool queue_record(const struct perf_event_header *header, void *data, GError **error)
{
	struct import *import = data;
	struct recorded_event *event;
	struct record *record;

	if (!import->container.can_seek && !recording_survey(&import->recording, header, error))
		return false;
	if (header->type == RECORDED_ROUND)
		return order_end_round(&import->order, error);
	if (!is_replayed(header))
		return true;
	record = recording_decode(&import->recording, header, &event, error);
	return record && order_add(&import->order, record, event, error);
}

static struct profile *read_records(struct import *import, GError **error)
{
	struct container *container = &import->container;
	g_autoptr(Replay) replay = NULL;
	bool is_read;

	if (container->can_seek &&
	    !container_read(container, survey_record, &import->recording, error))
		return NULL;
	replay = replay_new(&import->recording, container->can_seek);
	order_init(&import->order, replay_handle, replay);
	is_read = container_read(container, queue_record, import, error) &&
		  order_finish(&import->order, error);
	order_destroy(&import->order);
	if (!is_read || (!import->recording.events->len && !records_cut_short(error)))
		return NULL;
	replay_finish(replay);
	describe_replay(replay, import->order.nr_late);
	return g_steal_pointer(&replay->profile);
}

static struct profile *read_perf_data(struct stream *stream, GError **error)
{
	struct profile *profile = NULL;
	struct import import;

	recording_init(&import.recording);
	if (container_open(&import.container, stream, &import.recording, error))
		profile = read_records(&import, error);
	container_close(&import.container);
	recording_destroy(&import.recording);
	progress_clear();
	return profile;
}

const struct importer perf_data_importer = { container_recognises, read_perf_data };
