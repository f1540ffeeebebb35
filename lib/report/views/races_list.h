/* SPDX-License-Identifier: MIT */
/* ThreadSanitizer's reports, put together again from their samples, and each distinct one once. */
#ifndef VIEWS_RACES_LIST_H
#define VIEWS_RACES_LIST_H

#include "races/format.h"
#include "views/selection.h"

/* A frame of a stack. @line is 0 if it is not known. */
struct race_place {
	const struct frame *frame;
	const struct mapping *mapping;
	const char *file;
	uint32_t line;
};

struct race {
	const char *kind;
	bool has_accesses; /* else it is some other kind of report */
	enum race_storage storage;
	int64_t reports; /* of which the samples are one */
	/* NULL for what it lacks. It has RACE_PART_THIS or RACE_PART_OTHER, or both. */
	const struct sample *parts[NR_RACE_PARTS];
	/* The innermost frames outside a language's library. @frame is NULL if there is no stack. */
	struct race_place places[NR_RACE_PARTS];
};

/* Those of which some part passes the filters; the races first, and the most reported of them. */
GPtrArray *races_list(struct selection *selection);

/* As struct race_place, innermost first. Empty if the sanitizer had no stack. */
GArray *race_spell_stack(const struct selection *selection, const struct stack *stack);

/* The label of that part, or NULL. */
const struct label *race_label(const struct race *race, enum race_part part, const char *key);
const char *race_text(const struct race *race, enum race_part part, const char *key);

/* RACE_PART_THIS, unless a filtered profile has kept only the other. */
static inline enum race_part race_first_part(const struct race *race)
{
	return race->parts[RACE_PART_THIS] ? RACE_PART_THIS : RACE_PART_OTHER;
}

/* "counter" or "heap block from make_queue", for g_free(); NULL for a report that is about none. */
char *race_describe_variable(const struct race *race);

/* Whether it was recorded with --races. */
bool profile_has_races(const struct profile *profile);

/* The sum of a value such as RACE_CHECKS, over @samples. */
int64_t races_count(const struct profile *profile, const GPtrArray *samples, const char *value);

/* Fails, with the cause and the remedy, if no race would have been heard of. */
bool races_were_checked(const struct profile *profile, GError **error);

#endif
