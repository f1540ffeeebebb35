// SPDX-License-Identifier: MIT
/* What this user may measure, found by asking for it. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "capture/refusal.h"
#include "doctor/doctor.h"
#include "doctor/machine.h"
#include "doctor/remedy.h"
#include "libprofctl/device.h"
#include "pmu/probe.h"
#include "pmu/sysfs.h"

/* Returns 0 or the errno value. The session ends before anything can turn it on. */
static int try_session(uint32_t flags, GError **error)
{
	struct profctl_options options = { .init = { .flags = flags | PROFCTL_BOUND, .rate = 1 } };
	struct profctl_version version;
	int fd = profctl_device_open(&version);
	int cause = fd < 0 || profctl_device_init(fd, &options, -1) ? errno : 0;

	if (cause)
		refusal_of_init(cause, &options, error);
	if (fd >= 0)
		close(fd);
	return cause;
}

static void check_scope(GArray *findings)
{
	g_autoptr(GError) error = NULL;

	if (try_session(PROFCTL_USER, &error)) {
		finding_add(findings, "permission", VERDICT_PROBLEM, NULL, "%s", error->message);
		return;
	}
	switch (try_session(PROFCTL_SYSTEM | PROFCTL_USEKP | PROFCTL_VERBOSE, &error)) {
	case 0:
		finding_add(findings, "permission", VERDICT_OK, NULL,
			    "you may profile everything, with kernel detail");
		break;
	case EPERM:
		finding_add(findings, "permission", VERDICT_OK, NULL,
			    "you may record your own commands; the system, other processes and "
			    "kernel detail need CAP_PERFMON, as under sudo");
		break;
	default:
		finding_add(findings, "permission", VERDICT_NOTE, NULL, "%s", error->message);
	}
}

static void check_device(GArray *findings)
{
	g_autoptr(GError) error = NULL;
	struct profctl_version version;
	int fd = profctl_device_open(&version);
	int cause = errno;

	if (fd >= 0) {
		close(fd);
		check_scope(findings);
	} else if (cause == EACCES || cause == EPERM) {
		struct diagnosis diagnosis = remedy_for_permission();

		finding_add(findings, "permission", VERDICT_PROBLEM, diagnosis.command,
			    "you may not open " PROFCTL_DEVICE_PATH ": %s", diagnosis.cause);
	} else if (cause != ENODEV || g_file_test("/sys/module/profctl", G_FILE_TEST_EXISTS)) {
		refusal_of_device(cause, &version, &error);
		finding_add(findings, "device", VERDICT_PROBLEM,
			    cause == EPROTO ? REMEDY_RELOAD : NULL, "%s", error->message);
	}
}

static void check_perf_events(GArray *findings)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.disabled = true,
		.exclude_kernel = true,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	int cause = errno;
	g_autofree char *paranoia = machine_read("/proc/sys/kernel/perf_event_paranoid");

	if (fd >= 0) {
		close(fd);
		finding_add(findings, "perf", VERDICT_OK, NULL,
			    "without the module, record can use perf events");
	} else if (cause == EACCES && paranoia && g_ascii_strtoll(paranoia, NULL, 10) > 2) {
		finding_add(findings, "perf", VERDICT_NOTE,
			    "sudo sysctl kernel.perf_event_paranoid=2",
			    "record cannot use perf events in place of the module, since "
			    "kernel.perf_event_paranoid is %s",
			    paranoia);
	} else {
		finding_add(findings, "perf", VERDICT_NOTE, NULL,
			    "record cannot use perf events in place of the module: %s; in a "
			    "container, allow perf_event_open",
			    g_strerror(cause));
	}
}

/* The kernel registers these only after it has found the counters to work. */
static void check_pmu(GArray *findings)
{
	g_auto(GStrv) pmus = sysfs_pmus(PMU_DEVICES);
	g_autofree char *events = probe_available();

	if (*pmus)
		finding_add(findings, "pmu", VERDICT_OK, NULL, "--event can count %s",
			    *events ? events : "raw hardware events");
	else
		finding_add(findings, "pmu", VERDICT_NOTE, NULL,
			    "there is none, so --event cannot count hardware events; the timer "
			    "needs none, and KVM gives a guest one with '-cpu host,pmu=on'");
}

void doctor_check_access(GArray *findings)
{
	check_device(findings);
	if (doctor_count_problems(findings))
		check_perf_events(findings);
	check_pmu(findings);
}
