// SPDX-License-Identifier: MIT
#include "import/importers.h"

/* Those with a magic number come first, and those that have to guess last. */
const struct importer *const all_importers[] = {
	NULL,
};
