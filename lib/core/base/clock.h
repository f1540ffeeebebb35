/* SPDX-License-Identifier: MIT */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* What @to read at the moment when @from read @ns. */
static inline uint64_t clock_convert(uint64_t ns, clockid_t from, clockid_t to)
{
	uint64_t now = clock_ns(from);

	return ns + (clock_ns(to) - now);
}

#endif
