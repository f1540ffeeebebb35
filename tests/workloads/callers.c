// SPDX-License-Identifier: MIT
/*
 * Usage: callers MILLISECONDS
 *
 * Spins for that much CPU time in main > outer > inner > framed, and as long in main > outer > inner >
 * frameless. Only the last keeps no frame pointer.
 */
#include <stdlib.h>
#include <time.h>

#define ROUNDS 1000000

static volatile unsigned int sink;

static __attribute__((noipa, optimize("O0"))) void framed(void)
{
	for (int i = 0; i < ROUNDS; i++)
		sink++;
}

static __attribute__((noipa, optimize("omit-frame-pointer"))) void frameless(void)
{
	for (int i = 0; i < ROUNDS; i++)
		sink++;
}

static __attribute__((noipa)) void inner(void (*spin)(void), long milliseconds)
{
	for (clock_t start = clock(); clock() - start < milliseconds * (CLOCKS_PER_SEC / 1000);)
		spin();
}

static __attribute__((noipa)) void outer(long milliseconds)
{
	inner(framed, milliseconds);
	inner(frameless, milliseconds);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	outer(atol(argv[1]));
	return 0;
}
