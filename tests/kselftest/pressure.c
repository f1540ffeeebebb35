// SPDX-License-Identifier: MIT
/* Ticks while the address space is busy, and while there is no room. */

#include <pthread.h>
#include <sys/stat.h>

#include "harness.h"

#define CGROUP "/sys/fs/cgroup/pressure"

static void *map_for_ever(void *unused)
{
	for (;;) {
		char *memory = map_anonymous(16384, PROT_READ | PROT_WRITE, MAP_PRIVATE);

		*memory = 1;
		munmap(memory, 16384);
	}
	return NULL;
}

static void spin_amid_mapping(void)
{
	void *code = make_anonymous_code();
	pthread_t thread;

	for (int i = 0; i < 3; i++)
		pthread_create(&thread, NULL, map_for_ever, NULL);
	spin(250);
	spin_at(code, 250);
}

TEST(user_ticks_resolve_while_threads_map_and_unmap)
{
	pid_t target = held_child(spin_amid_mapping());
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .pid = target, .rate = 2000,
					.memory = PROFCTL_DEFAULT_MEMORY));
	const struct profctl_ledger *ledger;
	struct dump dump;

	ASSERT_EQ(0, run_to_end(target));
	dump = stop_and_dump(fd);
	ledger = &dump.ledger;
	EXPECT_BETWEEN((double)ledger->user / (ledger->user + ledger->miss + ledger->dropped), 0.99,
		       1);
	EXPECT_GT(ticks_in(&dump, spin), 100);
	EXPECT_GT(ticks_in_module(&dump, find_module(&dump, PROFCTL_MODULE_ANON, "")), 100);
	EXPECT_GT(ledger->deferred, 20);
}

/* Anonymous code cannot be resolved without the lock. */
static void spin_while_held(const char *hold_ms, long spin_ms)
{
	void *code = make_anonymous_code();
	pthread_t thread;

	spin_at(code, 10);
	pthread_create(&thread, NULL, hold_address_space, (void *)hold_ms);
	spin_at(code, spin_ms);
	pthread_join(thread, NULL);
}

FIXTURE(held){};

FIXTURE_SETUP(held)
{
	ASSERT_EQ(0, system("modprobe hold_mmap"));
}

FIXTURE_TEARDOWN(held)
{
}

TEST_F(held, ticks_wait_for_a_lock_that_is_held_for_a_while)
{
	pid_t target = held_child(spin_while_held("200", 300));
	int fd = start_session(
		SETTINGS(.flags = OWN_TABLES, .pid = target, .memory = PROFCTL_DEFAULT_MEMORY));
	struct dump dump;

	ASSERT_EQ(0, run_to_end(target));
	dump = stop_and_dump(fd);
	EXPECT_GT(dump.ledger.deferred, 20);
	EXPECT_EQ(0, dump.ledger.miss + dump.ledger.dropped);
	EXPECT_SPUN(dump.ledger.user, 310);
}

TEST_F(held, no_verb_waits_for_a_lock_that_is_held_for_good)
{
	pid_t target = held_child(spin_while_held("3600000", 3600000));
	int fd = start_session(
		SETTINGS(.flags = OWN_TABLES, .pid = target, .memory = PROFCTL_DEFAULT_MEMORY));
	struct dump dump;

	must(kill(target, SIGCONT));
	/* A test that waited for ever would leave the lock held for those after it. */
	for (int tries = 0; tries < 2000 && status_of(fd).ledger.deferred < 50; tries++)
		usleep(10000);
	EXPECT_GE(status_of(fd).ledger.deferred, 50);
	dump = stop_and_dump(fd);
	EXPECT_GT(dump.ledger.miss, 20);
	EXPECT_EQ(0, call(fd, FREE, 0));
	end_process(target);
}

TEST(a_tiny_budget_loses_detail_before_counts)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_BY_THREAD, .rate = 4000,
					.bucket = 1, .memory = PROFCTL_MIN_MEMORY));
	struct dump dump;
	double start, ms;

	spin(10);
	start = thread_ms();
	do {
		spin_all_over(200);
		ms = thread_ms() - start;
	} while (ms < PATIENCE_MS && status_of(fd).ledger.lost_buckets < 100);
	dump = stop_and_dump(fd);
	EXPECT_GT(dump.ledger.lost_buckets, 0);
	EXPECT_GE(dump.ledger.lost_labels, dump.ledger.lost_buckets);
	EXPECT_BETWEEN(ticks_in_module(&dump, find_module(&dump, PROFCTL_MODULE_ANON, "")) / 4,
		       0.6 * ms, 1.1 * ms);
	EXPECT_NE(0, dump.status.state & PROFCTL_STATE_NEARLY_FULL);
	EXPECT_LE(dump.status.memory_used, PROFCTL_MIN_MEMORY);

	ASSERT_EQ(0, call(fd, CLEAR, 0));
	EXPECT_EQ(0, status_of(fd).state);
}

TEST(code_modules_beyond_the_budget_are_dropped_and_counted)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .memory = PROFCTL_MIN_MEMORY));
	char path[32];
	struct dump dump;

	for (int i = 0; i < 60; i++) {
		snprintf(path, sizeof(path), "/tmp/code-%d", i);
		spin_at(make_code_file(path), 4);
		unlink(path);
	}
	dump = stop_and_dump(fd);
	EXPECT_GT(dump.ledger.dropped, 0);
	EXPECT_LE(dump.status.memory_used, PROFCTL_MIN_MEMORY);
}

/* An emulated CPU cannot keep up with this, so the timers have to back off and weigh more. */
TEST(the_most_sessions_at_the_highest_rate)
{
	const uint32_t rate = PROFCTL_MAX_TOTAL_RATE / PROFCTL_MAX_SESSIONS;
	int sessions[PROFCTL_MAX_SESSIONS];

	for (int i = 0; i < PROFCTL_MAX_SESSIONS; i++)
		sessions[i] =
			new_session(SETTINGS(.flags = TABLES | PROFCTL_VERBOSE, .rate = rate));
	for (int i = 0; i < PROFCTL_MAX_SESSIONS; i++)
		must(call(sessions[i], ON, 0));
	EXPECT_EQ(0, system("true"));
	spin(300);
	for (int i = 0; i < PROFCTL_MAX_SESSIONS; i++) {
		struct dump dump = stop_and_dump(sessions[i]);

		EXPECT_GT(dump.ledger.taken, dump.status.on_ns / dump.status.period);
	}
}

TEST(memory_is_charged_to_the_callers_cgroup)
{
	double before;
	int fd;

	write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	mkdir(CGROUP, 0755);
	write_text(CGROUP "/cgroup.procs", "0");
	before = read_number(CGROUP "/memory.current");
	fd = new_session(SETTINGS(.flags = TABLES | PROFCTL_STACKS, .memory = 32 << 20));
	EXPECT_BETWEEN((read_number(CGROUP "/memory.current") - before) / status_of(fd).memory_used,
		       0.95, 1.05);
}

TEST_HARNESS_MAIN
