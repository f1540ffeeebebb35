/* SPDX-License-Identifier: MIT */
/* Which of the things that make up a row has the most weight, such as its hottest function. */
#ifndef VIEWS_LEADER_H
#define VIEWS_LEADER_H

#include <stdint.h>

#include <glib.h>

/* Starts as all zeros. */
struct leader {
	const void *key; /* NULL if there has been none */
	int64_t weight;
	GHashTable *weights; /* only from the second key on, since most rows have just one */
};

/* Keys are compared as pointers, and NULL never leads. */
void leader_add(struct leader *leader, const void *key, int64_t weight);
void leader_clear(struct leader *leader);

#endif
