/* SPDX-License-Identifier: MIT */
/* Amounts added up by two names: a type and a field, or a class and a mnemonic. */
#ifndef DATA_RANKING_H
#define DATA_RANKING_H

#include "views/selection.h"

struct ranked_pair {
	const char *group;
	const char *name; /* "" for the group as a whole */
	struct amount amount;
	unsigned int flags; /* the caller's, of all that was added */
};

struct ranking;

struct ranking *ranking_new(void);

/* NULL is fine. */
void ranking_free(struct ranking *ranking);

typedef struct ranking Ranking;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_free)

/* Copies the names. */
void ranking_add(struct ranking *ranking, const struct ranked_pair *pair);

/* The struct ranked_pair, the heaviest first. The array is the ranking's. */
const GPtrArray *ranking_sorted(struct ranking *ranking);

/* A new ranking with each group's sum. */
struct ranking *ranking_of_groups(struct ranking *ranking);

#endif
