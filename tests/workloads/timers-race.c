// SPDX-License-Identifier: MIT
/* Threads come, time and go while another queries, resets, switches and saves. Prints a count. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <profctl.h>

#define THREADS 4
#define ROUNDS 2000

static int finished;

static void *work(void *unused)
{
	char name[32];

	for (int i = 0; i < ROUNDS; i++) {
		struct profctl_timer *shared = profctl_timer_handle("shared");

		snprintf(name, sizeof(name), "name %d", i % 300);
		profctl_timer_start(name);
		profctl_timer_start_handle(shared);
		profctl_timer_stop_handle(shared);
		profctl_timer_stop(name);
	}
	__atomic_fetch_add(&finished, 1, __ATOMIC_RELAXED);
	return NULL;
}

static void *work_for_ever(void *unused)
{
	for (;;) {
		PROFCTL_TIMER_SCOPE("endless");

		sched_yield();
	}
	return NULL;
}

static void run_threads(void (*meddle)(void))
{
	pthread_t threads[THREADS];

	finished = 0;
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	if (profctl_timers_save("/dev/null"))
		exit(1);
	while (__atomic_load_n(&finished, __ATOMIC_RELAXED) < THREADS) {
		meddle();
		sched_yield();
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void look(void)
{
	int64_t value;

	profctl_timer_query("name 7", "self", PROFCTL_TIMER_ALL_THREADS, &value);
	profctl_timer_query("shared", "user", PROFCTL_TIMER_ALL_THREADS, &value);
}

static void interfere(void)
{
	profctl_timers_disable();
	look();
	profctl_timers_enable();
	profctl_timers_reset();
}

int main(void)
{
	pthread_t endless;
	int64_t calls;

	pthread_create(&endless, NULL, work_for_ever, NULL);
	pthread_detach(endless);
	run_threads(interfere);
	profctl_timers_reset();
	run_threads(look);
	if (profctl_timer_query("shared", "calls", PROFCTL_TIMER_ALL_THREADS, &calls))
		return 1;
	printf("%ld\n", calls);
}
