/* SPDX-License-Identifier: MIT */
/* The units that a report has come across, and what it says of how they were compiled. */
#ifndef REMARKS_UNITS_H
#define REMARKS_UNITS_H

#include "formats/document.h"
#include "remarks/candidates.h"

struct known_unit {
	struct origin *origin;
	const char *name; /* of its source, for people */
	const struct record *record; /* the first that one of its functions had */
	int64_t weight; /* a view may add up its ticks here, for the heaviest to be named first */
};

/* An array of struct known_unit, for g_ptr_array_unref(). */
GPtrArray *units_new(void);

/* The one that has @address, which is added if it is new. NULL if DWARF has none there. */
struct known_unit *units_find(GPtrArray *units, struct record_search *search, struct binary *binary,
			      uint64_t address);

/* For a unit of which no record was found: the cause and the remedy, as a text of @document. */
const char *unit_explain_lack(const struct known_unit *unit, struct document *document);

/* For people: up to @most command lines, each with the sources that it compiled. */
void units_add_facts(GPtrArray *units, struct document *document, bool only_recorded,
		     unsigned int most);

/* For programs: every unit, with its command line and its record. */
void units_add_table(const GPtrArray *units, struct document *document);

#endif
