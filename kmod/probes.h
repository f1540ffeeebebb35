/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's probes on the kernel's tracepoints. Each gets the session as its data. */
#ifndef PROFCTL_PROBES_H
#define PROFCTL_PROBES_H

#include <linux/types.h>

struct profctl_session;

enum profctl_tracepoint {
	PROFCTL_TRACE_sched_switch,
	PROFCTL_TRACE_sched_waking,
	PROFCTL_TRACE_sched_wakeup,
	PROFCTL_TRACE_task_newtask,
	PROFCTL_TRACE_task_rename,
	PROFCTL_TRACE_sched_process_exec,
	PROFCTL_TRACE_sched_process_exit,
	PROFCTL_TRACE_sched_process_free,
	PROFCTL_NR_TRACEPOINTS
};

/* They stay for the session's life: patching them in and out would make ON and OFF slow. */
struct profctl_probes {
	void *functions[PROFCTL_NR_TRACEPOINTS];
	unsigned int count;
};

int profctl_probes_find_tracepoints(void);
int __profctl_probes_add(struct profctl_session *session, enum profctl_tracepoint which,
			 void *probe);
void profctl_probes_remove(struct profctl_session *session);

/* Probes are registered without a type, so this is what fails to compile if one has changed. */
#define profctl_probes_add(session, name, probe)  \
	(check_trace_callback_type_##name(probe), \
	 __profctl_probes_add(session, PROFCTL_TRACE_##name, probe))

#endif
