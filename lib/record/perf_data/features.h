/* SPDX-License-Identifier: MIT */
/* The parts of perf's header, which it calls features. A pipe has them as records. */
#ifndef PERF_DATA_FEATURES_H
#define PERF_DATA_FEATURES_H

#include "perf_data/recording.h"

/* The numbers are perf's. */
enum feature {
	FEATURE_BUILD_IDS = 2,
	FEATURE_HOST = 3,
	FEATURE_KERNEL_RELEASE = 4,
	FEATURE_PERF_VERSION = 5,
	FEATURE_MACHINE = 6,
	FEATURE_COMMAND = 11,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_FOLDER = 24,
	FEATURE_CLOCK = 29,
};

bool features_is_of_use(uint64_t feature);

/* Passes over one that is of no use. */
bool features_read(struct recording *recording, uint64_t feature, struct cursor bytes,
		   GError **error);

/* Copies @value into @by_path, where a path that is given different ones gets "". */
bool features_note(GHashTable *by_path, const char *path, const char *value, GError **error);

#endif
