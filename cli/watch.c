// SPDX-License-Identifier: MIT
#include <malloc.h>

#include "base/option.h"
#include "base/value.h"
#include "cli.h"
#include "engine_choice.h"
#include "record.h"
#include "rescue.h"
#include "session_choice.h"
#include "settings.h"
#include "target_choice.h"
#include "watch/watcher.h"

#define DEFAULT_FOLDER "profctl-watch"
#define DEFAULT_INTERVAL "10s"
#define DEFAULT_AGE "24h"
#define DEFAULT_SIZE "1G"
#define DEFAULT_SERIES G_STRINGIFY(PYROSCOPE_DEFAULT_SERIES)
#define MIN_INTERVAL_NS 10000000

static struct {
	char *folder, *every, *duration, *keep, *keep_size;
	gboolean no_stacks;
	struct pyroscope_options push;
} given;

static const GOptionEntry folder_options[] = {
	{ "output", 'o', OPTION_OUTPUT, G_OPTION_ARG_FILENAME, &given.folder,
	  "Write into this folder (default: " DEFAULT_FOLDER ")", "FOLDER" },
	{ "every", 0, 0, G_OPTION_ARG_FILENAME, &given.every,
	  "Write a profile this often (default: " DEFAULT_INTERVAL ")", "TIME" },
	{ "keep", 0, 0, G_OPTION_ARG_FILENAME, &given.keep,
	  "Delete profiles older than this (default: " DEFAULT_AGE ")", "TIME" },
	{ "keep-size", 0, 0, G_OPTION_ARG_FILENAME, &given.keep_size,
	  "Delete the oldest beyond this total (default: " DEFAULT_SIZE ")", "SIZE" },
	{ "for", 0, 0, G_OPTION_ARG_FILENAME, &given.duration, "End after this long", "TIME" },
	{ "no-stacks", 0, 0, G_OPTION_ARG_NONE, &given.no_stacks, "Record flat profiles", NULL },
	{ "push", 0, 0, G_OPTION_ARG_FILENAME, &given.push.url,
	  "Send each profile to this Grafana Pyroscope server", "URL" },
	{ "service", 0, 0, G_OPTION_ARG_FILENAME, &given.push.service,
	  "The profiles' service_name there (default: profctl)", "NAME" },
	{ "tag", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.push.tags,
	  "A label for them there, beside hostname", "KEY=VALUE" },
	{ "max-series", 0, 0, G_OPTION_ARG_FILENAME, &given.push.max_series,
	  "Keep at most this many series active there (default: " DEFAULT_SERIES ")", "N" },
	{ "tenant", 0, 0, G_OPTION_ARG_FILENAME, &given.push.tenant, "The server's tenant", "ID" },
	{ "auth-file", 0, 0, G_OPTION_ARG_FILENAME, &given.push.auth_file,
	  "A file that holds USER:PASSWORD, a token, or an Authorization header", "FILE" },
	{ "ca-file", 0, 0, G_OPTION_ARG_FILENAME, &given.push.ca_file,
	  "Trust the certificates in this file", "FILE" },
	G_OPTION_ENTRY_NULL,
};

struct watch {
	struct recording recording;
	struct profctl_options *settings;
	/* NULL if there is no command. */
	char **argv;
	struct archive_limits limits;
	struct watcher watcher;
};

static bool parse_limits(struct watch *watch, GError **error)
{
	struct recording *recording = &watch->recording;

	if (!record_parse_duration("--every", given.every ?: DEFAULT_INTERVAL,
				   &recording->interval_ns, error) ||
	    !record_parse_duration("--for", given.duration, &recording->duration_ns, error) ||
	    !record_parse_duration("--keep", given.keep ?: DEFAULT_AGE, &watch->limits.age_ns,
				   error))
		return false;
	if (recording->interval_ns < MIN_INTERVAL_NS)
		return error_usage(error, "--every: the shortest interval is 10ms");
	if (value_parse_bytes(given.keep_size ?: DEFAULT_SIZE, &watch->limits.bytes, error) &&
	    (watch->limits.bytes || error_usage(error, "that is no room at all; give one like 1G")))
		return true;
	g_prefix_error(error, "--keep-size: ");
	return false;
}

