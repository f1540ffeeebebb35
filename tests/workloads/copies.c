// SPDX-License-Identifier: MIT
/*
 * Usage: copies FATE COUNT FOLDER PROGRAM [ARGUMENT...]
 *
 * Copies the program into the folder, runs the copy and waits for it, so many times. The fate of
 * each copy is one of:
 *
 *   keep       nothing
 *   overwrite  the next is written over it; prints how often the kernel refused that at first
 *   delete     it is deleted; prints the milliseconds from the last until all space is back
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workloads/busy.h"

#define PATIENCE_MS 10000

/* Returns whether the file was busy. */
static bool copy(int source, const char *path)
{
	bool busy = false;
	off_t offset = 0;
	ssize_t sent;
	int fd;

	while ((fd = creat(path, 0700)) < 0) {
		if (errno != ETXTBSY)
			err(1, "%s", path);
		busy = true;
		usleep(1000);
	}
	do
		sent = sendfile(fd, source, &offset, 1 << 20);
	while (sent > 0);
	if (sent || close(fd))
		err(1, "%s", path);
	return busy;
}

static void run(const char *path, char **arguments)
{
	pid_t child = fork();
	int status;

	if (!child) {
		execv(path, arguments);
		err(127, "%s", path);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 || status)
		errx(1, "%s failed", path);
}

static unsigned long free_blocks(void)
{
	struct statvfs info;

	if (statvfs(".", &info))
		err(1, "statvfs");
	return info.f_bfree;
}

static long await_space(unsigned long blocks)
{
	long long start = now_ns();

	for (;;) {
		long waited = (now_ns() - start) / 1000000;

		if (free_blocks() >= blocks)
			return waited;
		if (waited > PATIENCE_MS)
			errx(1, "%lu blocks are still in use", blocks - free_blocks());
		usleep(10000);
	}
}

int main(int argc, char **argv)
{
	bool overwrites = argc > 1 && !strcmp(argv[1], "overwrite");
	bool deletes = argc > 1 && !strcmp(argv[1], "delete");
	unsigned long blocks;
	int source, busy = 0;

	if (argc < 5 || !(overwrites || deletes || !strcmp(argv[1], "keep")))
		errx(2, "usage: copies keep|overwrite|delete COUNT FOLDER PROGRAM [ARGUMENT...]");
	source = open(argv[4], O_RDONLY | O_CLOEXEC);
	if (source < 0 || chdir(argv[3]))
		err(1, "%s or %s", argv[3], argv[4]);
	blocks = free_blocks();

	for (long i = 0; i < atol(argv[2]); i++) {
		char path[32];

		snprintf(path, sizeof(path), "./copy-%ld", overwrites ? 0 : i);
		busy += copy(source, path);
		run(path, argv + 4);
		if (deletes)
			unlink(path);
	}
	if (overwrites)
		printf("%d\n", busy);
	if (deletes)
		printf("%ld\n", await_space(blocks));
	return 0;
}
