/* SPDX-License-Identifier: MIT */
/* The stack of a thread that blocked when no sample was taken, as before the recording. */
#ifndef PERF_SLEEPER_H
#define PERF_SLEEPER_H

#include "perf/sampler.h"

/*
 * Finds the frames and the details of @tick from /proc, without stopping the thread. So they are
 * worth nothing unless its wait turns out to have lasted until this returned.
 */
bool sleeper_read(struct sampler *sampler, uint32_t pid, uint32_t tid, struct tick *tick);

#endif
