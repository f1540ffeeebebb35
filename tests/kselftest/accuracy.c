// SPDX-License-Identifier: MIT
/* Counts to the tick, and work that is shorter than a period, on a CPU whose clock counts instructions. */
// guest: icount

#include "harness.h"

#define MS 1000000LL

DEFINE_PLACED(count_down);

static NOT_INLINED void count_down(long instructions)
{
	execute(instructions);
}

TEST(ticks_are_as_many_as_the_periods_of_work)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));
	struct dump dump;

	spin(150);
	spin_too(50);
	spin_at(make_anonymous_code(), 100);
	dump = stop_and_dump(fd);
	EXPECT_BETWEEN(ticks_in(&dump, spin), 147, 152);
	EXPECT_BETWEEN(ticks_in(&dump, spin_too), 47, 52);
	EXPECT_BETWEEN(ticks_in_module(&dump, find_module(&dump, PROFCTL_MODULE_ANON, "")), 97,
		       102);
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
