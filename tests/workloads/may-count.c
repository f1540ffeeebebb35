// SPDX-License-Identifier: MIT
/*
 * Usage: may-count user|kernel|system|cycles
 *
 * Asks the kernel, and not the code under test, whether this user may open such a perf event.
 * If not, it prints why and exits with 1.
 */
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct perf_event_attr event = {
		.size = sizeof(event),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.exclude_kernel = 1,
	};
	int pid = 0, cpu = -1;

	if (argc == 2 && !strcmp(argv[1], "kernel")) {
		event.exclude_kernel = 0;
	} else if (argc == 2 && !strcmp(argv[1], "system")) {
		pid = -1;
		cpu = 0;
	} else if (argc == 2 && !strcmp(argv[1], "cycles")) {
		event.type = PERF_TYPE_HARDWARE;
		event.config = PERF_COUNT_HW_CPU_CYCLES;
	} else if (argc != 2 || strcmp(argv[1], "user") != 0) {
		errx(2, "usage: may-count user|kernel|system|cycles");
	}
	if (syscall(SYS_perf_event_open, &event, pid, cpu, -1, 0) >= 0)
		return 0;
	printf("the kernel refuses perf events for '%s': %s\n", argv[1], strerror(errno));
	return 1;
}
