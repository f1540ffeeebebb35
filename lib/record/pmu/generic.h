/* SPDX-License-Identifier: MIT */
/* The hardware events that perf knows by one name on every CPU. */
#ifndef PMU_GENERIC_H
#define PMU_GENERIC_H

#include <stdbool.h>
#include <stddef.h>

#include "libprofctl/options.h"

/* The one with this index, counted from 0, with its name and its usual period. False past the last. */
bool generic_event(size_t index, struct profctl_event_choice *choice);

/* Other spellings too. Either case will do. */
bool generic_find(const char *name, struct profctl_event_choice *choice);

#endif
