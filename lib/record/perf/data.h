/* SPDX-License-Identifier: MIT */
/* The labels that tell which data a tick was at, as the module's data.c makes them. */
#ifndef PERF_DATA_H
#define PERF_DATA_H

#include "perf/tasks.h"
#include "perf/tick_table.h"

void data_add_area(struct process *process, const struct record_map *map);

/* Adds an AREA and a DATA to the labels of @tick, if the sample's registers give an address. */
void data_add_labels(struct tasks *tasks, struct process *process, const struct record *record,
		     struct tick *tick);

#endif
