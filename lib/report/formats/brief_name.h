/* SPDX-License-Identifier: MIT */
/* Names of functions as people would shorten them, for pictures and headings. */
#ifndef FORMATS_BRIEF_NAME_H
#define FORMATS_BRIEF_NAME_H

#include "views/selection.h"

struct brief_name {
	char *text; /* ready for display; the caller frees it */
	/* Where the function's own name starts. The scopes before it go first if room is short. */
	size_t method;
};

/*
 * A long name loses its templates' arguments and its result, and then its parameters. A function
 * that has only an offset gains its module. @frame is what goes by @name, or NULL.
 */
struct brief_name brief_name_of(const char *name, const struct frame *frame);

/* Without result, templates' arguments or parameters, for where a name is a remark. For g_free(). */
char *brief_name_bare(const char *name);

#endif
