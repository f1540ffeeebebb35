// SPDX-License-Identifier: MIT
#include "perf/priority.h"

#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <glib.h>

/* With no more runnable threads on each CPU than this, the usual share is enough. */
#define FEW_THREADS 8
/* The scheduler weighs each step of nice by about this factor. */
#define NICE_STEP 1.25
#define SHORTEST_SLICE_NS 100000

bool priority_make_real_time(void)
{
	const struct sched_param lowest = { .sched_priority = sched_get_priority_min(SCHED_FIFO) };
	int policy = sched_getscheduler(0);

	return policy == SCHED_FIFO || policy == SCHED_RR ||
	       !sched_setscheduler(0, SCHED_FIFO, &lowest);
}

void priority_make_prompt(void)
{
	/* The kernel's struct sched_attr, whose header clashes with the C library's. */
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t slice_ns, deadline, period;
	} attributes = { sizeof(attributes), SCHED_OTHER, .nice = priority_get(0),
			 .slice_ns = SHORTEST_SLICE_NS };

	syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/* The file reads "0.10 0.20 0.30 RUNNABLE/ALL PID". */
static long count_runnable(void)
{
	int fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
	char text[128] = "", *slash;
	ssize_t length;

	if (fd < 0)
		return 0;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	if (length < 0)
		return 0;
	slash = strchr(text, '/');
	slash = slash ? memrchr(text, ' ', slash - text) : NULL;
	return slash ? strtol(slash, NULL, 10) : 0;
}

int priority_among_crowd(int usual)
{
	double crowd = (double)count_runnable() / g_get_num_processors();
	int nice = usual;

	for (; crowd > FEW_THREADS && nice > PRIO_MIN; nice--)
		crowd /= NICE_STEP;
	return nice;
}

int priority_get(pid_t tid)
{
	return getpriority(PRIO_PROCESS, tid);
}

void priority_set(pid_t tid, int nice)
{
	setpriority(PRIO_PROCESS, tid, nice);
}
