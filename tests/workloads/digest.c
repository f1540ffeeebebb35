// SPDX-License-Identifier: MIT
/* Usage: digest WORD. Prints a number that takes some milliseconds to derive from the word. */
#include <stdio.h>

#include "workloads/busy.h"

static NOT_INLINED unsigned long stir(unsigned long state)
{
	for (int i = 0; i < 1000000; i++)
		state = (state ^ state >> 29) * 6364136223846793005UL + 1;
	return state;
}

int main(int argc, char **argv)
{
	unsigned long state = 0;

	if (argc != 2)
		return 2;
	for (const char *letter = argv[1]; *letter; letter++)
		state = stir(state + *letter);
	printf("%s %lx\n", argv[1], state);
	return 0;
}
