/* SPDX-License-Identifier: MIT */
/* The user's patterns, applied to the modules, frames and labels of a selection. */
#ifndef VIEWS_FILTERS_H
#define VIEWS_FILTERS_H

#include "views/pattern.h"
#include "views/selection.h"

/* Sets @listed in every module and frame, and @detail in every module. */
void filters_mark_code(struct selection *selection);

/* Returns whether each label set passes, by its index, or NULL. The caller frees the array. */
bool *filters_pick_labels(struct selection *selection, GError **error);

struct candidate filters_module_candidate(const struct module *module);

/* The things that one filter picks among. */
struct choice {
	const char *noun;
	const char *stem_ends;
	struct candidate *candidates;
	size_t count;
};

/*
 * Whether each candidate matches one of @patterns, for g_free(); without patterns, @otherwise.
 * A pattern that matches nothing is added to selection->unmatched.
 */
bool *filters_pick(struct selection *selection, const struct choice *choice, char *const *patterns,
		   bool otherwise);

#define FILTERS_HOW_TO_GET_TIMES "record it with --by time, or dump a session that has --history"

/* Turns @options->span into offsets in @profile, for slices of this width or with 0 for events. */
bool filters_place_span(const struct profile *profile, uint64_t slice_ns,
			struct report_options *options, GError **error);

#endif
