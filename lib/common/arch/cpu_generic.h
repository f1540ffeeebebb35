/* SPDX-License-Identifier: MIT */
/* For a CPU without a port. Timers read CLOCK_MONOTONIC there. */
#ifndef ARCH_CPU_GENERIC_H
#define ARCH_CPU_GENERIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kernel's name for the cycle counter, or NULL unless there is one that runs at a fixed rate. */
static inline const char *arch_cycles_clocksource(void)
{
	return NULL;
}

static inline bool arch_is_emulated(void)
{
	return false;
}

static inline uint64_t arch_cycles(void)
{
	return 0;
}

#endif
