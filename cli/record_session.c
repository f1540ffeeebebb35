// SPDX-License-Identifier: MIT
/* All six verbs in one. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/outfile.h"
#include "capture/capture.h"
#include "capture/loader.h"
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

static bool init_with_kernel_detail(struct session *session, struct profctl_options *settings,
				    GError **error)
{
	uint32_t flags = settings->init.flags;
	bool created;

	if (flags & PROFCTL_USEKP && !(flags & PROFCTL_VERBOSE)) {
		settings->init.flags |= PROFCTL_VERBOSE;
		created = session_init(session, settings, NULL);
		settings->init.flags = flags;
		if (created)
			return true;
	}
	return session_init(session, settings, error);
}

static bool init_as(const char *name, struct session *session, struct profctl_options *settings,
		    GError **error)
{
	g_strlcpy(memset(settings->init.name, 0, PROFCTL_NAME_SIZE), name, PROFCTL_NAME_SIZE);
	return init_with_kernel_detail(session, settings, error);
}

/* A paused session takes the default name if it is free, so that a bare "profctl on" finds it. */
static bool init_session(const struct recording *recording, struct profctl_options *settings,
			 GError **error)
{
	g_autofree char *by_pid =
		g_strdup_printf("%s-%d", recording->interval_ns ? "watch" : "record", getpid());
	struct session *session = recording->session;
	g_autofree char *unique = NULL;

	if (recording->name)
		return init_as(recording->name, session, settings, error);
	if (init_as(recording->paused ? session_default_name() : by_pid, session, settings, error))
		return true;
	if (session->refusal != EEXIST)
		return false;
	/* Another PID namespace may hold the same number. */
	g_clear_error(error);
	unique = g_strdup_printf("%s-%04x", by_pid, g_random_int_range(0, 0x10000));
	return init_as(unique, session, settings, error);
}

static bool set_going(struct recording *recording, const char *name, GError **error)
{
	if (recording->paused) {
		bool is_default = !strcmp(name, session_default_name());

		cli_message("paused; start with 'profctl on%s%s'", is_default ? "" : " --session ",
			    is_default ? "" : name);
	} else if (!session_switch(recording->session, true, NULL, error)) {
		return false;
	}
	return !recording->command ||
	       command_release(recording->command, recording->paused ? name : NULL, error);
}

static bool count_ticks(struct recording *recording, struct profctl_options *settings,
			GError **error)
{
	g_autoptr(Loader) loader = NULL;

	if (!init_session(recording, settings, error))
		return false;
	if (settings->init.flags & PROFCTL_STACKS) {
		loader = loader_start(recording->session, error);
		if (!loader)
			return false;
	}
	return set_going(recording, settings->init.name, error) && record_wait(recording, error) &&
	       session_switch(recording->session, false, NULL, error);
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
	struct profile *profile = session_snapshot(recording->session, error);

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
	session_destroy(recording->session, NULL);
	return profile;
}
