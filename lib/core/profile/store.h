/* SPDX-License-Identifier: MIT */
/* Where a profile keeps its objects: one arena, and a set for each type to intern it with. */
#ifndef PROFILE_STORE_H
#define PROFILE_STORE_H

#include "profile/arena.h"
#include "profile/profile.h"

/* @alias is NULL for the first location at a place, and tells later ones apart by their lines. */
struct stored_location {
	struct location location;
	const struct line_list *alias;
};

struct line_list {
	size_t count;
	struct line lines[];
};

enum store_set {
	STORE_MAPPINGS,
	STORE_FUNCTIONS,
	STORE_LINE_LISTS,
	STORE_LOCATIONS,
	STORE_STACKS,
	STORE_LABEL_SETS,
	STORE_SAMPLES,
	NR_STORE_SETS
};

struct profile_store {
	struct obstack arena;
	GStringChunk *strings;
	GHashTable *sets[NR_STORE_SETS];
};

/* An empty set in which samples are equal if they have the same stack and labels. */
GHashTable *store_sample_set_new(void);

struct profile_store *store_new(void);
void store_free(struct profile_store *store);

/* Room for a candidate, whose strings must be interned. The next call must be store_intern(). */
void *store_draft(struct profile_store *store, size_t size);

/* Gives the draft's memory back if the set has its equal, and returns whichever stays. */
void *store_intern(struct profile_store *store, enum store_set set, void *draft);

#endif
