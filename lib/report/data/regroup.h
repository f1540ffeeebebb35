/* SPDX-License-Identifier: MIT */
/* For a diff: a profile whose functions are the rows of the view data or instructions. */
#ifndef DATA_REGROUP_H
#define DATA_REGROUP_H

#include "views/selection.h"

enum regrouping {
	REGROUP_NONE,
	REGROUP_TYPE,
	REGROUP_FIELD,
	REGROUP_CLASS,
	REGROUP_MNEMONIC,
};

/* From "type", "field", "class" or "mnemonic". */
bool regroup_parse(const char *word, enum regrouping *regrouping, GError **error);

/* "Field", or with @plural "Fields". */
const char *regroup_title(enum regrouping regrouping, bool plural);

/*
 * It has only what passes the filters of @selection, and so needs none itself. Fails if a binary is
 * missing, whose rows would seem to have gone.
 */
struct profile *regroup(const struct selection *selection, enum regrouping regrouping,
			GError **error);

#endif
