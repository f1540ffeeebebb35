// SPDX-License-Identifier: MIT
#include "capture/refusal.h"

#include <errno.h>
#include <string.h>

#include "capture/range.h"
#include "capture/session.h"
#include "doctor/remedy.h"
#include "kmod/policy.h"
#include "libprofctl/device.h"
#include "pmu/probe.h"

static bool refuse_opening(GError **error)
{
	struct diagnosis diagnosis = remedy_for_permission();

	if (!diagnosis.command)
		return error_fail(error, "no permission to open " PROFCTL_DEVICE_PATH ": %s",
				  diagnosis.cause);
	return error_fail(error,
			  "no permission to open " PROFCTL_DEVICE_PATH ": %s; run with sudo or, to "
			  "profile your own programs, run '%s'",
			  diagnosis.cause, diagnosis.command);
}

bool refusal_of_device(int cause, const struct profctl_version *version, GError **error)
{
	switch (cause) {
	case ENODEV:
		if (g_file_test("/sys/module/profctl", G_FILE_TEST_EXISTS))
			return error_fail(error,
					  "the kernel module is loaded, but " PROFCTL_DEVICE_PATH
					  " is missing; in a container, pass that device in");
		return error_fail(error, "the kernel module is not loaded, so there is no session; "
					 "'sudo profctl init' loads it and creates one");
	case EACCES:
	case EPERM:
		return refuse_opening(error);
	case EPROTO:
		if (!version->abi)
			return error_fail(error, PROFCTL_DEVICE_PATH
					  " is not the kernel module's "
					  "device; remove it, then run '" REMEDY_RELOAD "'");
		return error_fail(
			error,
			"the loaded kernel module is version %.*s (interface %u), and this "
			"program needs interface %u; install the module of this release, "
			"then run '" REMEDY_RELOAD "'",
			(int)sizeof(version->release), version->release, version->abi,
			PROFCTL_ABI_VERSION);
	default:
		return error_fail(error, "cannot open " PROFCTL_DEVICE_PATH ": %s",
				  g_strerror(cause));
	}
}

bool refusal_of_process(int cause, pid_t pid, GError **error)
{
	if (cause == ESRCH)
		return error_fail(error, "there is no process %d; --name finds one by its name",
				  pid);
	if (cause == EINVAL || cause == ENOENT)
		return error_fail(
			error,
			"%d is a thread; give --pid its process, the Tgid in /proc/%d/status", pid,
			pid);
	return error_fail(error, "cannot open process %d: %s", pid, g_strerror(cause));
}

bool refusal_of_target(int cause, const struct profctl_options *options, GError **error)
{
	if (!(options->init.flags & PROFCTL_CGROUP))
		return refusal_of_process(cause, options->pid, error);
	return error_fail(error, "cannot open cgroup %s: %s; /proc/PID/cgroup names a process's",
			  options->cgroup, g_strerror(cause));
}

bool refusal_of_feature(const char *option, GError **error)
{
	return error_fail(
		error,
		"the loaded kernel module is too old for %s; install that of this release, "
		"then run '" REMEDY_RELOAD "', or give --engine perf",
		option);
}

static bool has_kernel_range(const struct profctl_options *options)
{
	for (uint32_t i = 0; i < options->init.nr_ranges; i++) {
		if (is_kernel_address(options->ranges[i].low))
			return true;
	}
	return false;
}

static const char *what_needs_privilege(const struct profctl_init *init)
{
	if (!(init->flags & PROFCTL_USER))
		return "profiling the system or a cgroup";
	if (!(init->flags & PROFCTL_BOUND))
		return "a named session";
	if (init->names_size)
		return "--name";
	if (init->flags & PROFCTL_VERBOSE)
		return "--kernel-verbose";
	if (init->flags & PROFCTL_USEDD)
		return "--hooks";
	if (!profctl_policy_is_clock(init->event))
		return "this event";
	return "profiling a process that profctl did not start";
}

