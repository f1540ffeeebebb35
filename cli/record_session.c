// SPDX-License-Identifier: MIT
/* All six verbs in one. */
#include <string.h>
#include <sys/stat.h>

#include "base/outfile.h"
#include "base/quote.h"
#include "capture/session.h"
#include "cli.h"
#include "profile/program.h"
#include "record.h"
#include "settings.h"
#include "target/targets.h"
#include "target_choice.h"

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

	if (!engine->ops->create(engine, &request, error))
		return false;
	recording->usage = usage_start(settings);
	return set_going(recording, settings->init.name, error) && record_wait(recording, error) &&
	       engine->ops->set_on(engine, false, error);
}

static void describe(struct profile *profile, const struct recording *recording,
		     const struct profctl_options *settings)
{
	g_autofree char *scope = targets_describe(settings);

	/* Beside --pid, a command only sets how long to record. */
	if (recording->command && !target_choice_is_processes()) {
		g_autofree char *command = quote_command(recording->command->argv);
		g_autofree char *path = g_find_program_in_path(recording->command->argv[0]);

		profile->command = profile_string(profile, command);
		if (recording->targets_command &&
		    (recording->command->exited || !*profile->program))
			profile_set_program(profile, recording->command->pid, path);
	}
	if (!settings_keep_command_lines())
		profile->command = profile_string(profile, "");
	profile->scope = profile_string(profile, scope);
	if (settings->init.names_size && !profile_counter(profile, "taken"))
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"Nothing that matches the %s ran; 'ps -e' lists the names of processes.",
			scope);
}

struct profile *record_snapshot(struct recording *recording, const struct profctl_options *settings,
				GError **error)
{
	struct profile *profile;

	usage_read(recording->usage);
	profile = recording->engine->ops->snapshot(recording->engine, error);
	if (!profile)
		return NULL;
	describe(profile, recording, settings);
	usage_describe(recording->usage, recording->targets_command ? recording->command : NULL,
		       profile);
	return profile;
}

struct profile *record_profile(struct recording *recording, struct profctl_options *settings,
			       GError **error)
{
	struct profile *profile = NULL;

	if (recording->targets_command)
		profctl_options_set_pid(settings, recording->command->pid);
	recording->pid = profctl_options_list_targets(settings) ? 0 : settings->pid;
	if (count_ticks(recording, settings, error))
		profile = record_snapshot(recording, settings, error);
	g_clear_pointer(&recording->usage, usage_free);
	recording->engine->ops->destroy(recording->engine);
	return profile;
}
