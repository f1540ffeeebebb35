// SPDX-License-Identifier: MIT
/* Names a few locations from any bytes as a perf map. The names pass through the demanglers too. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint64_t offsets[] = { 0, 0x10, 0x1000, 0x7f0000001000, UINT64_MAX - 15 };
	g_autoptr(Profile) profile = profile_new_ticks(PROFILE_EVENT_CPU_TIME, 1);
	struct mapping like = { .kind = MAPPING_ANON, .path = "jit", .bucket = 16 };
	struct mapping *mapping = profile_mapping(profile, &like);
	g_autoptr(Symbolizer) symbolizer = NULL;
	int fd = memfd_create("map", 0);

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
		profile_location(profile, mapping, LOCATION_BUCKET, offsets[i]);
		profile_location(profile, mapping, LOCATION_RETURN, offsets[i]);
	}
	symbolizer = symbolizer_new(profile);
	symbolizer_name_perf_map(symbolizer, mapping, fd);
	symbolizer_finish(symbolizer);
	close(fd);

	/* A location that has one name lies in the entry of that name. */
	for (size_t i = 0; i < profile->locations->len; i++) {
		const struct location *location = profile->locations->pdata[i];

		if (location->kind == LOCATION_RETURN && location->function_size &&
		    location->offset - 1 - location->function_offset >= location->function_size)
			abort();
	}
	return 0;
}
