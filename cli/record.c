// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/outfile.h"
#include "base/value.h"
#include "capture/capture.h"
#include "capture/loader.h"
#include "cli.h"
#include "output.h"
#include "record_wait.h"
#include "session_choice.h"
#include "settings.h"

#define DEFAULT_PATH "profctl.pprof"

struct request {
	struct profctl_options *settings;
	struct report_options output;
	/* NULL if there is no command. */
	char **argv;
	const char *name;
	uint64_t duration_ns;
	gboolean paused;
};

static bool parse_duration(const char *text, uint64_t *ns, GError **error)
{
	if (value_parse_duration(text, ns, error) &&
	    (*ns || error_usage(error, "'%s' is no time at all; give one like 5s", text)))
		return true;
	g_prefix_error(error, "--for: ");
	return false;
}

static bool parse(int argc, char **argv, struct request *request, GError **error)
{
	g_autofree char *duration = NULL;
	gboolean no_stacks = FALSE;
	const GOptionEntry options[] = {
		{ "for", 0, 0, G_OPTION_ARG_FILENAME, &duration,
		  "End once the session has been on this long, as 5s or 2m", "TIME" },
		{ "paused", 0, 0, G_OPTION_ARG_NONE, &request->paused,
		  "Wait for 'profctl on', or for the program's own call", NULL },
		{ "no-stacks", 0, 0, G_OPTION_ARG_NONE, &no_stacks, "Record a flat profile", NULL },
		G_OPTION_ENTRY_NULL,
	};
	const struct cli_syntax syntax = {
		.operands = "[-- COMMAND [ARGUMENT...]]",
		.summary = "Profile a command, a process or the system into " DEFAULT_PATH ",\n"
			   "with stacks and, where permitted, kernel detail.",
		.epilogue = "Examples:\n"
			    "  profctl record -- xz -6 big.file\n"
			    "  profctl record --pid 1234 --for 5s -o flame.svg\n",
		.options = { output_file_options, options, settings_options,
			     session_choice_options },
		.runs_command = true,
	};

	if (!cli_parse(&syntax, &argc, &argv, error) ||
	    !output_options_get(&request->output, error))
		return false;
	if (duration && !parse_duration(duration, &request->duration_ns, error))
		return false;
	if (!request->output.path && g_ascii_strcasecmp(request->output.format ?: "pprof", "pprof"))
		request->output.path = "-";
	if (!request->output.path)
		request->output.path = DEFAULT_PATH;
	request->argv = argc ? argv : NULL;
	request->name = session_choice_name(error);
	if (!request->name)
		return false;
	request->settings = settings_get(no_stacks ? STACKS_NEVER : STACKS_IF_POSSIBLE, error);
	if (!request->settings)
		return false;
	return request->argv || settings_have_target(request->settings) ||
	       error_usage(error, "say what to profile, with -- COMMAND, --pid PID or --system");
}

/* Finds a place that cannot be written before there is a profile to lose. */
static bool probe_output(const char *path, GError **error)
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
static bool init_session(struct session *session, const struct request *request, GError **error)
{
	g_autofree char *by_pid = g_strdup_printf("record-%d", getpid());
	g_autofree char *unique = NULL;

	if (session_choice_given())
		return init_as(request->name, session, request->settings, error);
	if (init_as(request->paused ? request->name : by_pid, session, request->settings, error))
		return true;
	if (session->refusal != EEXIST)
		return false;
	/* Another PID namespace may hold the same number. */
	g_clear_error(error);
	unique = g_strdup_printf("%s-%04x", by_pid, g_random_int_range(0, 0x10000));
	return init_as(unique, session, request->settings, error);
}

static bool set_going(struct recording *recording, const struct request *request, GError **error)
{
	const char *name = request->settings->init.name;

	if (request->paused) {
		bool is_default = !strcmp(name, session_default_name());

		cli_message("paused; start with 'profctl on%s%s'", is_default ? "" : " --session ",
			    is_default ? "" : name);
	} else if (!session_switch(recording->session, true, NULL, error)) {
		return false;
	}
	return !recording->command ||
	       command_release(recording->command, request->paused ? name : NULL, error);
}

