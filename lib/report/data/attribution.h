/* SPDX-License-Identifier: MIT */
/* The ticks of a selection by the data that they waited for. */
#ifndef DATA_ATTRIBUTION_H
#define DATA_ATTRIBUTION_H

#include "data/blame.h"
#include "data/flow.h"
#include "data/ranking.h"

/* Ticks that went to a struct: to its members from @level.first to @level.last, or one of them. */
struct record_hit {
	struct field_level level;
	struct amount amount;
};

struct attribution {
	struct inquiry *inquiry;
	struct ranking *fields; /* by type and field; the flags are of enum storage */
	GArray *hits; /* struct record_hit */
	struct amount named; /* with one field */
	struct amount narrowed; /* with a type, but several fields */
	struct amount in_memory; /* those two, and all else that may have been an access */

	/* Private. */
	GHashTable *sources;
	/* The function that @accesses are of. */
	const struct mapping *mapping;
	uint64_t start, end;
	GPtrArray *accesses;
	GError *lack; /* why there are none */
	int64_t lacking; /* its weight so far, if so */
};

/* @inquiry must outlive the result. */
struct attribution *attribution_new(struct inquiry *inquiry, GError **error);

/* NULL is fine. */
void attribution_free(struct attribution *attribution);

typedef struct attribution Attribution;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attribution, attribution_free)

/* Fails with what to build or install. It lasts as long as @attribution. */
struct catalog *attribution_catalog(struct attribution *attribution, const struct mapping *mapping,
				    GError **error);

#endif
