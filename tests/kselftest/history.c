// SPDX-License-Identifier: MIT
/* Slices of history, and room for what is new. Every dump is also held to the rules of dump.h. */

#include "harness.h"

#define MS 1000000ULL
#define SLICE_NS PROFCTL_MIN_HISTORY_SLICE_NS

static struct profctl_ledger sum_of_slices(const struct dump *dump)
{
	struct profctl_ledger sum = {};

	for (size_t i = 0; i < dump->nr_slices; i++) {
		for (size_t line = 0; line < sizeof(sum) / sizeof(__u64); line++)
			((__u64 *)&sum)[line] += ((const __u64 *)&dump->slices[i]->ledger)[line];
	}
	return sum;
}

TEST(settings_that_make_no_history_are_refused)
{
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_BOUND, .history_ns = 1000 * MS);
	EXPECT_INIT(-EINVAL, .flags = TABLES | PROFCTL_BY_TIME, .history_ns = 1000 * MS);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .history_ns = PROFCTL_MAX_HISTORY_NS + 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .history_ns = 1000 * MS, .slice_ns = SLICE_NS - 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .history_ns = 1000 * MS, .slice_ns = 1001 * MS);
	EXPECT_EQ(6000 * MS,
		  status_of(new_session(SETTINGS(.flags = TABLES, .history_ns = 3600000 * MS)))
			  .slice_ns);
}

TEST(slices_end_by_themselves_and_add_up_to_the_totals)
{
	int fd = start_session(
		SETTINGS(.flags = TABLES, .history_ns = 3600000 * MS, .slice_ns = SLICE_NS));
	struct profctl_ledger sum;
	struct dump dump;

	spin(600);
	dump = stop_and_dump(fd);
	sum = sum_of_slices(&dump);
	ASSERT_GE(dump.nr_slices, 3);
	EXPECT_EQ(0, memcmp(&sum, &dump.ledger, sizeof(sum)));
	for (size_t i = 1; i < dump.nr_slices; i++)
		EXPECT_EQ(dump.slices[i - 1]->end_ns, dump.slices[i]->start_ns);
	EXPECT_EQ(dump.status.on_ns, dump.status.held_ns);

	must(call(fd, CLEAR, 0));
	EXPECT_EQ(0, dump_of(fd).nr_slices);
	EXPECT_EQ(0, status_of(fd).held_ns);
}

TEST(old_slices_expire_and_their_ticks_stay_in_the_totals)
{
	int fd = start_session(
		SETTINGS(.flags = OWN_TABLES, .history_ns = 2 * SLICE_NS, .slice_ns = SLICE_NS));
	struct dump dump;

	spin(200);
	do {
		usleep(200000);
		dump = dump_of(fd);
	} while (dump.slices[0]->start_ns == dump.status.start_ns);
	usleep(500000);
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 200);
	EXPECT_LT(sum_of_slices(&dump).taken, ticks_in(&dump, spin) / 2);
	EXPECT_EQ(2 * SLICE_NS, dump.status.held_ns);
	EXPECT_EQ(0, dump.status.state);
}

TEST(a_snapshot_holds_up_no_tick_and_slices_go_on_after_it)
{
	int fd = start_session(
		SETTINGS(.flags = OWN_TABLES, .history_ns = 3600000 * MS, .slice_ns = SLICE_NS));
	struct dump dump;

	must(call(fd, SNAPSHOT, 0));
	spin(300);
	must(call(fd, ACK, PROFCTL_ACK_DISCARD));
	spin(500);
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 800);
	EXPECT_EQ(dump.ledger.taken, sum_of_slices(&dump).taken);
	EXPECT_GE(dump.nr_slices, 3);
}

TEST(a_tiny_budget_holds_less_and_says_how_much)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .rate = 4000, .bucket = 1,
					.memory = 2 * PROFCTL_MIN_MEMORY,
					.history_ns = 3600000 * MS, .slice_ns = SLICE_NS));
	double start = thread_ms();
	struct dump dump;

	while (thread_ms() - start < PATIENCE_MS &&
	       !(status_of(fd).state & PROFCTL_STATE_SHORT_HISTORY))
		spin_all_over(200);
	dump = stop_and_dump(fd);
	ASSERT_NE(0, dump.status.state & PROFCTL_STATE_SHORT_HISTORY);
	ASSERT_GT(dump.nr_slices, 0);
	EXPECT_EQ(dump.slices[dump.nr_slices - 1]->end_ns - dump.slices[0]->start_ns,
		  dump.status.held_ns);
	EXPECT_LT(dump.status.whole_ns, dump.status.held_ns);
	EXPECT_GT(sum_of_slices(&dump).lost_buckets, 0);
	EXPECT_LE(dump.status.memory_used, dump.status.memory);
}

TEST(new_code_is_admitted_after_old_code_has_filled_the_budget)
{
	int fd = start_session(
		SETTINGS(.flags = OWN_TABLES | PROFCTL_NO_PIN, .memory = PROFCTL_MIN_MEMORY));
	const struct profctl_module *module = NULL;
	double start = thread_ms();
	struct dump dump;
	char path[32];
	void *code;

	for (int i = 0; !status_of(fd).ledger.dropped; i++) {
		ASSERT_LT(i, 1000);
		snprintf(path, sizeof(path), "/tmp/old-%d", i);
		spin_at(make_code_file(path), 4);
		unlink(path);
	}
	code = make_code_file("/tmp/newcomer");
	while (!module && thread_ms() - start < PATIENCE_MS) {
		spin_at(code, 500);
		dump = dump_of(fd);
		module = find_module(&dump, PROFCTL_MODULE_FILE, "newcomer");
	}
	ASSERT_NE(NULL, module);
	EXPECT_GT(ticks_in_module(&dump, module), 0);
	EXPECT_LE(dump.status.memory_used, PROFCTL_MIN_MEMORY);
}

TEST_HARNESS_MAIN
