/* SPDX-License-Identifier: MIT */
/* Folds a runtime's machinery into the frames of the script that it runs. */
#ifndef VIEWS_FOLDING_H
#define VIEWS_FOLDING_H

#include "profile/profile.h"

typedef struct folding Folding;

/* NULL if the profile has nothing to fold. */
struct folding *folding_new(const struct profile *profile);

/* NULL is fine. */
void folding_free(struct folding *folding);

/* @sample itself, or a copy that lasts as long as @folding, which may be NULL. */
struct sample *folding_apply(struct folding *folding, struct sample *sample);

#endif
