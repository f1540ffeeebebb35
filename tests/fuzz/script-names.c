// SPDX-License-Identifier: MIT
/*
 * The input is excerpts, each after a byte with its length, and numbered from 1. A program chooses all
 * their bytes, and each is tried as a frame.
 */
#include <string.h>

#include "capture/scripts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(Profile) profile = profile_new_ticks(PROFILE_EVENT_CPU_TIME, 1);
	g_autoptr(GPtrArray) excerpts = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(Scripts) scripts = NULL;

	for (size_t at = 0; at < size && data[at] < size - at; at += 1 + data[at]) {
		struct profctl_excerpt *excerpt = g_malloc(sizeof(*excerpt) + data[at]);

		*excerpt = (struct profctl_excerpt){ excerpts->len + 1, data[at] };
		memcpy(excerpt + 1, data + at + 1, data[at]);
		g_ptr_array_add(excerpts, excerpt);
	}
	scripts = scripts_new(profile, &(struct dump){ .excerpts = excerpts });
	for (uint32_t id = 0; id <= excerpts->len; id++) {
		for (uint64_t value = 0; value < 1000; value = 3 * value + 1)
			scripts_locate(scripts, &(struct profctl_node){ .id = id, .value = value });
	}
	return 0;
}
