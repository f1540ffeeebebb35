/* SPDX-License-Identifier: MIT */
/* The settings of a recording, with the defaults that the kernel module would fill in. */
#ifndef PERF_CONFIG_H
#define PERF_CONFIG_H

#include <stdint.h>
#include <time.h>

#include "base/error.h"
#include "engine/engine.h"

struct perf_config {
	/* For the target and the lists; its numbers are superseded by those below. */
	const struct profctl_options *options;
	bool target_is_held;
	/* A process scope has events on whole CPUs; see "perf/members.h". */
	bool sifts;
	uint32_t flags;
	uint32_t rate;
	uint32_t bucket;
	uint32_t depth;
	uint64_t period;
	uint64_t slice_ns;
	uint64_t memory;
	/* The nice value with which profctl was started. */
	int usual_nice;
};

/* Refuses what only the kernel module can do. */
bool perf_config_init(struct perf_config *config, const struct engine_request *request,
		      GError **error);

/* Whether events are opened on each thread, rather than on whole CPUs. */
static inline bool perf_config_is_per_thread(const struct perf_config *config)
{
	return config->flags & PROFCTL_USER && !config->sifts;
}

static inline bool perf_config_has_cpu(const struct perf_config *config, unsigned int cpu)
{
	const struct profctl_options *options = config->options;

	return !options->init.cpus_size ||
	       (cpu / 8 < options->init.cpus_size && options->cpus[cpu / 8] & 1 << cpu % 8);
}

#endif
