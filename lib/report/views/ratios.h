/* SPDX-License-Identifier: MIT */
/* What a profile of several events has of each, and their ratios, such as instructions a cycle. */
#ifndef VIEWS_RATIOS_H
#define VIEWS_RATIOS_H

#include "views/selection.h"

enum ratios_key {
	RATIOS_BY_FRAME,
	RATIOS_BY_MODULE,
};

/* Sums by the innermost frame or its module. NULL with fewer than two events, which the rest take. */
struct ratios *ratios_new(struct selection *selection, enum ratios_key key);
void ratios_free(struct ratios *ratios);

typedef struct ratios Ratios;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ratios, ratios_free)

bool ratios_have_any(const struct ratios *ratios, unsigned int index);

/* Two columns for each further event: self_NAME, and a ratio A_per_B. */
void table_add_ratios(struct table *table, const struct ratios *ratios);
void table_put_ratios(struct table *table, const struct ratios *ratios, unsigned int index);

/* The totals of the whole recording, for people. */
void ratios_describe_totals(const struct profile *profile, struct document *document);

/* The same for programs: a column for each event, one for each ratio, and then their cells. */
void table_add_totals(struct table *table, const struct profile *profile);
void table_put_totals(struct table *table, const struct profile *profile);

#endif
