/* SPDX-License-Identifier: MIT */
#ifndef CLI_RECORD_EVENTS_H
#define CLI_RECORD_EVENTS_H

#include "collect/launch.h"
#include "record.h"

/* Beside launch_options(). */
extern const GOptionEntry record_events_options[];

/* Checks the options, and gives @recording an environment that lasts as long as the result. */
struct launch *record_events_prepare(struct recording *recording,
				     const struct profctl_options *settings, bool has_command,
				     GError **error);

/* Gets the collectors into the target, if that runs already. */
bool record_events_begin(const struct launch *launch, GError **error);

/* After a failure @profile is still worth saving. */
bool record_events_add(const struct launch *launch, const struct command *command,
		       struct profile *profile, GError **error);

#endif
