// SPDX-License-Identifier: MIT
/* The kernel runs a program whatever its section headers say, so --races must survive them. */
#include <stdlib.h>
#include <string.h>

#include "races/symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tsan_symbol found[NR_TSAN_FUNCTIONS] = {};
	/* As aligned as a mapping. */
	void *file = malloc(size ?: 1);

	tsan_symbols_find(memcpy(file, data, size), size, found);
	free(file);
	return 0;
}
