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
	uint32_t flags;
	uint32_t rate;
	uint32_t bucket;
	uint32_t depth;
	uint64_t period;
	uint64_t slice_ns;
	uint64_t memory;
};

/* Refuses what only the kernel module can do. */
bool perf_config_init(struct perf_config *config, const struct engine_request *request,
		      GError **error);

/* Whether --only lets it in. @name is a path, a kernel module, or "[kernel]" and the like. */
bool perf_config_measures(const struct perf_config *config, const char *name);

/* Records carry the time of CLOCK_MONOTONIC. */
uint64_t perf_clock(clockid_t clock);
uint64_t perf_realtime(uint64_t monotonic_ns);

#endif
