/* SPDX-License-Identifier: MIT */
/* What this machine's PMU can count, found by asking the kernel. */
#ifndef PMU_PROBE_H
#define PMU_PROBE_H

#include "base/error.h"
#include "libprofctl/options.h"

/*
 * Fails if it lacks one of the hardware events, or cannot count them all at once. If this process may
 * not ask, that is left to the engine.
 */
bool probe_events(const struct profctl_event_choice *events, size_t count, GError **error);

/* Sets @error for an event that the kernel has refused, and returns false. */
bool probe_refusal(const char *name, GError **error);

/* The hardware events that there are, as a list for people; "" if there are none. For g_free(). */
char *probe_available(void);

#endif
