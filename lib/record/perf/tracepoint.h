/* SPDX-License-Identifier: MIT */
#ifndef PERF_TRACEPOINT_H
#define PERF_TRACEPOINT_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Finds the number of a tracepoint such as "sched/sched_waking", and where its records have @field.
 * False if this user cannot read tracefs.
 */
bool tracepoint_find(const char *name, const char *field, uint64_t *id, uint32_t *offset);

#endif
