/* SPDX-License-Identifier: MIT */
/* From the events of a recording to the values of a profile. One of them gives the ticks. */
#ifndef PERF_DATA_VALUES_H
#define PERF_DATA_VALUES_H

#include "perf_data/recording.h"
#include "profile/profile.h"

struct event_value {
	/* Of its nanoseconds or events among the profile's values; 0 while it has none. */
	uint32_t index;
	uint64_t nr_samples;
	uint64_t sum;
};

struct values {
	const struct recorded_event *ticking;
	/* By the index of each event. */
	struct event_value events[RECORDING_MAX_EVENTS];
	/* Of the ticks: the period that all have had, or 0; and the sum of the periods' squares. */
	uint64_t period;
	double squares;
};

/* An empty profile, whose ticks are the first event that has samples. Without @is_surveyed, may have. */
struct profile *values_start(struct values *values, const struct recording *recording,
			     bool is_surveyed);

/* Fills @amounts, which are all 0, for a sample of @event. The profile may gain a value. */
bool values_count(struct values *values, struct profile *profile,
		  const struct recorded_event *event, uint64_t period, int64_t *amounts,
		  GError **error);

/* Sets the profile's period, and says what other values it has. */
void values_finish(const struct values *values, const struct recording *recording,
		   struct profile *profile);

/* Whether a sample in the idle task means that its CPU had nothing to do. */
bool values_can_idle(const struct recorded_event *event);

#endif
