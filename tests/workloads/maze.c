// SPDX-License-Identifier: MIT
/*
 * maze MILLISECONDS: works under stacks that never repeat. Each has 100 turns to the left or right,
 * of which only the first 20 or so are shared with any other.
 */
#include <stdlib.h>
#include <time.h>

#define TURNS 100

static volatile unsigned long sink;

static void left(int turns);
static void right(int turns);

static inline __attribute__((always_inline)) void go_on(int turns)
{
	if (turns) {
		(random() & 1 ? left : right)(turns - 1);
		return;
	}
	for (int i = 0; i < 20000; i++)
		sink++;
}

/* The work after the call keeps the frame, and tells the two apart. */
static __attribute__((noinline)) void left(int turns)
{
	go_on(turns);
	sink += 2;
}

static __attribute__((noinline)) void right(int turns)
{
	go_on(turns);
	sink += 3;
}

int main(int argc, char **argv)
{
	clock_t end = argc == 2 ? atol(argv[1]) * (CLOCKS_PER_SEC / 1000) : 0;

	srandom(time(NULL) ^ clock());
	while (clock() < end) {
		for (int i = 0; i < 20; i++)
			left(TURNS);
	}
	return 0;
}
