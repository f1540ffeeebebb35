// SPDX-License-Identifier: MIT
/*
 * Does a fixed amount of work, and prints how many nanoseconds it took. On a CPU that counts
 * instructions, all that a profiler adds shows in that number. Work that is named after an event
 * also prints how many of those the kernel counted, since a profiler's own tasks add some.
 */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workloads/busy.h"

#define USAGE                                                          \
	"usage: fixed-work loop INSTRUCTIONS | switch SWITCHES |\n"    \
	"  context-switches COUNT DEPTH | page-faults COUNT DEPTH |\n" \
	"  run TIMES ROOT PROGRAM [ARGUMENT...]"

/* With main, and the three frames of the C library's start. */
#define FRAMES 15
#define PAGE ((size_t)getpagesize())

static NOT_INLINED void descend(int frames, long instructions)
{
	if (frames > 1)
		descend(frames - 1, instructions);
	else
		execute(instructions);
	/* Keeps the call from becoming a jump. */
	asm volatile("");
}

/* On one CPU, each yield goes to the other process and back. */
static void switch_often(long switches)
{
	pid_t partner = fork();

	while (!partner)
		sched_yield();
	for (long i = 0; i < switches / 2; i++)
		sched_yield();
	kill(partner, SIGKILL);
	waitpid(partner, NULL, 0);
}

/* Two processes pass a byte to and fro, and on one CPU each pass is a switch. */
static NOT_INLINED void pass_bytes(long passes)
{
	int there[2], back[2];
	pid_t partner;
	char byte = 0;

	if (pipe(there) || pipe(back))
		err(1, "pipe");
	/* Otherwise the one that wakes may preempt the other, and some passes take two switches. */
	if (sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){}))
		err(1, "sched_setscheduler");
	partner = fork();
	for (long i = 0; i < passes / 2; i++) {
		if (partner ? write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1 :
			      read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1)
			err(1, "cannot pass a byte");
	}
	if (!partner)
		_exit(0);
	waitpid(partner, NULL, 0);
}

static NOT_INLINED void touch_pages(long count)
{
	volatile char *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise((void *)pages, count * PAGE, MADV_NOHUGEPAGE);
	for (long i = 0; i < count; i++)
		pages[i * PAGE] = 1;
}

static NOT_INLINED void call_at_depth(long depth, void (*work)(long count), long count)
{
	if (depth > 1)
		call_at_depth(depth - 1, work, count);
	else
		work(count);
	asm volatile("");
}

static long count_events(bool faults)
{
	struct rusage own, children;

	getrusage(RUSAGE_SELF, &own);
	getrusage(RUSAGE_CHILDREN, &children);
	if (faults)
		return own.ru_minflt;
	return own.ru_nvcsw + own.ru_nivcsw + children.ru_nvcsw + children.ru_nivcsw;
}

static void cause_events(bool faults, long count, long depth)
{
	long before = count_events(faults);
	long long start = now_ns();

	call_at_depth(depth, faults ? touch_pages : pass_bytes, count);
	printf("%lld %ld\n", now_ns() - start, count_events(faults) - before);
}

/* Under a root of its own, a program cannot wait for a file of the host, and so stop the count. */
static void run_often(long times, const char *root, char **command)
{
	if (chroot(root) || chdir("/"))
		err(1, "%s", root);
	for (long i = 0; i < times; i++) {
		pid_t child = fork();
		int status;

		if (!child) {
			execv(command[0], command);
			err(127, "%s", command[0]);
		}
		if (child < 0 || waitpid(child, &status, 0) < 0 || status)
			errx(1, "%s failed", command[0]);
	}
}

int main(int argc, char **argv)
{
	long count = argc > 2 ? atol(argv[2]) : 0;
	bool faults = argc == 4 && !strcmp(argv[1], "page-faults");
	long long start = now_ns();

	if (faults || (argc == 4 && !strcmp(argv[1], "context-switches"))) {
		cause_events(faults, count, atol(argv[3]));
		return 0;
	}
	if (argc == 3 && !strcmp(argv[1], "loop"))
		descend(FRAMES - 4, count);
	else if (argc == 3 && !strcmp(argv[1], "switch"))
		switch_often(count);
	else if (argc > 4 && !strcmp(argv[1], "run"))
		run_often(count, argv[3], argv + 4);
	else
		errx(2, USAGE);
	printf("%lld\n", now_ns() - start);
	return 0;
}
