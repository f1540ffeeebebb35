/* SPDX-License-Identifier: MIT */
/* The parts from which page.c puts the HTML page together. common.js has the types of the JSON. */
#ifndef PICTURES_PAGE_H
#define PICTURES_PAGE_H

#include <jansson.h>

#include "pictures/flame.h"

/* Of a graph that was laid out. */
json_t *flame_to_json(const struct flame *flame);

/* NULL if no selected sample has a time. */
json_t *timeline_to_json(const struct selection *selection);

/* Whether any selected sample has a number under this key. */
bool page_has_label(const struct selection *selection, const char *key);

/* Adds the tables of functions, modules and threads, sorted and shortened. */
bool page_add_tables(struct selection *selection, struct document *document, GError **error);

#endif
