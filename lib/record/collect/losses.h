/* SPDX-License-Identifier: MIT */
/* What a recording lacks: a warning for each cause, which names those that it applies to. */
#ifndef COLLECT_LOSSES_H
#define COLLECT_LOSSES_H

#include "profile/profile.h"

/* What sees that which a collector cannot, as sentences for the user. */
#define SEE_WAITS "'profctl record --wall' shows every wait, whatever its cause."
#define SEE_MEMORY "'profctl record -e page-faults' shows where memory is first touched."

/* The words around the names. It must outlive the recording. */
struct loss {
	const char *before;
	const char *after;
	/* The profile is then called incomplete. Else the collector was never meant to see it. */
	bool is_gap;
	/* It is only a sign, and is left out for a name that one of these has. Ends with NULL. */
	const struct loss *const *explained_by;
};

#define GAP(name, before, after) static const struct loss name = { before, after, .is_gap = true }
#define BLIND_SPOT(name, before, after) \
	static const struct loss name = { before, after, .is_gap = false }

struct losses;

struct losses *losses_new(void);
void losses_add(struct losses *losses, const struct loss *loss, const char *name);

/* Adds the warnings to @profile, and frees @losses. */
void losses_finish(struct losses *losses, struct profile *profile);

#endif
