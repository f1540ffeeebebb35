/* SPDX-License-Identifier: MIT */
/* From records to a table. All of it is the worker's. */
#ifndef PERF_SAMPLER_H
#define PERF_SAMPLER_H

#include "perf/events.h"
#include "perf/kernel.h"
#include "perf/members.h"
#include "perf/tick_table.h"
#include "perf/tasks.h"
#include "perf/waits.h"

struct sampler {
	const struct perf_config *config;
	struct codes codes;
	struct kernel kernel;
	struct tasks tasks;
	struct members members;
	/* NULL unless waits are timed. */
	struct waits *waits;
	/* All that KVM guests run. It is kernel time, as the module counts it too. */
	struct code *guest;
	struct tick_table *table;
	struct walker *walker;
	struct describer *describer;
	const struct events *events;
	/* NULL until a runtime has been seen. With them come @excerpts. */
	struct scouts *scouts;
	struct profctl_excerpt_pair excerpts;
	/* For pump_start(). A scout writes to it when it needs the worker to compile a table. */
	int hurry_fd;
	/* If a thread may have two events on a CPU: the one whose samples count, by both. */
	GHashTable *chosen_events;
};

void sampler_init(struct sampler *sampler, const struct perf_config *config,
		  const struct events *events);
void sampler_destroy(struct sampler *sampler);

/* Reads the processes that are in scope already. Call it once tracking has begun. */
void sampler_survey(struct sampler *sampler);

void sampler_handle(struct sampler *sampler, const struct record *record);

/* A runtime has been seen. */
void sampler_need_scouts(struct sampler *sampler);

/* Ticks have been discarded. */
void sampler_renew_excerpts(struct sampler *sampler);

/* Finds the frames of the sample in @record, which last until the next call. False for a miss. */
bool sampler_place(struct sampler *sampler, const struct record *record, struct tick *tick);

/* Counts @tick in the ledger and the table, for the thread, the CPU and the time of @record. */
void sampler_count(struct sampler *sampler, const struct record *record, struct tick *tick);

#endif
