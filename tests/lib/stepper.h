/* SPDX-License-Identifier: MIT */
/*
 * Steps through a program, and unwinds at each instruction with both walkers. The truth is a shadow
 * stack of the calls and returns seen, so it owes nothing to any rule.
 */
#ifndef TESTS_LIB_STEPPER_H
#define TESTS_LIB_STEPPER_H

#include <stdbool.h>

enum walker {
	WALKER_OF_TICKS,
	WALKER_OF_HEAP,
	NR_WALKERS,
};

struct stepper_result {
	int status; /* the program's */
	unsigned int threads, handlers;
	unsigned int checked; /* distinct pairs of an instruction and its caller */
	unsigned int broken[NR_WALKERS]; /* stacks that are true as far as they go */
	unsigned int wrong[NR_WALKERS];
};

enum {
	/* The dynamic linker runs at full speed. */
	STEPPER_FROM_PROGRAM = 1 << 0,
	/* So do calls and loops that have shown nothing new for a while, and UNOBSERVED functions. */
	STEPPER_SKIP_REPEATS = 1 << 1,
};

struct stepper_result stepper_run(const char *const *argv, unsigned int flags);

#endif
