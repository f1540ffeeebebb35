/* SPDX-License-Identifier: MIT */
/*
 * A profile of several events. Its ticks and its ledger are those of the first. Each further event is
 * a value, and has the lines of its own ledger among the first's, as in "instructions.taken".
 */
#ifndef PROFILE_EVENT_COUNTS_H
#define PROFILE_EVENT_COUNTS_H

#include "profile/profile.h"

/* A line of the ledger of any event but time: how many there were, sampled or not. */
#define COUNTER_EVENTS "events"

struct event_count {
	/* Of the value that has it. */
	unsigned int index;
	const char *name;
	/* Events, or nanoseconds that were not idle. */
	uint64_t total;
	/* What the value has to be multiplied by, to make up for the ticks that were unsampled. */
	double scale;
	/* How much of the value one sample stands for, on average; 0 if there is none. */
	double step;
};

/* Returns how many events there are. Time alone is none, and without a ledger none is known. */
size_t event_counts_list(const struct profile *profile,
			 struct event_count counts[PROFILE_MAX_VALUES]);

/* Adds to a line of the ledger of the further event that is value number @index. */
void event_counts_add(struct profile *profile, unsigned int index, const char *line,
		      uint64_t value);

#endif
