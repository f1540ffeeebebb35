// SPDX-License-Identifier: MIT
/*
 * Usage: neighbours PLUGIN MAPPINGS ROUNDS
 *
 * Two processes that share nothing but the machine. The loader makes so many mappings, and then in
 * each round runs a fresh copy of the plug-in, made in the current folder. The bystander wakes every
 * millisecond to map and unmap, and to run a plug-in that it renews now and then. It has real-time
 * priority, so only a lock, an interrupt or kernel code that does not yield can hold it up.
 *
 * Prints the nanoseconds of all the loader's rounds, and those of the bystander's worst turn.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workloads/busy.h"

#ifdef PLUGIN

void work(long instructions)
{
	execute(instructions);
}

#else

#define PAGE ((size_t)getpagesize())
#define ROUND_INSTRUCTIONS 10000000
#define TURN_INSTRUCTIONS 200000
#define TURN_NS 1000000
#define TURNS_A_PLUGIN 10

struct plugin {
	void *handle;
	void (*work)(long instructions);
};

static char image[1 << 20];
static ssize_t image_size;

static void *map(size_t size, int protection, int flags, int fd)
{
	void *memory = mmap(NULL, size, protection, flags, fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void write_copy(const char *path)
{
	int fd = creat(path, 0700);

	if (fd < 0 || write(fd, image, image_size) != image_size || close(fd))
		err(1, "%s", path);
}

static void renew(struct plugin *plugin, const char *path)
{
	if (plugin->handle)
		dlclose(plugin->handle);
	write_copy(path);
	plugin->handle = dlopen(path, RTLD_NOW);
	plugin->work = plugin->handle ? dlsym(plugin->handle, "work") : NULL;
	if (!plugin->work)
		errx(1, "%s", dlerror());
	unlink(path);
}

/* Each maps the same page of a file, so the kernel cannot merge them. */
static void crowd(long mappings)
{
	int fd;

	write_copy("crowd");
	fd = open("crowd", O_RDONLY);
	for (long i = 0; i < mappings; i++)
		map(PAGE, PROT_READ, MAP_PRIVATE, fd);
	close(fd);
	unlink("crowd");
}

static void sleep_until(long long ns)
{
	struct timespec then = { ns / 1000000000, ns % 1000000000 };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &then, NULL);
}

static long long stand_by(const atomic_int *ended)
{
	struct sched_param priority = { 1 };
	struct plugin plugin = {};
	long long worst = 0;

	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "sched_setscheduler");
	for (long turn = 0; !*ended; turn++) {
		long long due = now_ns() + TURN_NS, took;
		char *memory;

		sleep_until(due);
		if (turn % TURNS_A_PLUGIN == 0)
			renew(&plugin, "./bystander.so");
		plugin.work(TURN_INSTRUCTIONS);
		memory = map(PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
		*memory = 1;
		munmap(memory, PAGE);
		took = now_ns() - due;
		if (took > worst)
			worst = took;
	}
	return worst;
}

static long long load(long rounds)
{
	long long start = now_ns();
	struct plugin plugin = {};

	for (long i = 0; i < rounds; i++) {
		renew(&plugin, "./loader.so");
		plugin.work(ROUND_INSTRUCTIONS);
	}
	return now_ns() - start;
}

int main(int argc, char **argv)
{
	struct {
		atomic_int ended;
		long long worst;
	} *shared = map(PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1);
	int start[2], status;
	long long took;
	char byte = 0;

	if (argc != 4)
		errx(2, "usage: neighbours PLUGIN MAPPINGS ROUNDS");
	image_size = read(open(argv[1], O_RDONLY), image, sizeof(image));
	if (image_size <= 0 || pipe(start))
		err(1, "%s", argv[1]);
	if (!fork()) {
		close(start[1]);
		if (read(start[0], &byte, 1) == 1)
			shared->worst = stand_by(&shared->ended);
		return 0;
	}

	crowd(atol(argv[2]));
	if (write(start[1], &byte, 1) != 1)
		err(1, "write");
	took = load(atol(argv[3]));
	shared->ended = 1;
	if (wait(&status) < 0 || status)
		errx(1, "the bystander failed");
	printf("%lld %lld\n", took, shared->worst);
	return 0;
}

#endif
