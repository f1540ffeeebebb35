// SPDX-License-Identifier: MIT
/*
 * Usage: crowd THREADS MILLISECONDS [FILE]
 *
 * So many threads are all runnable at once, until each has had that much CPU time. With FILE, they
 * start once a line has been printed and the file exists.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define STACK_SIZE (256 << 10)

static pthread_barrier_t start, end;
static long budget_ms;

static long used_ms(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static void *jostle(void *unused)
{
	pthread_barrier_wait(&start);
	while (used_ms() < budget_ms) {
		for (volatile int i = 0; i < 100000; i++)
			continue;
	}
	pthread_barrier_wait(&end);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_attr_t attributes;
	pthread_t thread;
	int count;

	if (argc < 3)
		errx(2, "usage: crowd THREADS MILLISECONDS [FILE]");
	count = atoi(argv[1]);
	budget_ms = atol(argv[2]);
	pthread_barrier_init(&start, NULL, count + 1);
	pthread_barrier_init(&end, NULL, count + 1);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	for (int i = 0; i < count; i++) {
		if (pthread_create(&thread, &attributes, jostle, NULL))
			errx(1, "cannot start thread %d", i);
	}
	if (argc > 3) {
		puts("ready");
		fflush(stdout);
		while (access(argv[3], F_OK))
			usleep(10000);
	}
	pthread_barrier_wait(&start);
	pthread_barrier_wait(&end);
	return 0;
}
