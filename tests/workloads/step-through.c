// SPDX-License-Identifier: MIT
/*
 * Usage: step-through whole|program|briefly COMMAND...
 *
 * The oracle of unit/unwind-stepping, for a guest whose CPU is not this machine's. Its last line has the
 * command's status, the stacks that were checked, and how many of them were wrong and broken.
 */
#include <stdio.h>
#include <string.h>

#include "lib/stepper.h"

int main(int argc, char **argv)
{
	struct stepper_result result;

	if (argc < 3)
		return 2;
	setlinebuf(stdout);
	result = stepper_run((const char *const *)argv + 2,
			     (strcmp(argv[1], "whole") ? STEPPER_FROM_PROGRAM : 0) |
				     (strcmp(argv[1], "briefly") ? 0 : STEPPER_SKIP_REPEATS));
	printf("%d %u %u %u\n", result.status, result.checked,
	       result.wrong[WALKER_OF_TICKS] + result.wrong[WALKER_OF_HEAP],
	       result.broken[WALKER_OF_TICKS] + result.broken[WALKER_OF_HEAP]);
	return 0;
}
