// SPDX-License-Identifier: MIT
#include "engine/team.h"

#include "profile/merge.h"

struct team {
	struct engine engine;
	struct engine *(*new_member)(void);
	struct engine *members[PROFCTL_MAX_EVENTS];
	/* Copies of the request's, each with its member's event. The first has the request's own. */
	struct profctl_options *settings[PROFCTL_MAX_EVENTS];
	unsigned int count;
};

static struct team *team_of(struct engine *engine)
{
	return (struct team *)engine;
}

static bool team_create(struct engine *engine, const struct engine_request *request, GError **error)
{
	struct team *team = team_of(engine);
	struct engine_request own = *request;

	do {
		unsigned int index = team->count++;
		struct engine *member = team->new_member();

		team->members[index] = member;
		if (index) {
			own.settings = g_memdup2(request->settings, sizeof(*own.settings));
			team->settings[index] = own.settings;
			profctl_options_choose_event(own.settings, &own.settings->events[index]);
		}
		if (!member->ops->create(member, &own, error))
			return false;
	} while (team->count < request->settings->nr_events);
	engine->target_exited = team->members[0]->target_exited;
	return true;
}

static bool team_set_on(struct engine *engine, bool on, GError **error)
{
	for (unsigned int i = 0; i < team_of(engine)->count; i++) {
		struct engine *member = team_of(engine)->members[i];

		if (!member->ops->set_on(member, on, error))
			return false;
	}
	return true;
}

static bool team_status(struct engine *engine, struct profctl_status *status, GError **error)
{
	struct engine *first = team_of(engine)->members[0];

	return first->ops->status(first, status, error);
}

static struct profile *team_snapshot(struct engine *engine, GError **error)
{
	g_autoptr(Profile) joined = NULL;

	for (unsigned int i = 0; i < team_of(engine)->count; i++) {
		struct engine *member = team_of(engine)->members[i];
		g_autoptr(Profile) profile = member->ops->snapshot(member, error);

		if (!profile)
			return NULL;
		if (joined)
			profile_join_event(joined, profile);
		else
			joined = g_steal_pointer(&profile);
	}
	return g_steal_pointer(&joined);
}

static bool team_release(struct engine *engine, bool discard, GError **error)
{
	for (unsigned int i = 0; i < team_of(engine)->count; i++) {
		struct engine *member = team_of(engine)->members[i];

		if (!member->ops->release(member, discard, error))
			return false;
	}
	return true;
}

/* The last goes first, since each puts back the limits of the process as it found them. */
static void team_destroy(struct engine *engine)
{
	struct team *team = team_of(engine);

	while (team->count) {
		struct engine *member = team->members[--team->count];

		member->ops->destroy(member);
		engine_close(member);
		g_clear_pointer(&team->settings[team->count], g_free);
	}
}

static void team_close(struct engine *engine)
{
	g_free(engine);
}

struct engine *team_new(struct engine *(*new_member)(void))
{
	static const struct engine_ops ops = {
		.create = team_create,
		.set_on = team_set_on,
		.status = team_status,
		.snapshot = team_snapshot,
		.release = team_release,
		.destroy = team_destroy,
		.close = team_close,
	};
	struct team *team = g_new(struct team, 1);

	*team = (struct team){ .engine.ops = &ops, .new_member = new_member };
	return &team->engine;
}
