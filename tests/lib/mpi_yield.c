// SPDX-License-Identifier: MIT
/*
 * Debian's MPICH polls UCX without ever giving up the CPU, and has no setting for that. With more
 * ranks than CPUs, each message would then take a time slice. Linked into a program, this yields.
 */
#include <dlfcn.h>
#include <sched.h>

unsigned int ucp_worker_progress(void *worker);

unsigned int ucp_worker_progress(void *worker)
{
	static unsigned int (*next)(void *worker);
	unsigned int events;

	if (!next)
		next = dlsym(RTLD_NEXT, "ucp_worker_progress");
	events = next(worker);
	if (!events)
		sched_yield();
	return events;
}
