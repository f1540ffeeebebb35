// SPDX-License-Identifier: MIT
/* Spends half a second in the vDSO. The coarse clock needs no system call on any clock source. */
#include <time.h>

static __attribute__((noipa)) void read_clock(void)
{
	struct timespec now;

	for (int i = 0; i < 100000; i++)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

int main(void)
{
	for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 2;)
		read_clock();
	return 0;
}
