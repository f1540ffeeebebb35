// SPDX-License-Identifier: MIT
/*
 * Usage: sharing MILLISECONDS CASE...
 *
 * For each case, two threads work on data whose place is known, for so much CPU time each. It prints
 * the case and the two addresses.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "workloads/machine.h"

#define LINE 64
#define ROUND 200000
#define BIG (1 << 20)

struct job {
	void (*work)(long *place);
	long *place;
};

static long adjacent[2] __attribute__((aligned(LINE)));
static long padded[2][LINE / sizeof(long)] __attribute__((aligned(LINE))) = { { 1 } };
static long common[LINE / sizeof(long)] __attribute__((aligned(LINE)));
static long constants[2] __attribute__((aligned(LINE)));
static long mixed[2] __attribute__((aligned(LINE)));
static long in_turns[2] __attribute__((aligned(LINE)));
static long lock[LINE / sizeof(long)] __attribute__((aligned(LINE)));
static long ring[LINE / sizeof(long)] __attribute__((aligned(LINE)));
static long milliseconds;

static __attribute__((noipa)) void count(long *place)
{
	for (long i = 0; i < ROUND; i++) {
		(*place)++;
		asm volatile("" ::: "memory");
	}
}

static __attribute__((noipa)) void count_atomically(long *place)
{
	for (long i = 0; i < ROUND; i++)
		__atomic_fetch_add(place, 1, __ATOMIC_RELAXED);
}

static __attribute__((noipa)) void look(long *place)
{
	for (long i = 0; i < ROUND; i++)
		__atomic_load_n(place, __ATOMIC_RELAXED);
}

/* Each load overwrites the register that held its address. */
static __attribute__((noipa)) void chase(long *place)
{
	for (long i = 0; i < ROUND; i++)
		asm volatile(FOLLOW_POINTER : "+r"(place) : : "memory");
}

static __attribute__((noipa)) void take_lock(long *place)
{
	for (long i = 0; i < ROUND; i++) {
		pthread_spin_lock((pthread_spinlock_t *)place);
		pthread_spin_unlock((pthread_spinlock_t *)place);
	}
}

static void *run(void *data)
{
	const struct job *job = data;
	struct timespec used;

	do {
		job->work(job->place);
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	} while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds);
	return NULL;
}

static void run_both(const char *name, struct job first, struct job second)
{
	bool takes_turns = first.place == in_turns;
	pthread_t threads[2];

	printf("%s %p %p\n", name, first.place, second.place);
	pthread_create(&threads[0], NULL, run, &first);
	if (takes_turns) {
		pthread_join(threads[0], NULL);
		usleep(50000);
	}
	pthread_create(&threads[1], NULL, run, &second);
	if (!takes_turns)
		pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
}

static long *map_file(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT, 0600);

	if (ftruncate(fd, BIG))
		exit(EXIT_FAILURE);
	return mmap(NULL, BIG, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

int main(int argc, char **argv)
{
	long on_stack[2] __attribute__((aligned(LINE))) = {};
	long *in_heap = aligned_alloc(LINE, LINE), *in_file = map_file("table.db");
	long *in_anon = mmap(NULL, BIG, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct {
		const char *name;
		struct job first, second;
	} cases[] = {
		{ "adjacent", { count, adjacent }, { count, adjacent + 1 } },
		{ "padded", { count, padded[0] }, { count, padded[1] } },
		{ "common", { count_atomically, common }, { count_atomically, common } },
		{ "constants", { look, constants }, { look, constants + 1 } },
		{ "mixed", { count_atomically, mixed }, { look, mixed + 1 } },
		{ "turns", { count, in_turns }, { count, in_turns + 1 } },
		{ "heap", { count_atomically, in_heap }, { count_atomically, in_heap + 1 } },
		{ "areas", { count, in_file }, { count, in_anon } },
		{ "foreign", { count, on_stack }, { take_lock, lock } },
		{ "chase", { chase, ring }, { chase, ring } },
	};

	milliseconds = argc > 1 ? atol(argv[1]) : 0;
	pthread_spin_init((pthread_spinlock_t *)lock, PTHREAD_PROCESS_PRIVATE);
	ring[0] = (long)ring;
	for (int i = 2; i < argc; i++) {
		for (size_t c = 0; c < sizeof(cases) / sizeof(*cases); c++) {
			if (!strcmp(argv[i], cases[c].name))
				run_both(argv[i], cases[c].first, cases[c].second);
		}
	}
	free(in_heap);
	return 0;
}
