/* SPDX-License-Identifier: MIT */
/* From a place in a profile to the compiler's verdicts on its function. All is found on demand. */
#ifndef REMARKS_COMMENTARY_H
#define REMARKS_COMMENTARY_H

#include "listing/listing.h"
#include "remarks/units.h"
#include "remarks/verdicts.h"

struct commentary;

/* Where a location is. */
struct spot {
	const struct body *body; /* decoded; NULL if that is not possible, or was not needed */
	uint32_t instruction;
	const struct verdicts *verdicts; /* NULL without a record */
	struct known_unit *unit; /* NULL if it is not known */
	/* Why there is no record, with the remedy; NULL for code of which none is expected. */
	const char *lack;
};

/*
 * Warnings go to @listing, which must outlive the result. If remarks are only an aside, no time is
 * spent on a large binary's DWARF unless there are records near it.
 */
struct commentary *commentary_new(struct listing *listing, bool is_aside);

/* NULL is fine. */
void commentary_free(struct commentary *commentary);

typedef struct commentary Commentary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Commentary, commentary_free)

/* All that it points to lasts as long as @commentary. */
struct spot commentary_find(struct commentary *commentary, const struct location *location);

/* Only the spot's @body and @instruction, but of any code, with a record or without. */
struct spot commentary_find_code(struct commentary *commentary, const struct location *location);

/* Says how the units that were come across were compiled, the first @most of them to people. */
void commentary_describe_units(const struct commentary *commentary, unsigned int most);

#endif
