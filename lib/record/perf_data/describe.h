/* SPDX-License-Identifier: MIT */
#ifndef PERF_DATA_DESCRIBE_H
#define PERF_DATA_DESCRIBE_H

#include "perf_data/replay.h"

/*
 * Gives a finished replay's profile the facts of its recording, and notes on what that lacks.
 * @nr_late records could not be put in the order of time.
 */
void describe_replay(const struct replay *replay, uint64_t nr_late);

#endif
