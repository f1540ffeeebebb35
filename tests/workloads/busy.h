/* SPDX-License-Identifier: MIT */
#ifndef WORKLOADS_BUSY_H
#define WORKLOADS_BUSY_H

#include <sys/resource.h>
#include <time.h>

#include "machine.h"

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

/* The CPU time of the children that have been waited for. */
static inline double children_ms(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

/* Executes about so many instructions. An emulator gets through long blocks of no-ops quickest. */
static inline __attribute__((always_inline)) void execute(long instructions)
{
	long rounds = instructions / 100;

	asm volatile(HUNDREDS_LOOP : "+r"(rounds));
}

#endif
