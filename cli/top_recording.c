// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "cli.h"
#include "engine_choice.h"
#include "symbols/binary_cache.h"
#include "target/proc.h"
#include "target/targets.h"
#include "target_choice.h"
#include "top_source.h"

/* For so many intervals without a tick, a file's symbols stay at hand. */
#define IDLE_INTERVALS 10

struct top_recording {
	struct top_source source;
	struct engine *engine;
	char *scope;
};

static struct profile *take(struct top_source *source, GError **error)
{
	struct top_recording *recording = (struct top_recording *)source;
	struct engine *engine = recording->engine;
	g_autoptr(Profile) profile = NULL;
	struct profctl_status status;

	/* The status comes first, so that the last interval has all of a target that has exited. */
	if (!engine->ops->status(engine, &status, error))
		return NULL;
	source->state = top_state_of(&status);
	profile = engine->ops->snapshot(engine, error);
	if (!profile || !engine->ops->release(engine, true, error))
		return NULL;
	binary_cache_sweep(IDLE_INTERVALS);
	/* No later sweep would let go of its files. */
	if (source->state == TOP_ENDED)
		binary_cache_stop();
	profile->scope = profile_string(profile, recording->scope);
	/* It would be that of the first target alone. */
	if (status.state & PROFCTL_STATE_MORE_TARGETS)
		profile->command = profile_string(profile, "");
	return g_steal_pointer(&profile);
}

static bool start(struct engine *engine, struct profctl_options *settings, GError **error)
{
	const struct engine_request request = { .settings = settings, .name_prefix = "top" };

	if (engine->ops->create(engine, &request, error) &&
	    engine->ops->set_on(engine, true, error))
		return true;
	engine->ops->destroy(engine);
	return false;
}

/* To read this link takes the same right over a process as to open perf events on it. */
static void add_own_processes(struct profctl_options *settings)
{
	g_autoptr(GArray) pids = proc_processes();

	for (unsigned int i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, int, i);
		g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
		g_autofree char *program = g_file_read_link(link, NULL);

		if (program && pid != getpid())
			targets_add_pid(settings, pid, 0);
	}
}

/*
 * Without CAP_PERFMON the module follows only what a process starts itself, and top starts nothing.
 * Perf events may allow more: the whole system, or at least the user's own processes.
 */
static bool start_without_privilege(struct top_recording *recording,
				    struct profctl_options *settings)
{
	if (engine_choice_is_auto()) {
		struct engine *perf = engine_open_perf(NULL);

		if (!perf)
			return false;
		engine_close(recording->engine);
		recording->engine = perf;
		if (start(perf, settings, NULL)) {
			cli_message("using perf events: the kernel module refuses this target");
			return true;
		}
	}
	if (target_choice_given())
		return false;
	add_own_processes(settings);
	if (!settings->init.nr_targets || !start(recording->engine, settings, NULL))
		return false;
	cli_message("watching your own processes; run with sudo for the system");
	recording->scope = g_strdup("your processes");
	return true;
}

struct top_source *top_recording_open(struct profctl_options *settings, GError **error)
{
	struct top_recording recording = { .source = { take, TOP_LIVE } };
	g_autoptr(GError) refusal = NULL;

	if (settings->nr_events > 1) {
		error_usage(error,
			    "--event: top shows one event; give one, or use 'profctl record'");
		return NULL;
	}
	recording.engine = engine_choice_open(error);
	if (!recording.engine)
		return NULL;
	if (!target_choice_given())
		profctl_options_set_system(settings);
	if (!start(recording.engine, settings, &refusal) &&
	    !start_without_privilege(&recording, settings)) {
		g_propagate_error(error, g_steal_pointer(&refusal));
		engine_close(recording.engine);
		return NULL;
	}
	if (!recording.scope)
		recording.scope = targets_describe(settings);
	if (!(settings->init.flags & PROFCTL_NO_PIN))
		binary_cache_start();
	return g_memdup2(&recording, sizeof(recording));
}

void top_recording_close(struct top_source *source)
{
	struct top_recording *recording = (struct top_recording *)source;

	binary_cache_stop();
	recording->engine->ops->destroy(recording->engine);
	engine_close(recording->engine);
	g_free(recording->scope);
	g_free(recording);
}
