/* SPDX-License-Identifier: MIT */
/* What a perf.data says of its recording as a whole. Any of it may be missing. */
#ifndef PERF_DATA_RECORDING_H
#define PERF_DATA_RECORDING_H

#include <sys/types.h>

#include "base/error.h"
#include "perf/cursor.h"
#include "perf/record.h"

#define RECORDING_MAX_EVENTS 4096
#define RECORDING_MAX_IDS 4000000
/* From here on a time is no reading of a clock: perf stamps its sums of off-CPU time so. */
#define RECORDING_MAX_TIME (1ULL << 61)
/* What perf calls the kernel's image. In a mapping's path, the name of a symbol follows. */
#define RECORDING_KERNEL "[kernel.kallsyms]"

/* The records that perf adds to the kernel's, and those of kernels newer than our headers. */
enum {
	RECORDED_DEFERRED_CHAIN = 22,
	RECORDED_ATTRIBUTES = 64,
	RECORDED_TRACING_DATA = 66,
	RECORDED_BUILD_ID = 67,
	RECORDED_ROUND = 68,
	RECORDED_AUX_DATA = 71,
	RECORDED_THREAD_MAP = 73,
	RECORDED_STAT_CONFIG = 75,
	RECORDED_FEATURE = 80,
	RECORDED_COMPRESSED = 81,
	RECORDED_COMPRESSED_PADDED = 83,
};

struct recorded_event {
	uint32_t index;
	struct perf_event_attr attributes;
	struct record_layout layout;
	/* As perf calls it, or NULL. */
	char *name;
	uint64_t nr_samples;
	/* What the kernel reported lost from its rings, and what the event itself counted lost. */
	uint64_t lost_records, lost_samples;
};

struct recording {
	/* struct recorded_event, and the same by each of their IDs. */
	GPtrArray *events;
	GHashTable *events_by_id;
	/* By path, in hexadecimal: as perf read them after the recording. "" if they disagree. */
	GHashTable *build_ids;
	/* By path, what tells the mapped file from others. "" if several were mapped under it. */
	GHashTable *inodes;

	/* Each may be NULL. */
	char *host, *kernel_release, *machine, *perf_version, *command, *scope;
	/* Of the samples seen so far, or 0. */
	uint64_t first_time, last_time;
	/* With "perf record -k": one moment by the records' clock, and since the Unix epoch. */
	uint64_t clock_time, clock_date;
	/* When a regular file was last written, since the epoch; or 0. */
	uint64_t written;
	uid_t owner;

	/* perf did not get to write the header's sizes, nor anything after the records. */
	bool is_unfinished;
	bool has_aux_data, has_deferred_chains, counts_lost_samples;
	uint64_t nr_throttles;
};

void recording_init(struct recording *recording);
void recording_destroy(struct recording *recording);

/* @attributes and @ids are all of their bytes, which other versions of perf have fewer or more of. */
bool recording_add_event(struct recording *recording, struct cursor attributes, struct cursor ids,
			 GError **error);

/* An ID that no event has gives NULL. */
struct recorded_event *recording_event_by_id(const struct recording *recording, uint64_t id);

/* Decodes a record of the kernel's, for g_free(), and finds its event. */
struct record *recording_decode(const struct recording *recording,
				const struct perf_event_header *header,
				struct recorded_event **event, GError **error);

/* Takes each record once, in the order of the file, and before it is used for anything else. */
bool recording_survey(struct recording *recording, const struct perf_event_header *header,
		      GError **error);

/* NULL unless perf noted one that can only be of the file that was mapped under @path. */
const char *recording_build_id(const struct recording *recording, const char *path);

/* Whether its registers are those of the CPU that this runs on. */
bool recording_is_native(const struct recording *recording);

#endif
