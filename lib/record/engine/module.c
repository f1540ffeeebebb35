// SPDX-License-Identifier: MIT
/* The kernel module as an engine: a bound session, and a thread that serves its unwind tables. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "capture/loader.h"
#include "engine/engine.h"

struct module_engine {
	struct engine engine;
	struct session *session;
	/* NULL without stacks. */
	struct loader *loader;
};

static struct module_engine *module_of(struct engine *engine)
{
	return (struct module_engine *)engine;
}

static bool init_as(const char *name, struct session *session, struct profctl_options *settings,
		    GError **error)
{
	g_strlcpy(memset(settings->init.name, 0, PROFCTL_NAME_SIZE), name, PROFCTL_NAME_SIZE);
	return session_init_with_kernel_detail(session, settings, error);
}

/* A paused session takes the default name if it is free, so that a bare "profctl on" finds it. */
static bool init_session(struct session *session, const struct engine_request *request,
			 GError **error)
{
	g_autofree char *by_pid = g_strdup_printf("%s-%d", request->name_prefix, getpid());
	struct profctl_options *settings = request->settings;
	g_autofree char *unique = NULL;

	if (request->name)
		return init_as(request->name, session, settings, error);
	if (init_as(request->paused ? session_default_name() : by_pid, session, settings, error))
		return true;
	if (session->refusal != EEXIST)
		return false;
	/* Another PID namespace may hold the same number. */
	g_clear_error(error);
	unique = g_strdup_printf("%s-%04x", by_pid, g_random_int_range(0, 0x10000));
	return init_as(unique, session, settings, error);
}

static bool module_create(struct engine *engine, const struct engine_request *request,
			  GError **error)
{
	struct module_engine *module = module_of(engine);

	if (!init_session(module->session, request, error))
		return false;
	engine->target_exited = (struct pollfd){ .fd = module->session->fd, .events = POLLPRI };
	if (!(request->settings->init.flags & PROFCTL_STACKS))
		return true;
	module->loader = loader_start(module->session, error);
	return module->loader;
}

static bool module_set_on(struct engine *engine, bool on, GError **error)
{
	struct module_engine *module = module_of(engine);

	if (!session_switch(module->session, on, NULL, error))
		return false;
	/*
	 * The last snapshot loads the tables that are still wanted. Stop the thread first, or both
	 * could compile the same one.
	 */
	if (!on)
		g_clear_pointer(&module->loader, loader_stop);
	return true;
}

static bool module_status(struct engine *engine, struct profctl_status *status, GError **error)
{
	return session_status(module_of(engine)->session, status, error);
}

static struct profile *module_snapshot(struct engine *engine, GError **error)
{
	return session_snapshot(module_of(engine)->session, error);
}

static bool module_release(struct engine *engine, bool discard, GError **error)
{
	return session_release(module_of(engine)->session, discard, error);
}

static void module_destroy(struct engine *engine)
{
	struct module_engine *module = module_of(engine);

	g_clear_pointer(&module->loader, loader_stop);
	session_destroy(module->session, NULL);
}

static void module_close(struct engine *engine)
{
	session_close(module_of(engine)->session);
	g_free(engine);
}

struct engine *engine_open_module(GError **error)
{
	static const struct engine_ops ops = {
		.create = module_create,
		.set_on = module_set_on,
		.status = module_status,
		.snapshot = module_snapshot,
		.release = module_release,
		.destroy = module_destroy,
		.close = module_close,
	};
	struct session *session = session_connect(error);
	struct module_engine *module;

	if (!session)
		return NULL;
	module = g_new(struct module_engine, 1);
	*module = (struct module_engine){ .engine.ops = &ops, .session = session };
	return &module->engine;
}
