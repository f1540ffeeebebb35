// SPDX-License-Identifier: MIT
/*
 * Usage: names-spin MILLISECONDS [COMMAND]
 *
 * Spins for that much CPU time in a function that the build names. With a shell command, it runs
 * that halfway through.
 */
#include "workloads/spin.h"

DEFINE_SPIN(SPIN)

void spin_for(long milliseconds)
{
	SPIN(milliseconds);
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
