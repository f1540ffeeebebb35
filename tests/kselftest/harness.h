/* SPDX-License-Identifier: MIT */
/* The kernel's harness, and expectations for counts that are sampled. */
#ifndef KSELFTEST_HARNESS_H
#define KSELFTEST_HARNESS_H

#include "kselftest_harness.h"
#include "work.h"

/* The runner's own limit is the one that counts, and it allows for the debug kernel. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1200

#define EXPECT_INIT(result, ...) EXPECT_EQ(result, try_init(SETTINGS(__VA_ARGS__)))

#define EXPECT_BETWEEN(value, low, high)                                             \
	do {                                                                         \
		double got = (value), least = (low), most = (high);                  \
                                                                                     \
		TH_LOG("%s is %.6g; wanted %.6g to %.6g", #value, got, least, most); \
		EXPECT_TRUE(got >= least && got <= most);                            \
	} while (0)

/* The ticks are of spins that were to take @ms, and agree with what the spins measured. */
#define EXPECT_SPUN(ticks, ms)                                \
	do {                                                  \
		struct bounds spun = bounds_of_spins(ms);     \
                                                              \
		EXPECT_BETWEEN(ticks, spun.least, spun.most); \
	} while (0)

/* The ticks are of a whole task, which had @cpu_ms of CPU time and was to spin for @ms of it. */
#define EXPECT_RAN(ticks, ms, cpu_ms) \
	EXPECT_BETWEEN(ticks, bounds_of_spins(ms).least, 1.1 * (cpu_ms) + 10)

#endif
