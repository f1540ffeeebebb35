// SPDX-License-Identifier: MIT
/*
 * fixed-work loop|switch COUNT: does a fixed amount of work, and prints how many nanoseconds it
 * took. On a CPU that counts instructions, all that a profiler adds shows in that number.
 */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workloads/busy.h"

/* With main, and the three frames of the C library's start. */
#define FRAMES 15

static NOT_INLINED void descend(int frames, long instructions)
{
	if (frames > 1)
		descend(frames - 1, instructions);
	else
		execute(instructions);
	/* Keeps the call from becoming a jump. */
	asm volatile("");
}

/* On one CPU, each yield goes to the other process and back. */
static void switch_often(long switches)
{
	pid_t partner = fork();

	while (!partner)
		sched_yield();
	for (long i = 0; i < switches / 2; i++)
		sched_yield();
	kill(partner, SIGKILL);
	waitpid(partner, NULL, 0);
}

int main(int argc, char **argv)
{
	long long start = now_ns();

	if (argc == 3 && !strcmp(argv[1], "loop"))
		descend(FRAMES - 4, atol(argv[2]));
	else if (argc == 3 && !strcmp(argv[1], "switch"))
		switch_often(atol(argv[2]));
	else
		errx(2, "usage: fixed-work loop INSTRUCTIONS | switch SWITCHES");
	printf("%lld\n", now_ns() - start);
	return 0;
}
