// SPDX-License-Identifier: MIT
/*
 * Usage: cpu-time FILE COMMAND...
 *
 * Runs the command, and writes to the file the milliseconds of CPU time that the two have had.
 */
#include <err.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workloads/busy.h"

int main(int argc, char **argv)
{
	FILE *file = argc > 2 ? fopen(argv[1], "we") : NULL;
	int status;

	if (!file)
		errx(2, "usage: cpu-time FILE COMMAND...");
	if (!fork()) {
		execvp(argv[2], argv + 2);
		err(127, "%s", argv[2]);
	}
	if (wait(&status) < 0)
		err(1, "wait");
	fprintf(file, "%ld\n", (long)(thread_ms() + children_ms()));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
