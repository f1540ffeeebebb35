// SPDX-License-Identifier: MIT
/* Ticks of CPU time go where the time went. */

#include <math.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "harness.h"

#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"

TEST(three_to_one_and_as_long_as_the_cpu_time)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .rate = 2000));
	double start = thread_ms(), first_ms = 0, all_ms, share, error;
	struct dump dump;

	for (int round = 0; round < 10; round++) {
		double before = thread_ms();

		spin(90);
		first_ms += thread_ms() - before;
		spin_too(30);
	}
	all_ms = thread_ms() - start;
	dump = stop_and_dump(fd);

	share = first_ms / all_ms;
	error = 4 * sqrt(share * (1 - share) / dump.ledger.interrupts);
	EXPECT_BETWEEN((double)ticks_in(&dump, spin) /
			       (ticks_in(&dump, spin) + ticks_in(&dump, spin_too)),
		       share - error, share + error);
	EXPECT_BETWEEN(dump.ledger.taken * dump.status.period / 1e6 / all_ms, 0.97, 1.03);
}

TEST(system_scope_accounts_for_every_cpu)
{
	int fd = new_session(SETTINGS(.flags = TABLES));
	double start = thread_ms(), cpu_ms;
	struct dump dump;

	must(call(fd, ON, 0));
	spin(150);
	usleep(300000);
	must(call(fd, OFF, 0));
	cpu_ms = thread_ms() - start;
	dump = dump_of(fd);
	EXPECT_BETWEEN((double)dump.ledger.taken * dump.status.period / dump.status.on_ns /
			       sysconf(_SC_NPROCESSORS_ONLN),
		       0.9, 1.03);
	EXPECT_GT(dump.ledger.idle, 200);
	EXPECT_RAN(ticks_of_process(&dump, getpid()), 150, cpu_ms);
}

TEST(a_bystander_has_no_tick)
{
	pid_t bystander, target;
	struct dump dump;
	int fd;

	move_to_cpu(0);
	bystander = in_child(spin_too(PATIENCE_MS));
	target = held_child(spin(200));
	fd = start_session(SETTINGS(.flags = OWN_TABLES, .pid = target, .rate = 2000));
	ASSERT_EQ(0, run_to_end(target));
	dump = stop_and_dump(fd);
	EXPECT_RAN(dump.ledger.taken / 2, 200, children_ms());
	end_process(bystander);

	EXPECT_EQ(0, ticks_in(&dump, spin_too));
	EXPECT_EQ(0, dump.ledger.idle);
	EXPECT_EQ(dump.ledger.user + dump.ledger.kernel, ticks_of_process(&dump, target));
}

static void *spin_as_worker(void *tid)
{
	*(pid_t *)tid = gettid();
	prctl(PR_SET_NAME, "worker");
	spin_too(100);
	return NULL;
}

TEST(threads_and_later_children_are_followed)
{
	pid_t earlier = held_child(spin(100)), later, tid;
	int fd = start_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_BY_THREAD));
	pthread_t thread;
	struct dump dump;
	double later_ms, worker_ms;

	later = in_child(spin(100));
	ASSERT_EQ(0, pthread_create(&thread, NULL, spin_as_worker, &tid));
	pthread_join(thread, NULL);
	reap(later);
	later_ms = children_ms();
	worker_ms = 1e3 * clock() / CLOCKS_PER_SEC - thread_ms();
	run_to_end(earlier);
	dump = stop_and_dump(fd);

	EXPECT_EQ(0, ticks_of_process(&dump, earlier));
	EXPECT_RAN(ticks_of_process(&dump, later), 100, later_ms);
	EXPECT_RAN(ticks_under(&dump, PROFCTL_NODE_THREAD, tid), 100, worker_ms);
	EXPECT_NE(NULL, memmem(dump.bytes, dump.length, "worker", sizeof("worker")));
}

TEST(an_orphan_is_followed_to_its_end)
{
	pid_t target = held_child(in_child(spin(150)));
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .pid = target));
	struct dump dump;

	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	ASSERT_EQ(0, run_to_end(target));
	EXPECT_EQ(0, events_of(fd, POLLPRI, 0));
	ASSERT_EQ(0, reap(-1));
	EXPECT_EQ(POLLPRI, events_of(fd, POLLPRI, PATIENCE_MS));
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 150);
	EXPECT_EQ(PROFCTL_STATE_TARGET_EXITED, dump.status.state);
}

TEST(a_helper_can_leave)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));
	struct dump dump;

	ASSERT_EQ(0, reap(in_child(spin(150); must(call(fd, LEAVE, 0)); spin_too(150))));
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 150);
	EXPECT_EQ(0, ticks_in(&dump, spin_too));
}

