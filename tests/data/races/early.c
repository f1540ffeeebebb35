// SPDX-License-Identifier: MIT
/* A library that has its race before the program's own code runs. */
#include <pthread.h>
#include <sched.h>

int early_setting;
static int is_set;

static void *set_early(void *unused)
{
	early_setting = 1;
	__atomic_store_n(&is_set, 1, __ATOMIC_RELAXED);
	return NULL;
}

__attribute__((constructor)) static void start_early(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, set_early, NULL);
	while (!__atomic_load_n(&is_set, __ATOMIC_RELAXED))
		sched_yield();
	early_setting = 2;
	pthread_join(thread, NULL);
}
