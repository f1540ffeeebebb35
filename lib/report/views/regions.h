/* SPDX-License-Identifier: MIT */
#ifndef VIEWS_REGIONS_H
#define VIEWS_REGIONS_H

#include "views/selection.h"

/*
 * Clears the element of @passes for each label set that is outside the timers of --region. Where
 * the samples are timers, it does nothing: those are frames, and are picked as functions are.
 */
bool regions_narrow(struct selection *selection, bool *passes, GError **error);

#endif
