// SPDX-License-Identifier: MIT
#include "perf/refusal.h"

#include <errno.h>
#include <stdlib.h>

#include "capture/refusal.h"
#include "kmod/policy.h"

static long read_paranoia(void)
{
	g_autofree char *text = NULL;

	if (!g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &text, NULL, NULL))
		return -1;
	return strtol(text, NULL, 10);
}

/* The highest kernel.perf_event_paranoid at which anyone may do it. */
static long tolerated_paranoia(const struct perf_config *config)
{
	if (!(config->flags & PROFCTL_USER))
		return 0;
	if (config->flags & PROFCTL_VERBOSE ||
	    config->options->init.event == PROFCTL_EVENT_CONTEXT_SWITCHES)
		return 1;
	return 2;
}

static bool refuse_permission(int cause, const struct perf_config *config, pid_t pid,
			      GError **error)
{
	static const char *const what[] = { "profiling the system or a cgroup",
					    "looking into the kernel", "profiling" };
	long paranoia = read_paranoia(), tolerated = tolerated_paranoia(config);

	if (cause == EACCES && paranoia > tolerated)
		return error_fail(error,
				  "%s through perf events needs CAP_PERFMON while "
				  "kernel.perf_event_paranoid is %ld; run with sudo, or run "
				  "'sudo sysctl kernel.perf_event_paranoid=%ld'",
				  what[tolerated], paranoia, tolerated);
	if (cause == EACCES && pid)
		return error_fail(error, "process %d is not yours to profile; run with sudo", pid);
	return error_fail(error, "a security policy forbids perf_event_open; in a container, add "
				 "CAP_PERFMON, as with 'docker run --cap-add PERFMON'");
}

bool perf_refusal(int cause, const struct perf_config *config, pid_t pid, GError **error)
{
	if (profctl_policy_is_hardware(config->options->init.event) &&
	    (cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV || cause == EINVAL))
		return refusal_of_init(EOPNOTSUPP, config->options, error);
	switch (cause) {
	case EACCES:
	case EPERM:
		return refuse_permission(cause, config, pid, error);
	case ESRCH:
		if (config->options->init.names_size)
			return error_fail(
				error,
				"no process matches --name, and following later ones through perf events needs CAP_PERFMON; start the program first, or run with sudo");
		return refusal_of_init(cause, config->options, error);
	case EBADF:
		return refusal_of_init(cause, config->options, error);
	case ENOSYS:
		return error_fail(error, "this kernel or sandbox has no perf events; use a "
					 "distribution's kernel");
	case ENOBUFS:
		return error_fail(error, "no memory may be locked for the buffers of perf events; "
					 "raise 'ulimit -l', or end another recording");
	case EMFILE:
		return error_fail(
			error,
			"the perf engine needs descriptors for each CPU; raise 'ulimit -Hn'");
	default:
		if (cause == ENOENT && config->flags & PROFCTL_CGROUP)
			return error_fail(
				error,
				"cgroup %s has no perf_event controller; enable any "
				"controller in the root's cgroup.subtree_control or, with "
				"cgroup v1, give its folder under perf_event",
				config->options->cgroup);
		return error_fail(error, "cannot open perf events: %s", g_strerror(cause));
	}
}
