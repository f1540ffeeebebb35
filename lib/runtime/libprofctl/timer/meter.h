/* SPDX-License-Identifier: MIT */
/* The measures of one thread that take a system call: CPU time and counters. */
#ifndef LIBPROFCTL_TIMER_METER_H
#define LIBPROFCTL_TIMER_METER_H

#include <stdint.h>

#include "timers/measures.h"

struct timer_meter {
	uint64_t wanted;
	uint64_t working; /* those of @wanted that can be read */
	/* One group, so that one read() gives them all. The first is its leader. */
	int counters[NR_MEASURES];
	unsigned int nr_counters;
	uint64_t leader_id;
};

/* For the calling thread. Warns of each counter that is unavailable, once in a process. */
void profctl_timer_meter_open(struct timer_meter *meter, uint64_t wanted);

/* The counters stop working. */
void profctl_timer_meter_close(struct timer_meter *meter);

/* Fills in @amounts as in a struct timers_node, leaving those that do not work. Keeps errno. */
void profctl_timer_meter_read(struct timer_meter *meter, uint64_t *amounts);

#endif
