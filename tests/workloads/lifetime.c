// SPDX-License-Identifier: MIT
/* Programs that live and end in different ways. Times are milliseconds of CPU time. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workloads/spin.h"

#define THREADS 8
#define BRIEF_MS 10
#define PAGE ((size_t)getpagesize())

DEFINE_SPIN(spin_main)
DEFINE_SPIN(spin_orphan)
DEFINE_SPIN(spin_alone)
DEFINE_SPIN(spin_shared)
DEFINE_SPIN(spin_brief)

static void leave_orphan(long ms)
{
	pid_t parent = getpid();

	if (fork())
		return;
	while (getppid() == parent)
		usleep(1000);
	spin_orphan(ms);
}

/* Two children at a time. */
static void run_brood(long count)
{
	for (long i = 0; i < count; i++) {
		if (!fork()) {
			spin_brief(BRIEF_MS);
			_exit(0);
		}
		if (i)
			wait(NULL);
	}
	wait(NULL);
}

static double used_seconds(int who)
{
	struct rusage usage;

	getrusage(who, &usage);
	return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void *run_share(void *ms)
{
	spin_shared((long)ms);
	return NULL;
}

/* Prints the CPU time of the eight threads over that of the one. */
static void share_work(long ms)
{
	pthread_t threads[THREADS];

	spin_alone(ms);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, run_share, (void *)(ms / THREADS));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%f\n", used_seconds(RUSAGE_SELF) / used_seconds(RUSAGE_THREAD) - 1);
}

static NOT_INLINED void touch_pages(long count)
{
	volatile char *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)pages, count * PAGE, MADV_NOHUGEPAGE);
	for (long i = 0; i < count; i++)
		pages[i * PAGE] = 1;
}

static NOT_INLINED void nap(long ms)
{
	if (usleep(ms * 1000))
		err(1, "usleep");
}

/* Prints the milliseconds that the nap took, and how often the CPU was given up meanwhile. */
static void time_nap(long ms)
{
	long long start = now_ns();
	struct rusage before, after;

	getrusage(RUSAGE_SELF, &before);
	nap(ms);
	getrusage(RUSAGE_SELF, &after);
	printf("%lld %ld\n", (now_ns() - start) / 1000000,
	       after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw - before.ru_nivcsw);
}

/* Each argument is a step, such as spin=100. */
int main(int argc, char **argv)
{
	rehearse_logging();
	for (int i = 1; i < argc; i++) {
		char *value = strdup(argv[i]);
		const char *step = strsep(&value, "=");
		long number = value ? atol(value) : 0;

		if (!strcmp(step, "spin"))
			spin_main(number);
		else if (!strcmp(step, "orphan"))
			leave_orphan(number);
		else if (!strcmp(step, "brood"))
			run_brood(number);
		else if (!strcmp(step, "threads"))
			share_work(number);
		else if (!strcmp(step, "touch"))
			touch_pages(number);
		else if (!strcmp(step, "nap"))
			time_nap(number);
		else if (!strcmp(step, "create") && value)
			close(creat(value, 0600));
		else if (!strcmp(step, "await") && value)
			while (access(value, F_OK))
				usleep(10000);
		else if (!strcmp(step, "raise"))
			raise(number);
		else if (!strcmp(step, "exit"))
			exit(number);
		else
			errx(2, "unknown step %s", step);
	}
	return 0;
}
