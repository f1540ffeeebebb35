/* SPDX-License-Identifier: MIT */
/* A source of ticks, as the commands that record drive it: one recording after another. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include <poll.h>

#include "libprofctl/options.h"
#include "profile/profile.h"

struct engine_request {
	/* They must outlive the recording, and get the name that its session was given. */
	struct profctl_options *settings;
	/* The name by which other commands reach the session, or NULL to have one chosen. */
	const char *name;
	/* What a chosen name starts with. */
	const char *name_prefix;
	/* Another process will turn the session on. */
	bool paused;
	/* The target is a child that waits to exec. */
	bool target_is_held;
};

struct engine {
	const struct engine_ops *ops;
	/* Ready from when the target and all its children are gone. Set by create(). */
	struct pollfd target_exited;
};

struct engine_ops {
	/* The recording starts off. Kernel detail is added to the settings where it is permitted. */
	bool (*create)(struct engine *engine, const struct engine_request *request, GError **error);
	bool (*set_on)(struct engine *engine, bool on, GError **error);
	bool (*status)(struct engine *engine, struct profctl_status *status, GError **error);
	/*
	 * Sets the ticks so far aside and returns their profile, while counting goes on. Unless
	 * release() then discards them, they are in the next snapshot too.
	 */
	struct profile *(*snapshot)(struct engine *engine, GError **error);
	bool (*release)(struct engine *engine, bool discard, GError **error);
	/* Follows every create(), even one that failed, and leaves no thread behind. */
	void (*destroy)(struct engine *engine);
	void (*close)(struct engine *engine);
};

/* Loads the kernel module if needed. */
struct engine *engine_open_module(GError **error);

/* It counts no ticks, and its profiles have no values yet. */
struct engine *engine_open_none(void);

/* Fails if this process could not even profile itself. */
struct engine *engine_open_perf(GError **error);

static inline void engine_close(struct engine *engine)
{
	engine->ops->close(engine);
}

typedef struct engine Engine;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_close)

#endif
