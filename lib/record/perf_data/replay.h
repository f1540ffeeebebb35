/* SPDX-License-Identifier: MIT */
/* From the records of a file, in the order of time, to the samples and the ledger of a profile. */
#ifndef PERF_DATA_REPLAY_H
#define PERF_DATA_REPLAY_H

#include "perf_data/places.h"
#include "perf_data/values.h"

struct replay {
	const struct recording *recording;
	/* The survey has seen all records, and not just those so far. */
	bool is_surveyed;
	struct profctl_options options;
	struct perf_config config;
	struct codes codes;
	struct tasks tasks;
	struct kernel_code kernel;
	struct user_code user;
	struct frames frames;
	struct places places;
	struct values values;
	/* By event ID, what it had counted at its last sample. */
	GHashTable *counts;

	/* NULL until the first sample. */
	struct profile *profile;
	struct profctl_ledger ledger;
	/* Of the first and the last record that have one. */
	uint64_t first_time, last_time;
	/* Of all events: samples with stacks, and those that are cut or lack frame pointers. */
	uint64_t nr_stacks, nr_cut, nr_without_frame_pointers;
	/* For the limits. @nr_regions is no less than what all processes have. */
	uint64_t nr_frames, nr_regions;
};

struct replay *replay_new(const struct recording *recording, bool is_surveyed);
void replay_free(struct replay *replay);

typedef struct replay Replay;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* An order_fn. */
bool replay_handle(const struct record *record, const struct recorded_event *event, void *replay,
		   GError **error);

/* Gives @profile its ledger and its names. The recording has at least one event. */
void replay_finish(struct replay *replay);

#endif
