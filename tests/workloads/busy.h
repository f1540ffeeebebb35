/* SPDX-License-Identifier: MIT */
#ifndef WORKLOADS_BUSY_H
#define WORKLOADS_BUSY_H

#include <time.h>

#define NOT_INLINED __attribute__((noipa))

static inline long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline double thread_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/* Defines a function that spins for so many milliseconds of CPU time. */
#define DEFINE_SPIN(name)                                               \
	static NOT_INLINED void name(long ms)                           \
	{                                                               \
		for (double end = thread_ms() + ms; thread_ms() < end;) \
			for (volatile int i = 0; i < 300000; i++)       \
				;                                       \
	}

/* Executes about so many instructions. An emulator gets through long blocks of no-ops quickest. */
static inline __attribute__((always_inline)) void execute(long instructions)
{
	long rounds = instructions / 100;

	asm volatile("1: .fill 98, 1, 0x90; dec %0; jnz 1b" : "+r"(rounds));
}

#endif
