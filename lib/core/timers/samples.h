/* SPDX-License-Identifier: MIT */
/* Timers as samples, so that filters, flame graphs, diff and other tools work on them. */
#ifndef TIMERS_SAMPLES_H
#define TIMERS_SAMPLES_H

#include "profile/timers.h"

/*
 * A new profile of PROFILE_KIND_TIMERS with the facts and timers of @profile, and a sample for each
 * timer: its stack is the chain of timers, and its values are calls and self wall time. A @value
 * that is neither of these, such as "cycles", is added as a third.
 *
 * Fails if there are no timers in a profile of another kind, or if some thread lacks @value.
 */
struct profile *timers_as_samples(const struct profile *profile, const char *value, GError **error);

/* Whether reports and diffs are about its timers without being told. */
bool timers_are_all_it_has(const struct profile *profile);

/* An empty profile of that kind. */
struct profile *timers_new_profile(void);

#endif
