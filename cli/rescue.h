/* SPDX-License-Identifier: MIT */
/* Another home for what was recorded but could not be written. Both say where it is. */
#ifndef CLI_RESCUE_H
#define CLI_RESCUE_H

#include "diff/diff.h"

void rescue_profile(const struct profile *profile);

/* Into a folder, as compare --save would. The diff must hold their profiles. */
void rescue_runs(const struct diff *diff);

#endif
