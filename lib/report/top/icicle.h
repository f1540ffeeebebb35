/* SPDX-License-Identifier: MIT */
/* A flame graph in characters, with the root at the top and a line for each depth. */
#ifndef TOP_ICICLE_H
#define TOP_ICICLE_H

#include "formats/formats.h"
#include "pictures/flame.h"

struct icicle {
	const struct flame *flame;
	const struct flame_box *zoom; /* it and those above it fill the width */
	const struct flame_box *cursor; /* may be NULL */
	const char *search; /* may be NULL */
	const struct output *output;
};

/* The line of "top/styled.h" for @depth, for g_free(). It is empty below the deepest box. */
char *icicle_line(const struct icicle *icicle, unsigned int depth);

/* The box's name and figures in a sentence, for g_free(). */
char *icicle_describe(const struct icicle *icicle, const struct flame_box *box);

/* Whether the box is at least a character wide. */
bool icicle_shows(const struct icicle *icicle, const struct flame_box *box);

/* These return the box that the cursor would move to, or else the one that it is on. */
const struct flame_box *icicle_below(const struct icicle *icicle);
const struct flame_box *icicle_beside(const struct icicle *icicle, int direction);

/* The widest match after @box, or before it, going round. NULL if there is none. */
const struct flame_box *icicle_next_match(const struct icicle *icicle, const struct flame_box *box,
					  int direction);

/* The names from the root to the box, by which it is found in another graph. For g_free(). */
char *icicle_path(const struct flame_box *box);

/* The last box that @flame has of the path, which may be NULL. */
const struct flame_box *icicle_follow(const struct flame *flame, const char *path);

#endif
