// SPDX-License-Identifier: MIT
/* A plug-in for events-unseen. With EARLY, a library that opens that plug-in as it starts. */
#include <dlfcn.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

static void *volatile sink;

#ifdef EARLY

__attribute__((constructor)) static void open_early(void)
{
	sink = dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_DEEPBIND);
}

#else

#ifdef OWN_ALLOCATOR
KEPT void *malloc(size_t size)
{
	static char pool[100000];

	return pool;
}
#endif

__attribute__((constructor)) static KEPT void plugin_starts(void)
{
	int fd = open("/dev/null", O_WRONLY);

	sink = malloc(700);
	if (write(fd, "early", 5) != 5 || close(fd))
		abort();
}

KEPT void plugin_runs(void *block)
{
	sem_t semaphore;

	free(block);
	sink = malloc(100000);
	sem_init(&semaphore, 0, 0);
	if (write(STDOUT_FILENO, "deep\n", 5) != 5 ||
	    !sem_timedwait(&semaphore, &(struct timespec){}))
		abort();
}

#endif