static bool parse(int argc, char **argv, struct watch *watch, GError **error)
{
	const struct pyroscope_options *push = &given.push;
	const struct cli_syntax syntax = {
		.operands = "[-- COMMAND [ARGUMENT...]]",
		.summary = "Profile without end: write a profile for each interval into a folder,\n"
			   "delete the oldest, and perhaps push each to Grafana Pyroscope.",
		.epilogue =
			"Examples:\n"
			"  profctl watch --system --every 10s --keep 2h\n"
			"  profctl watch --pid 1234 --push http://localhost:4040 --service shop\n",
		.options = { folder_options, target_choice_options, settings_options,
			     engine_choice_options, session_choice_new_options },
		.common = "system output every keep push",
		.runs_command = true,
	};

	if (!cli_parse(&syntax, &argc, &argv, error) || !parse_limits(watch, error))
		return false;
	if (!push->url && (push->service || push->tags || push->max_series || push->tenant ||
			   push->auth_file || push->ca_file))
		return error_usage(error, "--service, --tag, --max-series, --tenant, --auth-file "
					  "and --ca-file need --push URL");
	if (session_choice_given()) {
		watch->recording.name = session_choice_name(error);
		if (!watch->recording.name)
			return false;
	}
	watch->settings = settings_get(given.no_stacks ? STACKS_NEVER : STACKS_IF_POSSIBLE, error);
	if (!watch->settings)
		return false;
	given.push.has_states = watch->settings->init.event == PROFCTL_EVENT_WALL_TIME;
	watch->argv = argc ? argv : NULL;
	watch->recording.targets_command = argc && !target_choice_given();
	return argc || target_choice_given() ||
	       error_usage(error, "say what to profile, with -- COMMAND, " TARGET_CHOICE_WORDS);
}

static bool end_interval(struct recording *recording, GError **error)
{
	struct watch *watch = recording->data;
	struct profile *profile = record_snapshot(recording, watch->settings, error);
	g_autoptr(GError) failure = NULL;

	if (!profile)
		return false;
	if (watcher_save(&watch->watcher, profile, &failure)) {
		recording->discarded_ns += profile->duration_ns;
		usage_go_on(recording->usage);
	} else {
		cli_message("%s. These ticks will be in the next profile.", failure->message);
	}
	profile_free(profile);
	/* Naming takes far more memory than the wait for the next interval does. */
	malloc_trim(0);
	return recording->engine->ops->release(recording->engine, !failure, error);
}

static bool record(struct recording *recording)
{
	struct watch *watch = recording->data;
	g_autoptr(Profile) last = NULL;
	g_autoptr(GError) error = NULL;

	watcher_start(&watch->watcher);
	last = record_profile(recording, watch->settings, &error);
	if (!last || !watcher_save(&watch->watcher, last, &error))
		cli_fail(error);
	if (last && error)
		rescue_profile(last);
	watcher_finish(&watch->watcher);
	return !error;
}

static bool open_destinations(struct watch *watch, GError **error)
{
	struct watcher *watcher = &watch->watcher;

	if (given.push.url) {
		watcher->server = pyroscope_new(&given.push, error);
		if (!watcher->server)
			return false;
	}
	watcher->archive = archive_open(given.folder ?: DEFAULT_FOLDER, watch->limits, error);
	return watcher->archive;
}

int cmd_watch(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	struct watch watch = {
		.recording = { .end_interval = end_interval, .data = &watch },
		.watcher = { .tell = cli_message },
	};
	int status;

	if (parse(argc, argv, &watch, &error) && open_destinations(&watch, &error))
		status = record_run(&watch.recording, watch.argv, record);
	else
		status = cli_fail(error);
	archive_close(watch.watcher.archive);
	pyroscope_free(watch.watcher.server);
	profctl_options_free(watch.settings);
	return status;
}
