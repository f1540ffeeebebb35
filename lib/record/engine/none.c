// SPDX-License-Identifier: MIT
/* For a recording of events alone: an engine that only keeps time. */
#include <sys/utsname.h>

#include "engine/engine.h"

struct clock_engine {
	struct engine engine;
	pid_t pid;
	/* In microseconds: the first since the Unix epoch, the others monotonic or 0. */
	gint64 started_at;
	gint64 on_at;
	gint64 off_at;
};

static uint64_t on_ns(const struct clock_engine *clock)
{
	return clock->on_at ? ((clock->off_at ?: g_get_monotonic_time()) - clock->on_at) * 1000 : 0;
}

static bool create(struct engine *engine, const struct engine_request *request, GError **error)
{
	*(struct clock_engine *)engine = (struct clock_engine){
		.engine = { .ops = engine->ops, .target_exited = { .fd = -1 } },
		.pid = request->settings->pid,
		.started_at = g_get_real_time(),
	};
	return true;
}

static bool set_on(struct engine *engine, bool on, GError **error)
{
	struct clock_engine *clock = (struct clock_engine *)engine;

	*(on ? &clock->on_at : &clock->off_at) = g_get_monotonic_time();
	return true;
}

static bool get_status(struct engine *engine, struct profctl_status *status, GError **error)
{
	const struct clock_engine *clock = (struct clock_engine *)engine;

	*status = (struct profctl_status){
		.state = clock->off_at ? 0 : PROFCTL_STATE_ON,
		.pid = clock->pid,
		.on_ns = on_ns(clock),
	};
	return true;
}

static struct profile *snapshot(struct engine *engine, GError **error)
{
	const struct clock_engine *clock = (struct clock_engine *)engine;
	struct profile *profile = profile_new(PROFILE_KIND_EVENTS, NULL, 0);
	g_autofree char *scope = g_strdup_printf("process %d", clock->pid);
	struct utsname machine;

	profile->scope = profile_string(profile, scope);
	profile->start_ns = clock->started_at * 1000;
	profile->duration_ns = on_ns(clock);
	if (!uname(&machine)) {
		profile->host = profile_string(profile, machine.nodename);
		profile->kernel_release = profile_string(profile, machine.release);
	}
	return profile;
}

static bool release(struct engine *engine, bool discard, GError **error)
{
	return true;
}

static void destroy(struct engine *engine)
{
}

static void close_engine(struct engine *engine)
{
	g_free(engine);
}

struct engine *engine_open_none(void)
{
	static const struct engine_ops ops = {
		.create = create,
		.set_on = set_on,
		.status = get_status,
		.snapshot = snapshot,
		.release = release,
		.destroy = destroy,
		.close = close_engine,
	};
	struct clock_engine *clock = g_new0(struct clock_engine, 1);

	clock->engine.ops = &ops;
	return &clock->engine;
}
