// SPDX-License-Identifier: MIT
/* All six verbs in one. */
#include <string.h>
#include <sys/stat.h>

#include "base/outfile.h"
#include "capture/capture.h"
#include "capture/session.h"
#include "cli.h"
#include "record.h"

bool record_probe_output(const char *path, GError **error)
{
	g_autoptr(Outfile) probe = NULL;
	struct stat status;

	/* Closing a FIFO would tell its reader that all has been written. */
	if (!stat(path, &status) && S_ISFIFO(status.st_mode))
		return true;
	probe = outfile_open(path, error);
	return probe;
}

static bool set_going(struct recording *recording, const char *name, GError **error)
{
	if (recording->paused) {
		bool is_default = !strcmp(name, session_default_name());

		cli_message("paused; start with 'profctl on%s%s'", is_default ? "" : " --session ",
			    is_default ? "" : name);
	} else if (!recording->engine->ops->set_on(recording->engine, true, error)) {
		return false;
	}
	return !recording->command ||
	       command_release(recording->command, recording->paused ? name : NULL, error);
}

static bool count_ticks(struct recording *recording, struct profctl_options *settings,
			GError **error)
{
	struct engine *engine = recording->engine;
	const struct engine_request request = {
		.settings = settings,
		.name = recording->name,
		.name_prefix = recording->interval_ns ? "watch" : "record",
		.paused = recording->paused,
		.target_is_held = recording->targets_command,
	};

	return engine->ops->create(engine, &request, error) &&
	       set_going(recording, settings->init.name, error) && record_wait(recording, error) &&
	       engine->ops->set_on(engine, false, error);
}

static void describe(struct profile *profile, const struct recording *recording,
		     const struct profctl_options *settings)
{
	/* Beside --pid, a command only sets how long to record. */
	if (recording->command && !recording->pid) {
		g_autofree char *command = capture_quote_command(recording->command->argv);

		profile->command = profile_string(profile, command);
	}
	if (settings->cgroup) {
		g_autofree char *scope = g_strconcat("cgroup ", settings->cgroup, NULL);

		profile->scope = profile_string(profile, scope);
	}
}

struct profile *record_snapshot(struct recording *recording, const struct profctl_options *settings,
				GError **error)
{
	struct profile *profile = recording->engine->ops->snapshot(recording->engine, error);

	if (profile)
		describe(profile, recording, settings);
	return profile;
}

struct profile *record_profile(struct recording *recording, struct profctl_options *settings,
			       GError **error)
{
	struct profile *profile = NULL;

	if (recording->targets_command)
		profctl_options_set_pid(settings, recording->command->pid);
	if (count_ticks(recording, settings, error))
		profile = record_snapshot(recording, settings, error);
	recording->engine->ops->destroy(recording->engine);
	return profile;
}