TEST(kernel_code_has_buckets_only_if_verbose)
{
	int terse = start_session(SETTINGS(.flags = OWN_TABLES));
	int verbose = start_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_VERBOSE));
	struct profctl_symbol symbol = { .size = sizeof(symbol) };
	const struct profctl_module *kernel;
	uint64_t most = 0;
	struct dump dump;

	spin_in_kernel(200);
	must(call(verbose, OFF, 0));
	dump = stop_and_dump(terse);
	kernel = find_module(&dump, PROFCTL_MODULE_KERNEL, "");
	EXPECT_GT(ticks_in_module(&dump, kernel), 150);
	EXPECT_EQ(0, ticks_between(&dump, kernel, 0, UINT64_MAX));

	dump = dump_of(verbose);
	kernel = find_module(&dump, PROFCTL_MODULE_KERNEL, "");
	ASSERT_NE(NULL, kernel);
	EXPECT_GT(ticks_between(&dump, kernel, 0, 1 << 30), 150);
	symbol.module = kernel->id;
	for (size_t i = 0; i < dump.nr_nodes; i++) {
		const struct profctl_node *leaf = on_path(&dump, dump.nodes[i],
							  PROFCTL_NODE_BUCKET);

		if (!leaf || leaf->id != kernel->id)
			continue;
		symbol.offset = leaf->value;
		if (!call(verbose, SYMBOL, &symbol) && strstr(symbol.name, "chacha"))
			most += dump.nodes[i]->ticks;
	}
	EXPECT_GT(most, 20);
}

TEST(without_tables_there_is_only_a_ledger)
{
	int fd = start_session(SETTINGS(.flags = PROFCTL_BOUND, .memory = PROFCTL_MAX_MEMORY));
	struct dump dump;

	spin(100);
	dump = stop_and_dump(fd);
	EXPECT_SPUN(dump.ledger.user, 100);
	EXPECT_EQ(0, dump.nr_nodes + dump.nr_modules + dump.status.max_nodes);
	EXPECT_LT(dump.status.memory_used, 4096);
}

TEST(wide_buckets)
{
	int fd = start_session(SETTINGS(.flags = TABLES, .bucket = 64));
	struct dump dump;

	spin(100);
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 100);
	for (size_t i = 0; i < dump.nr_nodes; i++) {
		if (dump.nodes[i]->kind == PROFCTL_NODE_BUCKET)
			EXPECT_EQ(0, dump.nodes[i]->value % 64);
	}
}

TEST(what_is_outside_the_list_and_the_ranges_is_a_miss)
{
	struct profctl_range range = { pointer(__start_spin_text), pointer(__stop_spin_text), 1 };
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .ranges = pointer(&range),
					.nr_ranges = 1, .only = pointer("anon"), .only_size = 5));
	struct dump dump;

	spin(100);
	spin_too(100);
	spin_at(make_anonymous_code(), 100);
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_between(&dump, find_module(&dump, PROFCTL_MODULE_RANGE, ""), 0,
				  range.high - range.low),
		    100);
	EXPECT_SPUN(ticks_in_module(&dump, find_module(&dump, PROFCTL_MODULE_ANON, "")), 100);
	EXPECT_EQ(0, ticks_in_module(&dump, own_program(&dump)));
	EXPECT_GE(dump.ledger.miss, (uint64_t)bounds_of_spins(100).least);
}

TEST(time_slices)
{
	const uint64_t width = 50000000;
	int fd = start_session(SETTINGS(.flags = TABLES | PROFCTL_BY_TIME, .slice_ns = width));
	uint64_t first, last, ticks = 0;
	struct dump dump;

	spin(200);
	dump = stop_and_dump(fd);
	first = dump.status.start_ns / width * width;
	last = dump.status.start_ns + dump.status.on_ns + 10 * width;
	for (uint64_t slice = first; slice <= last; slice += width)
		ticks += ticks_labelled(&dump, PROFCTL_NODE_TIME, slice);
	EXPECT_EQ(dump.ledger.user + dump.ledger.kernel, ticks);
	EXPECT_LT(ticks_labelled(&dump, PROFCTL_NODE_TIME, first + width), ticks);
}

FIXTURE(hotplug){};

FIXTURE_SETUP(hotplug)
{
	write_text(CPU1_ONLINE, "0");
}

FIXTURE_TEARDOWN(hotplug)
{
	write_text(CPU1_ONLINE, "1");
}

TEST_F(hotplug, a_cpu_is_sampled_while_it_is_online)
{
	int sessions[] = {
		start_session(SETTINGS(.flags = TABLES | PROFCTL_BY_CPU)),
		start_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_BY_CPU)),
	};

	for (int round = 0; round < 2; round++) {
		write_text(CPU1_ONLINE, "1");
		move_to_cpu(1);
		spin(100);
		move_to_cpu(0);
		write_text(CPU1_ONLINE, "0");
		spin_too(100);
	}
	for (int i = 0; i < 2; i++) {
		struct dump dump = stop_and_dump(sessions[i]);

		EXPECT_SPUN(ticks_in(&dump, spin), 200);
		EXPECT_SPUN(ticks_in(&dump, spin_too), 200);
		EXPECT_GE(ticks_under(&dump, PROFCTL_NODE_CPU, 1), ticks_in(&dump, spin));
	}
}

TEST_HARNESS_MAIN
