/* SPDX-License-Identifier: MIT */
/* Makes the slices of a session's history into what a session with time labels would have dumped. */
#ifndef CAPTURE_HISTORY_H
#define CAPTURE_HISTORY_H

#include "base/span.h"
#include "capture/dump.h"

/*
 * Gives the slices' ticks TIME nodes. If @span is given, only its slices are left, also in the ledger,
 * and *@is_short says whether it reaches back to some that are gone.
 */
bool history_apply(struct dump *dump, const struct span *span, bool *is_short, GError **error);

#endif
