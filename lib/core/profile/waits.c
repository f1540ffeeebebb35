// SPDX-License-Identifier: MIT
#include "profile/waits.h"

#include <string.h>

static const char *const states[] = {
	[PROFCTL_THREAD_RUNNING] = STATE_RUNNING,
	[PROFCTL_THREAD_RUNNABLE] = STATE_RUNNABLE,
	[PROFCTL_THREAD_BLOCKED] = STATE_BLOCKED,
};

const char *state_name(unsigned int state)
{
	return state < G_N_ELEMENTS(states) ? states[state] : NULL;
}

unsigned int state_of(const struct label_set *labels)
{
	const struct label *label = label_set_find(labels, LABEL_STATE);

	for (unsigned int state = PROFCTL_THREAD_RUNNING; label && state_name(state); state++) {
		if (!g_strcmp0(label->text, states[state]))
			return state;
	}
	return 0;
}

bool profile_has_waits(const struct profile *profile)
{
	return !strcmp(profile->event, PROFILE_EVENT_WALL_TIME) ||
	       !strcmp(profile->event, PROFILE_EVENT_OFF_CPU_TIME);
}
