/* SPDX-License-Identifier: MIT */
/* How far a sample lies from the instruction that caused it. */
#ifndef PROFILE_SKID_H
#define PROFILE_SKID_H

#include "profile/profile.h"

enum skid {
	SKID_INSTRUCTION, /* it is on the next to run, as after any interrupt */
	SKID_NONE, /* exact counts, faults and perf's precise events */
	SKID_BLOCK, /* an emulator takes interrupts only between the blocks that it translates */
};

/* It is kept as a note, and so outlasts saving and merging. */
void profile_set_skid(struct profile *profile, enum skid skid);
enum skid profile_skid(const struct profile *profile);

/* Only the views that go back to the cause speak of such a note. */
bool note_is_of_skid(const struct note *note);

#endif
