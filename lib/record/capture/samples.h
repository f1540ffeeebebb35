/* SPDX-License-Identifier: MIT */
/* From the module's tree of nodes to the samples of a profile, with their names. */
#ifndef CAPTURE_SAMPLES_H
#define CAPTURE_SAMPLES_H

#include "capture/mappings.h"

bool samples_add(struct profile *profile, const struct dump *dump, struct mappings *mappings,
		 GError **error);

#endif