static bool refuse_privilege(const struct profctl_options *options, GError **error)
{
	if (has_kernel_range(options))
		return error_fail(error,
				  "a --range in the kernel needs CAP_PERFMON and CAP_SYSLOG; "
				  "run with sudo");
	return error_fail(error,
			  "%s needs CAP_PERFMON; run with sudo, or profile a program of your own "
			  "with a plain 'profctl record -- COMMAND'",
			  what_needs_privilege(&options->init));
}

/* What to add to a command so that it acts on the session, for g_free(). */
static char *session_flag(const char *name)
{
	return strcmp(name, session_default_name()) ? g_strconcat(" --session ", name, NULL) :
						      g_strdup("");
}

bool refusal_of_init(int cause, const struct profctl_options *options, GError **error)
{
	g_autofree char *flag = session_flag(options->init.name);

	switch (cause) {
	case EEXIST:
		return error_fail(error,
				  "session '%s' already exists; end it with 'profctl free%s', or "
				  "choose another name with --session",
				  options->init.name, flag);
	case EPERM:
		return refuse_privilege(options, error);
	case EACCES:
		return error_fail(error,
				  "kernel lockdown forbids looking inside the kernel; leave "
				  "out --kernel-verbose, --hooks and any --range in the kernel");
	case ESRCH:
		if (options->init.nr_targets > 1)
			return error_fail(
				error,
				"one of the processes has just exited; give those that are running");
		return error_fail(error, "process %d has exited; give --pid one that is running",
				  options->pid);
	case EBADF:
		return error_fail(error,
				  "%s is not a cgroup; give a folder of the cgroup2 file system",
				  options->cgroup ?: "the target");
	case ENOBUFS:
		return error_fail(error,
				  "the memory budget is too small for this many CPUs and this "
				  "stack depth; raise --memory, or lower --depth");
	case ENOMEM:
		return error_fail(
			error, "the machine or this cgroup cannot spare the memory for a session, "
			       "however small its --memory; free some, or run in another cgroup");
	case EOPNOTSUPP:
		return probe_refusal(
			profctl_event_name(options->init.event, &options->init.pmu_event), error);
	case ENODEV:
		return error_fail(error, "--cpus names a CPU that this machine cannot have; "
					 "/sys/devices/system/cpu/possible lists them");
	case EUSERS:
		return error_fail(error,
				  "the machine's limit of %u sessions and %u Hz in all is reached; "
				  "lower --rate, or free a session that 'profctl status' lists",
				  PROFCTL_MAX_SESSIONS, PROFCTL_MAX_TOTAL_RATE);
	case EDQUOT:
		return error_fail(
			error,
			"without CAP_PERFMON a user's limit is %u sessions, %u Hz and %llu "
			"MiB in all; lower --rate or --memory, end a session, or run with "
			"sudo",
			PROFCTL_USER_MAX_SESSIONS, PROFCTL_USER_MAX_RATE,
			PROFCTL_USER_MAX_MEMORY >> 20);
	case EINVAL:
	case E2BIG:
		return error_fail(error, "the kernel module does not take these settings; if it is "
					 "older than this program, run '" REMEDY_RELOAD "'");
	default:
		return error_fail(error, "cannot create the session: %s", g_strerror(cause));
	}
}

bool refusal_of_attach(int cause, const char *name, GError **error)
{
	g_autofree char *flag = session_flag(name);

	if (cause == ENOENT)
		return error_fail(
			error,
			"there is no session '%s'; create it with 'profctl init --system%s',"
			" or list yours with 'profctl status'",
			name, flag);
	return refusal_of_verb(cause, "reach", error);
}

bool refusal_of_verb(int cause, const char *action, GError **error)
{
	const char *reason;

	switch (cause) {
	case ENOENT:
		reason = "another process has freed it; create a new one";
		break;
	case EBUSY:
		reason = "another dump is under way; try again once it has ended";
		break;
	case EPERM:
		reason = "it needs CAP_PERFMON; run with sudo";
		break;
	case ENOMEM:
		reason = "out of memory; its ticks are kept, so free some and try again";
		break;
	default:
		reason = g_strerror(cause);
	}
	return error_fail(error, "cannot %s the session: %s", action, reason);
}
