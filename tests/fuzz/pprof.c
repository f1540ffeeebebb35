// SPDX-License-Identifier: MIT
/* The reader of pprof files. */
#include "lib/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(Profile) profile = pprof_parse(data, size, NULL);

	if (profile)
		exercise(profile, size);
	return 0;
}
