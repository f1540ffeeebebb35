/* SPDX-License-Identifier: MIT */
/* What the sources of names share. Not for use outside this folder. */
#ifndef SYMBOLS_SYMBOLIZER_H
#define SYMBOLS_SYMBOLIZER_H

#include "symbols/debug_search.h"
#include "symbols/symbols.h"

/* The most names that are spelled out for one location. */
#define MAX_OWNERS 3

struct symbolizer {
	struct profile *profile;
	struct debug_search *search;
	GHashTable *locations; /* mapping -> GPtrArray */
	GHashTable *demangled; /* among the profile's strings */
	GHashTable *troubles; /* mapping -> why a part of its debug information was not read */
};

/* A function that owns bytes of a location. Offsets are counted as the location's is. */
struct owner {
	uint64_t offset;
	uint64_t size;
	const char *symbol; /* NULL if only its bounds are known */
};

/* One more than can be shown, to tell that there are more. */
struct owners {
	struct owner list[MAX_OWNERS + 1];
	unsigned int count;
};

/* The offsets where the instruction of this location can be. Returns how many there are. */
uint64_t location_extent(const struct location *location, uint64_t *low);

/* Ignores those beyond the list's room. */
void owners_add(struct owners *owners, uint64_t offset, uint64_t size, const char *symbol);

/* @file may be NULL. */
const struct function *symbolizer_function(struct symbolizer *symbolizer, const char *symbol,
					   const char *file, uint32_t start_line);

/* Names the location after its owners, without lines. With none it stays as it is. */
void symbolizer_set_owners(struct symbolizer *symbolizer, struct location *location,
			   const struct owners *owners);

#endif
