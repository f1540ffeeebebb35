/* SPDX-License-Identifier: MIT */
/*
 * Which of the samples' labels are sent. Pyroscope makes a series of each set of labels and each
 * value, and a tenant may have only so many active at once. So a budget decides who goes by name:
 * a process, or a thread or region within one. The ticks of the others count toward their process,
 * or toward the process "[other]".
 *
 * A name is an opaque ASCII string that is the same in every run. One thread at a time.
 */
#ifndef WATCH_SERIES_H
#define WATCH_SERIES_H

#include "profile/profile.h"

/* The most that a sample is sent with. */
#define SERIES_MAX_LABELS 4

struct series_budget;

struct series_budget *series_budget_new(unsigned int most_series);
void series_budget_free(struct series_budget *budget);

/* The names in @profile that there is room for, for g_strfreev(). They now count as active. */
GStrv series_admit(struct series_budget *budget, const struct profile *profile);

/* These names have just been sent. If an earlier run admitted them, they count from now on. */
void series_renew(struct series_budget *budget, char *const *names);

/* Fills in the labels to send for @set, and returns their number. @admitted is a set of names. */
size_t series_labels(const struct profile *profile, const struct label_set *set,
		     GHashTable *admitted, struct label labels[SERIES_MAX_LABELS]);

#endif
