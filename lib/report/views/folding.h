/* SPDX-License-Identifier: MIT */
/*
 * Folds code into its caller: a runtime's machinery into the frames of the script that it runs,
 * with --no-inline a function into the one that holds it, and with --own a library into the user's.
 *
 * It does so in copies of samples, stacks and locations, each with the index of its original. So a
 * view need not know of it, and a tick can only move from one function to another.
 */
#ifndef VIEWS_FOLDING_H
#define VIEWS_FOLDING_H

#include "views/selection.h"

/* After owners_mark(). NULL if there is nothing to fold. */
struct folding *folding_new(struct selection *selection);

/* NULL is fine. */
void folding_free(struct folding *folding);

/* @sample itself, or a copy that lasts as long as @folding, which may be NULL. */
struct sample *folding_apply(struct folding *folding, struct sample *sample);

#endif