static bool count_ticks(struct recording *recording, const struct request *request, GError **error)
{
	g_autoptr(Loader) loader = NULL;

	if (!init_session(recording->session, request, error))
		return false;
	if (request->settings->init.flags & PROFCTL_STACKS) {
		loader = loader_start(recording->session, error);
		if (!loader)
			return false;
	}
	return set_going(recording, request, error) && record_wait(recording, error) &&
	       session_switch(recording->session, false, NULL, error);
}

static void describe(struct profile *profile, const struct recording *recording,
		     const struct request *request)
{
	g_autofree char *command = request->argv ? capture_quote_command(request->argv) : NULL;
	g_autofree char *scope = NULL;

	/* Beside --pid, a command only sets how long to record. */
	if (command && !recording->pid)
		profile->command = profile_string(profile, command);
	if (request->settings->cgroup) {
		scope = g_strconcat("cgroup ", request->settings->cgroup, NULL);
		profile->scope = profile_string(profile, scope);
	}
}

/* The session ends with this process, so ticks that were not written need another home. */
static void rescue(const struct profile *profile)
{
	const char *folders[] = { g_get_tmp_dir(), "/var/tmp", "/dev/shm" };

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		g_autofree char *path = g_build_filename(folders[i], "profctl-XXXXXX.pprof", NULL);
		struct report_options output = { .path = path };
		int fd = g_mkstemp(path);

		if (fd < 0)
			continue;
		close(fd);
		if (report_write(profile, &output, NULL)) {
			cli_message("the profile is in %s instead", path);
			return;
		}
		unlink(path);
	}
}

static bool save(const struct profile *profile, const struct report_options *output)
{
	g_autoptr(GError) error = NULL;

	if (!report_write(profile, output, &error)) {
		cli_fail(error);
		rescue(profile);
		return false;
	}
	if (strcmp(output->path, "-")) {
		report_print(profile, &(struct report_options){ .view = "summary" }, stderr, NULL);
		cli_message("wrote %s", output->path);
	}
	return true;
}

/* Reports its own failures, since a command may still have to be waited for. */
static bool record(struct recording *recording, struct request *request)
{
	g_autoptr(Profile) profile = NULL;
	g_autoptr(GError) error = NULL;

	if (recording->targets_command)
		profctl_options_set_pid(request->settings, recording->command->pid);
	if (count_ticks(recording, request, &error))
		profile = session_snapshot(recording->session, &error);
	if (!profile) {
		cli_fail(error);
		return false;
	}
	describe(profile, recording, request);
	return save(profile, &request->output);
}

static int run(struct request *request)
{
	g_autoptr(Session) session = NULL;
	g_autoptr(Command) command = NULL;
	g_autoptr(GError) error = NULL;
	struct recording recording = {
		.targets_command = request->argv && !settings_have_target(request->settings),
		.pid = request->settings->pid,
		.duration_ns = request->duration_ns,
	};
	sigset_t mask;
	bool recorded;

	if (probe_output(request->output.path, &error))
		session = session_connect(&error);
	if (!session)
		return cli_fail(error);
	recording.signal_fd = record_catch_signals(&mask, &error);
	if (!error && request->argv)
		command = command_hold(request->argv, &mask, &error);
	if (error)
		return cli_fail(error);

	recording.session = session;
	recording.command = command;
	recorded = record(&recording, request);
	session_destroy(session, NULL);
	if (command && command->started)
		record_wait_for_command(&recording);
	if (command && command->exit_status)
		return command->exit_status;
	return recorded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_record(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	struct request request = {};
	int status = parse(argc, argv, &request, &error) ? run(&request) : cli_fail(error);

	profctl_options_free(request.settings);
	return status;
}
