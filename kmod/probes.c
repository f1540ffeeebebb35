// SPDX-License-Identifier: GPL-2.0-only

#include <linux/tracepoint.h>

#include "session.h"

static const char *const names[PROFCTL_NR_TRACEPOINTS] = {
	[PROFCTL_TRACE_sched_switch] = "sched_switch",
	[PROFCTL_TRACE_sched_waking] = "sched_waking",
	[PROFCTL_TRACE_sched_wakeup] = "sched_wakeup",
	[PROFCTL_TRACE_task_newtask] = "task_newtask",
	[PROFCTL_TRACE_task_rename] = "task_rename",
	[PROFCTL_TRACE_sched_process_exec] = "sched_process_exec",
	[PROFCTL_TRACE_sched_process_exit] = "sched_process_exit",
	[PROFCTL_TRACE_sched_process_free] = "sched_process_free",
};

static struct tracepoint *tracepoints[PROFCTL_NR_TRACEPOINTS] __ro_after_init;

static void __init match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	int index = match_string(names, PROFCTL_NR_TRACEPOINTS, tracepoint->name);

	if (index >= 0)
		tracepoints[index] = tracepoint;
}

int __init profctl_probes_find_tracepoints(void)
{
	for_each_kernel_tracepoint(match_tracepoint, NULL);
	for (int i = 0; i < PROFCTL_NR_TRACEPOINTS; i++) {
		if (!tracepoints[i]) {
			pr_err("profctl: the kernel has no tracepoint %s\n", names[i]);
			return -ENODEV;
		}
	}
	return 0;
}

int __profctl_probes_add(struct profctl_session *session, enum profctl_tracepoint which,
			 void *probe)
{
	int err = tracepoint_probe_register(tracepoints[which], probe, session);

	if (err)
		return err;
	session->probes.functions[which] = probe;
	session->probes.count++;
	return 0;
}

/* No probe runs once this returns. */
void profctl_probes_remove(struct profctl_session *session)
{
	struct profctl_probes *probes = &session->probes;

	for (int i = 0; i < PROFCTL_NR_TRACEPOINTS; i++) {
		if (probes->functions[i])
			tracepoint_probe_unregister(tracepoints[i], probes->functions[i], session);
	}
	if (probes->count)
		tracepoint_synchronize_unregister();
}
