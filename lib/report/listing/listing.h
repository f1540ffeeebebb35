/* SPDX-License-Identifier: MIT */
/* What the views source and disasm share: the functions to list, and the ticks in the margin. */
#ifndef LISTING_LISTING_H
#define LISTING_LISTING_H

#include "listing/builds.h"
#include "listing/source_files.h"
#include "views/tally.h"

struct listing {
	struct selection *selection;
	const struct listing_options *options;
	struct document *document;
	struct builds *builds;
	struct source_files *files;

	const struct tally *tallies; /* by frame */
	GPtrArray *calls; /* see listing_add_up() */
	GPtrArray *subjects; /* the frames that were asked for, the hottest first */
	bool for_page;
	uint64_t room; /* for so many more functions */
	unsigned int listed;
	unsigned int omitted; /* for lack of room */
	GPtrArray *refusals; /* text: why a function could not be listed */
	GHashTable *warnings; /* those given, among the document's strings */
};

struct listing *listing_new(struct selection *selection, struct document *document, GError **error);

/* NULL is fine. */
void listing_free(struct listing *listing);

typedef struct listing Listing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* Called for a place in a stack. At @level 0 it is where the sample fell. */
typedef void (*listing_visit_fn)(const struct sample *sample, uint32_t level, void *data);

/*
 * Visits each place of each sample. If the profile has call costs, they take the place of the
 * samples' callers, which may have been cut.
 */
void listing_add_up(const struct listing *listing, listing_visit_fn visit, void *data);

/* Warns if nothing proves that the file at the mapping's path is the one that ran. */
void listing_check_build(struct listing *listing, const struct mapping *mapping);

/* Whether to go on to one more function. */
bool listing_has_room(struct listing *listing);

/* Counts a function as listed or, if there is an @error, as refused. */
void listing_count(struct listing *listing, const struct frame *frame, const GError *error);

/* Turns the refusals into warnings. Fails with the first if no function was listed. */
bool listing_finish(struct listing *listing, GError **error);

/* A repeat is ignored. */
void listing_warn(struct listing *listing, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Warns if the file cannot be read, lacks line @last, or is newer than the binary, whose date is
 * from builds_date().
 */
void listing_check_source(struct listing *listing, const struct source_file *file, uint32_t last,
			  const struct mapping *mapping, uint64_t built_ns);

/* A table with the columns of the margin, for the function whose ticks are @whole. */
struct table *listing_add_table(struct listing *listing, const struct frame *frame,
				const struct tally *whole, const char *place);

/* Starts a row, and fills its margin. A @tally of NULL leaves that empty for programs too. */
struct row *listing_add_row(struct listing *listing, struct table *table, const struct tally *tally,
			    const struct tally *whole);

/* The columns that come last: the module and the function, for programs. */
void listing_add_frame(struct table *table);

/* For the HTML page: the source of the hottest functions, of those that have any here. */
bool listing_add_hottest_source(struct selection *selection, struct document *document,
				GError **error);

#endif
