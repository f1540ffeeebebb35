/* SPDX-License-Identifier: MIT */
/* From records to a tally. All of it is the worker's. */
#ifndef PERF_SAMPLER_H
#define PERF_SAMPLER_H

#include "perf/kernel.h"
#include "perf/tally.h"
#include "perf/tasks.h"

struct sampler {
	const struct perf_config *config;
	struct codes codes;
	struct kernel kernel;
	struct tasks tasks;
	struct tally *tally;
	/* Room for one tick's frames. */
	struct tick_frame *frames;
	/* If a thread may have two events on a CPU: the one whose samples count, by both. */
	GHashTable *chosen_events;
};

void sampler_init(struct sampler *sampler, const struct perf_config *config, bool may_overlap);
void sampler_destroy(struct sampler *sampler);

/* Reads the processes that are in scope already. Call it once tracking has begun. */
void sampler_survey(struct sampler *sampler);

void sampler_handle(struct sampler *sampler, const struct record *record);

#endif
