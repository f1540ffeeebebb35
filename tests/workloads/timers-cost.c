// SPDX-License-Identifier: MIT
/*
 * Prints nanoseconds of CPU time for a start and a stop, and for two calls of clock_gettime(). The
 * two take turns in short rounds, and the median round of each counts.
 *
 *	timers-cost name|handle|scope|shuffled TIMERS THREADS
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <profctl.h>

#include "workloads/busy.h"

#define ROUNDS 41
#define CALLS 100000
#define NAME_SIZE 24

static const char *way;
static int nr_timers;
static char (*names)[NAME_SIZE];
static struct profctl_timer **handles;
static int order[CALLS];
static pthread_barrier_t barrier;

static void use_timers(void)
{
	if (!strcmp(way, "handle")) {
		for (int i = 0; i < CALLS; i++) {
			profctl_timer_start_handle(handles[order[i]]);
			profctl_timer_stop_handle(handles[order[i]]);
		}
	} else if (!strcmp(way, "scope")) {
		for (int i = 0; i < CALLS; i++) {
			const char *name = names[order[i]];

			PROFCTL_TIMER_SCOPE(name);
		}
	} else {
		for (int i = 0; i < CALLS; i++) {
			profctl_timer_start(names[order[i]]);
			profctl_timer_stop(names[order[i]]);
		}
	}
}

static void read_clock(void)
{
	struct timespec now;

	for (int i = 0; i < CALLS; i++) {
		clock_gettime(CLOCK_MONOTONIC, &now);
		clock_gettime(CLOCK_MONOTONIC, &now);
	}
}

static double cost_of(void (*loop)(void))
{
	double start;

	pthread_barrier_wait(&barrier);
	start = thread_ms();
	loop();
	return (thread_ms() - start) * 1e6 / CALLS;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *costs)
{
	qsort(costs, ROUNDS, sizeof(*costs), compare);
	return costs[ROUNDS / 2];
}

static void *measure(void *prints)
{
	double timers[ROUNDS], clocks[ROUNDS];

	PROFCTL_TIMER_SCOPE("all");

	for (int round = 0; round < ROUNDS; round++) {
		timers[round] = cost_of(use_timers);
		clocks[round] = cost_of(read_clock);
	}
	if (prints)
		printf("%.2f %.2f\n", median(timers), median(clocks));
	return NULL;
}

int main(int argc, char **argv)
{
	int nr_threads = argc == 4 ? atoi(argv[3]) : 0;
	pthread_t thread;

	if (!nr_threads)
		return 2;
	way = argv[1];
	nr_timers = atoi(argv[2]);
	names = calloc(nr_timers, NAME_SIZE);
	handles = calloc(nr_timers, sizeof(*handles));
	for (int i = 0; i < nr_timers; i++) {
		snprintf(names[i], NAME_SIZE, "solver_%05d", i);
		handles[i] = profctl_timer_handle(names[i]);
	}
	for (int i = 0; i < CALLS; i++)
		order[i] = (strcmp(way, "shuffled") ? i : random()) % nr_timers;
	pthread_barrier_init(&barrier, NULL, nr_threads);
	for (int i = 1; i < nr_threads; i++)
		pthread_create(&thread, NULL, measure, NULL);
	measure(&barrier);
}
