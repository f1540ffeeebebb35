// SPDX-License-Identifier: MIT
/*
 * Usage: names-spin MILLISECONDS [COMMAND]
 *
 * Spins for that much CPU time in a function that the build names. With a shell command, it runs
 * that halfway through.
 */
#include <stdlib.h>
#include <time.h>

static __attribute__((noipa)) void SPIN(void)
{
	for (volatile int i = 0; i < 50000; i++)
		;
}

void spin_for(long milliseconds)
{
	clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);

	while (clock() < end)
		SPIN();
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	spin_for(atol(argv[1]) / 2);
	if (argc > 2 && system(argv[2]))
		return 1;
	spin_for(atol(argv[1]) / 2);
	return 0;
}
