/* SPDX-License-Identifier: MIT */
/* The colours of boxes, as 0xRRGGBB. All are light enough for dark text. */
#ifndef PICTURES_PALETTE_H
#define PICTURES_PALETTE_H

#include "pictures/flame.h"

#define PALETTE_MAX_KEYS 8
#define PALETTE_SHADES 4

struct palette_kind {
	const char *meaning;
	uint32_t shades[PALETTE_SHADES];
};

struct palette_key {
	const char *meaning;
	uint32_t color;
};

const struct palette_kind *palette_of_kind(enum code_kind kind);

/* By the kind of code or the state of the thread, or in a comparison by the change. */
uint32_t palette_color(const struct flame *flame, const struct flame_box *box);

/* Fills @keys with what the colours of a graph that was laid out mean; returns how many. */
unsigned int palette_legend(const struct flame *flame, struct palette_key keys[PALETTE_MAX_KEYS]);

/* A sentence on how to read the graph. */
const char *palette_caption(const struct flame *flame);

#endif
