/* SPDX-License-Identifier: MIT */
/*
 * perf empties one CPU's ring after another, so a sample can come before the record of its mapping.
 * It marks the end of each round. What is no later than all of the round before is then complete.
 */
#ifndef PERF_DATA_ORDER_H
#define PERF_DATA_ORDER_H

#include "perf_data/recording.h"

typedef bool (*order_fn)(const struct record *record, const struct recorded_event *event,
			 void *data, GError **error);

struct order {
	order_fn handle;
	void *data;
	GArray *waiting;
	size_t waiting_size;
	/* The latest time of any record, and what it was at the end of the last round. */
	uint64_t latest, round_latest;
	/* Of what was handed on: the latest time, and that of a record other than a sample. */
	uint64_t reached, last_change;
	/* How many came after a later one, where the order of the two may matter. */
	uint64_t nr_late;
};

void order_init(struct order *order, order_fn handle, void *data);
void order_destroy(struct order *order);

/* Takes over @record. Records of equal times keep their order. */
bool order_add(struct order *order, struct record *record, const struct recorded_event *event,
	       GError **error);
bool order_end_round(struct order *order, GError **error);
bool order_finish(struct order *order, GError **error);

#endif
