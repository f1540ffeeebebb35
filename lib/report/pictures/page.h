/* SPDX-License-Identifier: MIT */
/* The JSON that page.c puts in the page. data.js has its types. */
#ifndef PICTURES_PAGE_H
#define PICTURES_PAGE_H

#include <jansson.h>

#include "pictures/flame.h"
#include "pictures/page_samples.h"

/* Any bytes, as they are displayed. NULL stays NULL. */
json_t *text_to_json(const char *text);
json_t *color_to_json(uint32_t color);

/* @words say what is counted, if @type does not. */
json_t *unit_to_json(enum column_type type, const char *words);

/* What every function on a page has. Its module may be NULL. */
json_t *function_to_json(const struct flame_label *label);

/* Of a graph that was laid out. */
json_t *comparison_to_json(const struct flame *flame);

/* What the numbers in @samples stand for. The page opens on the value that @opening measures. */
json_t *profile_to_json(const struct page_samples *samples, struct selection *opening);

/* Writes the section on MPI, and returns what its script needs. NULL if the profile has no ranks. */
json_t *mpi_write_section(const struct selection *opening, FILE *stream);

#endif
