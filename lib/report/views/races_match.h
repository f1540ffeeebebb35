/* SPDX-License-Identifier: MIT */
/*
 * When two reports are of the same race: the kind, the variable and both places agree, whichever
 * access came first. The sanitizer does not always know the earlier stack, or a block that has been
 * freed, and what it does not know agrees with anything.
 */
#ifndef VIEWS_RACES_MATCH_H
#define VIEWS_RACES_MATCH_H

#include "views/races_list.h"

enum race_match {
	RACE_MATCH_LINES,
	/* For two builds. Timing also decides which kind of race a bug shows as, so all are one. */
	RACE_MATCH_FUNCTIONS,
};

/* The texts are interned. NULL is not known. */
struct race_key {
	const char *kind;
	const char *variable;
	const char *places[2];
};

struct race_matcher;

struct race_matcher *race_matcher_new(enum race_match match);
void race_matcher_free(struct race_matcher *matcher);

typedef struct race_matcher RaceMatcher;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaceMatcher, race_matcher_free)

/* It lasts as long as @matcher, though @race may not. */
struct race_key race_matcher_key(struct race_matcher *matcher, const struct race *race);

/* Offer keys in rising order of this, so that the vaguer ones find the better. */
static inline int race_key_unknowns(const struct race_key *key)
{
	return !key->variable + !key->places[0] + !key->places[1];
}

/* The @data of the first key so far that agrees with @key. Failing that, keeps and returns @data. */
void *race_matcher_offer(struct race_matcher *matcher, const struct race_key *key, void *data);

#endif
