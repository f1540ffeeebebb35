/* SPDX-License-Identifier: MIT */
/* What a process has used in all its life. */
#ifndef USAGE_READING_H
#define USAGE_READING_H

#include <sys/resource.h>

#include "profile/stats.h"

/* Those that the kernel keeps for a whole process. The rest it shows only by thread. */
#define READING_OF_PROCESS                                                                 \
	(STAT_BIT(STAT_USER_NS) | STAT_BIT(STAT_SYSTEM_NS) | STAT_BIT(STAT_MINOR_FAULTS) | \
	 STAT_BIT(STAT_MAJOR_FAULTS))

struct reading {
	pid_t pid;
	pid_t parent;
	char comm[PROFCTL_COMM_SIZE];
	/* CLOCK_BOOTTIME. The second is 0 while it lives. */
	uint64_t start_ns;
	uint64_t end_ns;
	/* READING_OF_PROCESS */
	struct stats process;
	/* The sum of the threads that this is a reading of: those that live, or those that have exited. */
	struct stats threads;
};

/* False if it is gone, or is a kernel thread. */
bool reading_take(pid_t pid, struct reading *reading);

/*
 * Waits for @pid, a child that has exited, as waitpid(). @reading is of that alone, and @family
 * includes all that it has waited for in turn.
 */
pid_t reading_reap(pid_t pid, int *status, struct reading *reading, struct stats *family);

#endif
