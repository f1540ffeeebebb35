// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "base/value.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	g_autoptr(GArray) cpus = value_parse_cpus(text, NULL);
	uint64_t count, value;
	double percent;

	value_parse_bytes(text, &value, NULL);
	value_parse_duration(text, &value, NULL);
	value_parse_percent(text, &percent, NULL);
	/* "10k" means the same to both. */
	if (value_parse_count(text, &count, NULL) && value_parse_rate(text, &value, NULL) &&
	    count != value)
		abort();
	return 0;
}
