/* SPDX-License-Identifier: MIT */
/* The remarks on the lines of one function, for the view source. */
#ifndef REMARKS_MARGIN_H
#define REMARKS_MARGIN_H

#include "remarks/commentary.h"

struct line_remarks;

/* @locations are where @function has ticks, inlined or not. */
struct line_remarks *line_remarks_new(struct commentary *commentary, const GPtrArray *locations,
				      const struct function *function);

/* NULL is fine, here and below. */
void line_remarks_free(struct line_remarks *remarks);

typedef struct line_remarks LineRemarks;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineRemarks, line_remarks_free)

/* Those of a line, failures first and each once, with a newline between. NULL, or for g_free(). */
char *line_remarks_at(const struct line_remarks *remarks, const char *file, uint32_t line);

/* The first line of @file after @after where a loop with ticks has its verdict, or 0. */
uint32_t line_remarks_next_head(const struct line_remarks *remarks, const char *file,
				uint32_t after);

#endif
