/* SPDX-License-Identifier: MIT */
/* From frames to the mappings, locations and stacks of a profile, and on to their names. */
#ifndef PERF_DATA_PLACES_H
#define PERF_DATA_PLACES_H

#include "perf_data/frames.h"
#include "perf_data/user_code.h"

struct places {
	struct user_code *user;
	/* The mapping of each struct code that has one, to which it holds a reference. */
	GHashTable *mappings;
	/* The same codes, but only the first of each mapping, in the order of their first use. */
	GPtrArray *to_name;
	struct location *gap, *miss;
	struct location **scratch;
};

void places_init(struct places *places, struct user_code *user);
void places_destroy(struct places *places);

const struct stack *places_stack(struct places *places, struct profile *profile,
				 const struct frames *frames);

/* Once the profile has all its samples. */
void places_name(struct places *places, struct profile *profile);

#endif
