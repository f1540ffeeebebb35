// SPDX-License-Identifier: MIT
#include "profile/skid.h"

#include <string.h>

/* Saved in files. */
#define TOPIC_PRECISE "precise"
#define TOPIC_EMULATED "emulated"

void profile_set_skid(struct profile *profile, enum skid skid)
{
	if (skid == SKID_NONE)
		profile_add_note(profile, NOTE_HINT, TOPIC_PRECISE,
				 "Each tick is on the instruction that caused it.");
	else if (skid == SKID_BLOCK)
		profile_add_note(profile, NOTE_HINT, TOPIC_EMULATED,
				 "The CPU was emulated, so ticks fell only after branches.");
}

static bool has_note(const struct profile *profile, const char *topic)
{
	for (unsigned int i = 0; i < profile->notes->len; i++) {
		if (!strcmp(g_array_index(profile->notes, struct note, i).topic, topic))
			return true;
	}
	return false;
}

enum skid profile_skid(const struct profile *profile)
{
	if (!strcmp(profile->kind, PROFILE_KIND_EXACT) ||
	    g_str_has_suffix(profile->event, "-faults") || has_note(profile, TOPIC_PRECISE))
		return SKID_NONE;
	return has_note(profile, TOPIC_EMULATED) ? SKID_BLOCK : SKID_INSTRUCTION;
}

bool note_is_of_skid(const struct note *note)
{
	return !strcmp(note->topic, TOPIC_PRECISE) || !strcmp(note->topic, TOPIC_EMULATED);
}
