// SPDX-License-Identifier: MIT
#include "import/importers.h"

#include "perf_data/importer.h"

/* Those with a magic number come first, and those that have to guess last. */
const struct importer *const all_importers[] = {
	&perf_data_importer,
	&unread_importer,
	&callgrind_importer,
	&speedscope_importer,
	&cpuprofile_importer,
	&folded_importer,
	NULL,
};
