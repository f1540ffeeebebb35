/* SPDX-License-Identifier: MIT */
#ifndef COLLECT_LOCK_CYCLES_H
#define COLLECT_LOCK_CYCLES_H

#include <stdbool.h>

#include <glib.h>

#include "locks/format.h"

/* Each of @steps takes the lock that the next one holds. Returns whether to look for more. */
typedef bool (*cycle_fn)(const struct lock_order *const *steps, unsigned int count, void *data);

/* Finds a cycle in each tangle of @orders (struct lock_order) that could deadlock, in linear time. */
void cycles_find(const GPtrArray *orders, cycle_fn found, void *data);

#endif
