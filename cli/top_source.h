/* SPDX-License-Identifier: MIT */
/* Where top's ticks come from: a recording of its own, or a session that is someone else's. */
#ifndef CLI_TOP_SOURCE_H
#define CLI_TOP_SOURCE_H

#include "libprofctl/options.h"
#include "top/top.h"

/*
 * Starts a recording that ends with this process. If the command line chose no target, @settings
 * get the widest that this user may have. They must outlive the result.
 */
struct top_source *top_recording_open(struct profctl_options *settings, GError **error);
void top_recording_close(struct top_source *source);

/* The session of --session, which is only ever dumped. */
struct top_source *top_session_open(GError **error);
void top_session_close(struct top_source *source);

static inline enum top_state top_state_of(const struct profctl_status *status)
{
	if (status->state & PROFCTL_STATE_TARGET_EXITED)
		return TOP_ENDED;
	return status->state & PROFCTL_STATE_ON ? TOP_LIVE : TOP_OFF;
}

#endif
