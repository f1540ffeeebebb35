/* SPDX-License-Identifier: MIT */
#ifndef VIEWS_RACES_SIDES_H
#define VIEWS_RACES_SIDES_H

#include "listing/listing.h"
#include "views/races_list.h"

/* A table with the source and the stacks of both threads, next to each other. */
void races_add_sides(struct listing *listing, const struct race *race, unsigned int number);

#endif
