/* SPDX-License-Identifier: MIT */
#ifndef PERF_REFUSAL_H
#define PERF_REFUSAL_H

#include "perf/config.h"

/* Explains the errno value with which events could not be opened. Returns false. */
bool perf_refusal(int cause, const struct perf_config *config, GError **error);

#endif
