// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "session_choice.h"
#include "symbols/binary_cache.h"
#include "top/baseline.h"
#include "top_source.h"

struct top_session {
	struct top_source source;
	struct session *session;
	struct baseline *baseline;
};

/* A snapshot holds up everyone else's dumps, so it is given back before anything is done with it. */
static struct profile *take(struct top_source *source, GError **error)
{
	struct top_session *watched = (struct top_session *)source;
	g_autoptr(Profile) dump = session_snapshot(watched->session, error);
	struct profctl_status status;
	struct profile *interval;

	if (!dump || !session_release(watched->session, false, error) ||
	    !session_status(watched->session, &status, error))
		return NULL;
	source->state = top_state_of(&status);
	/* Each dump names all of the session's files, so the others are done with. */
	binary_cache_sweep(status.flags & PROFCTL_NO_PIN ? 0 : 1);
	if (source->state == TOP_ENDED)
		binary_cache_stop();
	interval = baseline_advance(watched->baseline, dump);
	if (interval)
		interval->start_ns = clock_ns(CLOCK_REALTIME) - interval->duration_ns;
	return interval;
}

struct top_source *top_session_open(GError **error)
{
	struct session *session = session_choice_attach(error);
	struct top_session *watched;
	GError *failure = NULL;

	if (!session)
		return NULL;
	/* Of several events, it shows the first. */
	g_clear_pointer(&session->further, session_close);
	watched = g_new(struct top_session, 1);
	*watched = (struct top_session){ { take, TOP_LIVE }, session, baseline_new() };
	binary_cache_start();
	/* The first dump is only the baseline. */
	take(&watched->source, &failure);
	if (!failure)
		return &watched->source;
	g_propagate_error(error, failure);
	top_session_close(&watched->source);
	return NULL;
}

void top_session_close(struct top_source *source)
{
	struct top_session *watched = (struct top_session *)source;

	binary_cache_stop();
	baseline_free(watched->baseline);
	session_close(watched->session);
	g_free(watched);
}
