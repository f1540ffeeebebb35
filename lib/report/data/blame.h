/* SPDX-License-Identifier: MIT */
/* Goes over the ticks of a selection, and finds for each the instructions that may have caused it. */
#ifndef DATA_BLAME_H
#define DATA_BLAME_H

#include "data/causes.h"
#include "listing/builds.h"
#include "views/selection.h"

/* The ticks of one bucket. */
struct blame {
	struct amount amount;
	const struct mapping *mapping;
	/* The name of the row for ticks that have no instruction, as "[kernel]". Else NULL, and: */
	const char *excuse;
	struct binary *binary;
	const struct routine *routine; /* all of its buckets come in a row */
	GPtrArray *causes; /* see causes_find(); at least one */
};

typedef void (*blame_fn)(const struct blame *blame, void *data);

struct inquiry {
	const struct selection *selection;
	struct document *document; /* gets the warnings */
	struct builds *builds;
	enum skid skid;

	/* From inquiry_run(). */
	struct amount whole;
	struct amount unreadable; /* for lack of the binary */
	const char *refusal; /* why the most of that could not be read, or NULL */
	struct amount inferred; /* charged to the slowest of several instructions */
	struct amount shared; /* with several causes left */
	bool has_wide_buckets;
};

/* Fails unless what is measured is ticks or exact counts. */
bool inquiry_init(struct inquiry *inquiry, const struct selection *selection,
		  struct document *document, GError **error);
void inquiry_clear(struct inquiry *inquiry);

typedef struct inquiry Inquiry;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, inquiry_clear)

/* Visits all ticks in the code that the filters list. Fails if none of that code can be read. */
bool inquiry_run(struct inquiry *inquiry, blame_fn visit, void *data, GError **error);

/* Says in the document's head what its amounts are, and how they were traced back. */
void inquiry_describe(const struct inquiry *inquiry);

/* @amount as a percentage of all that was visited, in words that last as long as the document. */
const char *inquiry_percent(const struct inquiry *inquiry, struct amount amount);

/* Whether @amount is enough of it to be worth a warning. */
bool inquiry_minds(const struct inquiry *inquiry, struct amount amount);

#endif
