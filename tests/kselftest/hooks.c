// SPDX-License-Identifier: MIT
/* Tick hooks, with the example module and one that is slow. */

#include <sys/resource.h>

#include "harness.h"

#define SLOW_TAG 1000
#define HOOKED (OWN_TABLES | PROFCTL_USEDD)

FIXTURE(hook){};

FIXTURE_SETUP(hook)
{
	ASSERT_EQ(0, system("modprobe profctl_nice"));
}

FIXTURE_TEARDOWN(hook)
{
	EXPECT_EQ(0, system("rmmod profctl_nice"));
}

static uint64_t ticks_hooked(void)
{
	return read_number("/sys/module/profctl_nice/parameters/ticks");
}

TEST_F(hook, its_tag_becomes_a_label_where_hooks_were_asked_for)
{
	int hooked = start_session(SETTINGS(.flags = HOOKED));
	int plain = start_session(SETTINGS(.flags = OWN_TABLES));
	struct dump dump;

	spin(200);
	must(setpriority(PRIO_PROCESS, 0, 7));
	spin(100);
	dump = stop_and_dump(hooked);
	EXPECT_SPUN(ticks_labelled(&dump, PROFCTL_NODE_TAG, 7), 100);
	EXPECT_EQ(0, ticks_labelled(&dump, PROFCTL_NODE_TAG, 0));
	EXPECT_EQ(dump.ledger.taken, ticks_hooked());
	dump = stop_and_dump(plain);
	EXPECT_EQ(0, ticks_labelled(&dump, PROFCTL_NODE_TAG, 7));
}

TEST_F(hook, it_runs_without_tables)
{
	int fd = start_session(SETTINGS(.flags = PROFCTL_BOUND | PROFCTL_USEDD));
	struct dump dump;

	spin(100);
	dump = stop_and_dump(fd);
	EXPECT_GT(dump.ledger.taken, 100);
	EXPECT_EQ(dump.ledger.taken, ticks_hooked());
	EXPECT_LT(dump.status.memory_used, 4096);
}

TEST_F(hook, the_first_tag_wins_and_unregistering_waits)
{
	struct dump dump;
	int fd;

	ASSERT_EQ(0, system("modprobe slow_hook"));
	fd = start_session(SETTINGS(.flags = TABLES | PROFCTL_USEDD));
	spin(100);
	must(setpriority(PRIO_PROCESS, 0, 7));
	spin(100);
	dump = dump_of(fd);
	EXPECT_GT(ticks_labelled(&dump, PROFCTL_NODE_TAG, SLOW_TAG), 50);
	EXPECT_GT(ticks_labelled(&dump, PROFCTL_NODE_TAG, 7), 50);

	/* The module warns if it is still running after that, which fails the test. */
	write_text("/sys/module/slow_hook/parameters/cycle", "5");
	EXPECT_EQ(0, system("rmmod slow_hook"));
}

TEST_HARNESS_MAIN
