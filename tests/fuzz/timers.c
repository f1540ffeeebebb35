// SPDX-License-Identifier: MIT
/* Whatever records a program leaves, its timers can be shown and merged. */
#include "profile/merge.h"
#include "timers/decode.h"
#include "views/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const views[] = { "timers", "imbalance", "tree" };
	static const char *const formats[] = { "text", "csv", "json", "pprof" };
	g_autofree void *aligned = g_memdup2(data, size);
	g_autoptr(Profile) profile = timers_parse_snapshot(aligned, size, NULL);
	g_autoptr(Profile) other = timers_parse_snapshot(aligned, size, NULL);
	FILE *sink;

	if (!profile || !profile_merge(profile, other, NULL))
		return 0;
	sink = fopen("/dev/null", "w");
	for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
		struct report_options options = {
			.view = views[i],
			.format = formats[(size / 8 + i) % G_N_ELEMENTS(formats)],
			.value = size % 16 ? NULL : "user",
		};

		report_print(profile, &options, sink, NULL);
	}
	fclose(sink);
	return 0;
}
