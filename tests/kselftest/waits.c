// SPDX-License-Identifier: MIT
/* Time off the CPU: sessions of blocked time and of wall time. */

#include <pthread.h>

#include "harness.h"
#include "users.h"

static int start_timing(uint32_t event, pid_t target, uint32_t flags)
{
	return start_session(SETTINGS(.flags = OWN_TABLES | flags, .pid = target, .event = event,
				      .memory = 16 * SMALL_MEMORY));
}

static bool is_asleep(pid_t pid)
{
	char text[256] = "";
	int fd;

	snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	fd = must(open(text, O_RDONLY));
	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	return strstr(text, ") S ");
}

static pid_t once_asleep(pid_t pid)
{
	while (!is_asleep(pid))
		usleep(1000);
	return pid;
}

/* Returns how many milliseconds it has slept. */
static double sleep_and_spin(void)
{
	double slept = 0;

	for (int i = 0; i < 5; i++) {
		long long start = now_ns();

		usleep(60000);
		slept += (now_ns() - start) / 1e6;
		spin(40);
	}
	return slept;
}

static double periods_in(const struct dump *dump, uint64_t ns)
{
	return ns / 1e9 * dump->status.rate;
}

TEST(off_cpu_counts_waits_and_not_work)
{
	int fd = start_timing(PROFCTL_EVENT_OFF_CPU_TIME, 0, 0);
	double slept = sleep_and_spin();
	struct dump dump = stop_and_dump(fd);

	EXPECT_BETWEEN(dump.ledger.kernel / slept, 0.85, 1.1);
	EXPECT_EQ(0, dump.ledger.user + dump.ledger.idle);
}

TEST(wall_time_is_all_of_a_threads_time)
{
	int fd = start_timing(PROFCTL_EVENT_WALL_TIME, 0, 0);
	double slept = sleep_and_spin();
	struct dump dump = stop_and_dump(fd);

	EXPECT_BETWEEN(dump.ledger.taken / periods_in(&dump, dump.status.on_ns), 0.98, 1.02);
	EXPECT_BETWEEN((double)dump.ledger.thread_ns / dump.status.on_ns, 0.98, 1.02);
	EXPECT_BETWEEN(dump.ledger.blocked / slept, 0.85, 1.1);
	EXPECT_EQ(dump.ledger.blocked,
		  ticks_under(&dump, PROFCTL_NODE_STATE, PROFCTL_THREAD_BLOCKED));
	EXPECT_GT(ticks_in(&dump, spin), 150);
}

/* Where there is no such system call, pause() makes another. */
#ifndef SYS_pause
#define SYS_pause SYS_ppoll
#endif

TEST(a_wait_that_neither_begins_nor_ends_counts)
{
	pid_t target = once_asleep(in_child(pause()));
	int fd = start_timing(PROFCTL_EVENT_OFF_CPU_TIME, target, 0);
	uint64_t in_pause = PROFCTL_WAIT_CALL | (uint64_t)SYS_pause << PROFCTL_WAIT_CALL_SHIFT;
	struct dump dump;

	usleep(400000);
	dump = stop_and_dump(fd);
	end_process(target);
	EXPECT_BETWEEN(dump.ledger.kernel, 390, periods_in(&dump, dump.status.on_ns) + 2);
	EXPECT_EQ(dump.ledger.taken, ticks_labelled(&dump, PROFCTL_NODE_STATE, in_pause));
}

TEST(no_time_counts_while_off_or_from_before_a_clear)
{
	pid_t target = once_asleep(in_child(pause()));
	int fd = start_timing(PROFCTL_EVENT_WALL_TIME, target, 0);
	struct dump dump;

	usleep(200000);
	must(call(fd, CLEAR, 0));
	usleep(100000);
	must(call(fd, OFF, 0));
	usleep(200000);
	must(call(fd, ON, 0));
	usleep(100000);
	dump = stop_and_dump(fd);
	end_process(target);
	EXPECT_BETWEEN(dump.ledger.blocked, 195, periods_in(&dump, dump.status.on_ns) + 3);
}

TEST(settle_counts_an_open_wait_once)
{
	pid_t target = once_asleep(in_child(pause()));
	int fd = start_timing(PROFCTL_EVENT_WALL_TIME, target, 0);
	struct profctl_status status;

	usleep(200000);
	EXPECT_EQ(0, status_of(fd).ledger.taken);
	ASSERT_EQ(0, call(fd, SETTLE, 0));
	ASSERT_EQ(0, call(fd, SETTLE, 0));
	status = status_of(fd);
	end_process(target);
	EXPECT_BETWEEN(status.ledger.blocked, 195, status.on_ns / 1e6 + 2);
}

static void *sleep_on(void *unused)
{
	pause();
	return NULL;
}

TEST(a_process_that_takes_a_name_brings_its_sleeping_threads)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .event = PROFCTL_EVENT_WALL_TIME,
					.names = pointer("newcomer"), .names_size = 9));
	pid_t target = once_asleep(in_child({
		pthread_t thread;

		pthread_create(&thread, NULL, sleep_on, NULL);
		spin(50);
		prctl(PR_SET_NAME, "newcomer");
		pause();
	}));
	struct dump dump;

	usleep(300000);
	dump = stop_and_dump(fd);
	end_process(target);
	EXPECT_GT(dump.ledger.blocked, 500);
}

enum {
	NAMED = 10,
	UNNAMED
};

/* Whether the session that a child keeps of itself names this process as its waker. */
static int wake_a_child(uid_t owner)
{
	int begun[2], wake[2];
	pid_t waker = getpid(), child;
	char byte;

	must(pipe(begun));
	must(pipe(wake));
	child = in_child({
		struct dump dump;
		int fd;

		if (owner)
			become(owner, 0);
		fd = start_timing(PROFCTL_EVENT_WALL_TIME, 0, PROFCTL_STACKS);
		must(write(begun[1], "", 1));
		must(read(wake[0], &byte, 1));
		dump = stop_and_dump(fd);
		require(dump.ledger.blocked >= 95);
		_exit(ticks_under(&dump, PROFCTL_NODE_WAKER, waker) ? NAMED : UNNAMED);
	});
	must(read(begun[0], &byte, 1));
	once_asleep(child);
	usleep(100000);
	must(write(wake[1], "", 1));
	return reap(child);
}

TEST(a_waker_outside_the_scope_takes_privilege)
{
	EXPECT_EQ(NAMED, wake_a_child(0));
	EXPECT_EQ(UNNAMED, wake_a_child(ALICE));
}

TEST_HARNESS_MAIN
