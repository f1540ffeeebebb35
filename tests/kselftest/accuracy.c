// SPDX-License-Identifier: MIT
/* Work that is shorter than a period, on a CPU whose clock counts instructions. */
// guest: icount

#include <sys/resource.h>

#include "harness.h"

#define MS 1000000LL

DEFINE_PLACED(count_down);

static NOT_INLINED void count_down(long instructions)
{
	execute(instructions);
}

static double children_ms(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_CHILDREN, &usage));
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

TEST(processes_of_half_a_period)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .memory = PROFCTL_DEFAULT_MEMORY));
	struct dump dump;

	for (int i = 0; i < 2000; i++)
		reap(in_child(count_down(MS / 2)));
	dump = stop_and_dump(fd);
	EXPECT_BETWEEN(ticks_in(&dump, count_down) / 1000.0, 0.9, 1.1);
	EXPECT_BETWEEN((dump.ledger.taken - ticks_of_process(&dump, getpid())) / children_ms(), 0.9,
		       1.1);
}

TEST(bursts_in_step_with_the_rate)
{
	int fd = start_session(SETTINGS(.flags = TABLES, .rate = 1000));
	int64_t next = now_ns();
	struct dump dump;

	for (int i = 0; i < 1000; i++) {
		struct timespec at;

		next += 10 * MS;
		at = (struct timespec){ next / (1000 * MS), next % (1000 * MS) };
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &at, NULL);
		count_down(MS / 2);
	}
	dump = stop_and_dump(fd);
	EXPECT_BETWEEN(ticks_in(&dump, count_down) / 500.0, 0.8, 1.2);
}

TEST(the_most_sessions_at_the_highest_rate_leave_the_cpu_to_its_work)
{
	int64_t start;

	for (int i = 0; i < PROFCTL_MAX_SESSIONS; i++)
		start_session(SETTINGS(.flags = TABLES | PROFCTL_STACKS | PROFCTL_VERBOSE,
				       .rate = PROFCTL_MAX_TOTAL_RATE / PROFCTL_MAX_SESSIONS));
	start = now_ns();
	count_down(200 * MS);
	EXPECT_BETWEEN(200.0 * MS / (now_ns() - start), 0.6, 1);
}

TEST_HARNESS_MAIN
