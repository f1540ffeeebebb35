/* SPDX-License-Identifier: MIT */
#ifndef PERF_REFUSAL_H
#define PERF_REFUSAL_H

#include "perf/config.h"

/* Explains the errno value with which events could not be opened. Returns false. */
/* @pid is the running process that it was about, or 0. */
bool perf_refusal(int cause, const struct perf_config *config, pid_t pid, GError **error);

#endif
