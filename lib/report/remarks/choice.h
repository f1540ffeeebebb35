/* SPDX-License-Identifier: MIT */
/*
 * Which candidate is the record of a function. A record has no build ID, and two sources may have
 * one name, so it is held against all else that is known: the object beside it, the compiler, the
 * function's symbol and the source's path. Only records that get that far are read, and each once.
 */
#ifndef REMARKS_CHOICE_H
#define REMARKS_CHOICE_H

#include "remarks/body.h"
#include "remarks/candidates.h"

struct chooser;

/* @sources must outlive the result. */
struct chooser *chooser_new(struct source_files *sources);

/* NULL is fine. */
void chooser_free(struct chooser *chooser);

/*
 * The result lasts as long as @chooser. It is NULL without an error if there is none, and with one
 * if the likeliest cannot be read, or if two are as likely.
 */
const struct record *chooser_pick(struct chooser *chooser, const struct origin *origin,
				  const struct body *body, GError **error);

/* What @record has on that function, or NULL. */
const struct record_function *record_function_of(const struct record *record,
						 const struct body *body);

#endif
