// SPDX-License-Identifier: MIT
/* What the ioctls say to wrong arguments, and to structs of other sizes. */

#include <linux/perf_event.h>

#include "harness.h"

/* Programs built against release one depend on these, in either word size. */
_Static_assert(sizeof(struct profctl_version) == 48, "version");
_Static_assert(sizeof(struct profctl_range) == 24, "range");
_Static_assert(offsetof(struct profctl_init, cpus_size) == 124, "init");
_Static_assert(sizeof(struct profctl_attach) == 40, "attach");
_Static_assert(sizeof(struct profctl_ledger) == 160, "ledger");
_Static_assert(offsetof(struct profctl_status, ledger) == 152, "status");
_Static_assert(offsetof(struct profctl_dump, length) == 24, "dump");
_Static_assert(offsetof(struct profctl_module, uid) == 104, "module");
_Static_assert(offsetof(struct profctl_node, ticks) == 32, "node");
_Static_assert(offsetof(struct profctl_symbol, name) == 24, "symbol");
_Static_assert(PROFCTL_IOC_INIT == 0xb980 && PROFCTL_IOC_FREE == 0xb985, "verbs");

TEST(version)
{
	struct profctl_version version = { .size = sizeof(version) };
	int fd = open_device();

	ASSERT_EQ(0, call(fd, VERSION, &version));
	EXPECT_EQ(PROFCTL_ABI_VERSION, version.abi);
	EXPECT_NE(0, version.features & PROFCTL_FEATURE_STACKS);
	EXPECT_EQ(-EFAULT, call(fd, VERSION, NULL));
	EXPECT_EQ(-ENOTTY, result_of(ioctl(fd, _IO(PROFCTL_IOC_TYPE, 0xff), 0)));
}

TEST(structs_can_grow)
{
	struct {
		struct profctl_init known;
		uint64_t future;
	} init = { { .size = sizeof(init), .flags = TABLES }, 1 };
	struct {
		struct profctl_status known;
		uint64_t future;
	} status = { { .size = sizeof(status) }, 1 };
	int fd = open_device();

	EXPECT_EQ(-E2BIG, init_on(fd, &init.known));
	init.future = 0;
	ASSERT_EQ(0, init_on(fd, &init.known));
	ASSERT_EQ(0, call(fd, STATUS, &status));
	EXPECT_EQ(sizeof(status.known), status.known.size);
	EXPECT_EQ(1, status.future);

	init.known.size = offsetof(struct profctl_init, targets);
	EXPECT_EQ(0, try_init(&init.known));
	init.known.size -= 8;
	EXPECT_EQ(-EINVAL, try_init(&init.known));
	init.known.size = UINT32_MAX;
	EXPECT_EQ(-E2BIG, try_init(&init.known));
	EXPECT_EQ(-EFAULT, call(open_device(), INIT, NULL));
}

TEST(flags)
{
	EXPECT_INIT(-EINVAL, .flags = TABLES | 1U << 31);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .reserved = 1);
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_BOUND | PROFCTL_VERBOSE);
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_BOUND | PROFCTL_STACKS);
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_BOUND | PROFCTL_BY_CPU);
	EXPECT_INIT(-EINVAL, .flags = OWN_TABLES | PROFCTL_CGROUP);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .pid = 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .depth = 10);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .slice_ns = PROFCTL_MIN_SLICE_NS);
	EXPECT_INIT(-ESRCH, .flags = OWN_TABLES, .pid = 0x3fffffff);
	EXPECT_INIT(-EBADF, .flags = TABLES | PROFCTL_CGROUP, .cgroup_fd = open_device());
}

TEST(names)
{
	EXPECT_INIT(0, .flags = PROFCTL_USEKP, .name = "Az-0_9.Az-0_9.Az-0_9.Az-0_9.Az-");
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_USEKP, .name = "Az-0_9.Az-0_9.Az-0_9.Az-0_9.Az-0");
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_USEKP, .name = "");
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_USEKP, .name = "a b");
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_USEKP, .name = "a\0b");
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_USEKP, .name = "\xe9");
	EXPECT_EQ(-EINVAL, attach(open_device(), 0, ""));
	EXPECT_EQ(-EINVAL, attach(open_device(), 1, "both"));
}

TEST(numbers)
{
	EXPECT_INIT(0, .flags = TABLES, .rate = PROFCTL_MAX_RATE, .bucket = PROFCTL_MAX_BUCKET);
	EXPECT_INIT(0, .flags = TABLES, .rate = 1, .bucket = 1, .memory = PROFCTL_MIN_MEMORY);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .rate = PROFCTL_MAX_RATE + 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .bucket = 12);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .bucket = 2 * PROFCTL_MAX_BUCKET);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .memory = PROFCTL_MIN_MEMORY - 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .memory = PROFCTL_MAX_MEMORY + 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES | PROFCTL_STACKS, .depth = PROFCTL_MAX_DEPTH + 1);
	EXPECT_INIT(-ENOBUFS, .flags = TABLES | PROFCTL_STACKS, .depth = PROFCTL_MAX_DEPTH,
		    .memory = PROFCTL_MIN_MEMORY);
	EXPECT_INIT(-EINVAL, .flags = TABLES | PROFCTL_BY_TIME,
		    .slice_ns = PROFCTL_MIN_SLICE_NS - 1);
}

TEST(events)
{
	EXPECT_INIT(-EINVAL, .flags = TABLES, .event = PROFCTL_EVENT_PMU + 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .period = 1000);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .event = PROFCTL_EVENT_PAGE_FAULTS, .rate = 99);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .event = PROFCTL_EVENT_PAGE_FAULTS,
		    .period = PROFCTL_MAX_PERIOD + 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .event = PROFCTL_EVENT_PMU);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .pmu_event.config = { 1 });
	EXPECT_INIT(-EINVAL, .flags = TABLES, .event = PROFCTL_EVENT_PMU, .pmu_event.name = "a b");
	EXPECT_INIT(-EINVAL, .flags = TABLES, .event = PROFCTL_EVENT_PMU,
		    .pmu_event = { PERF_TYPE_TRACEPOINT, .name = "a" });
	EXPECT_INIT(-EINVAL, .flags = TABLES, .event = PROFCTL_EVENT_CYCLES,
		    .period = PROFCTL_MIN_HARDWARE_PERIOD - 1);
}

static int try_ranges(struct profctl_range first, struct profctl_range second)
{
	struct profctl_range ranges[] = { first, second };

	return try_init(SETTINGS(.flags = TABLES, .ranges = pointer(ranges), .nr_ranges = 2));
}

TEST(ranges)
{
	const struct profctl_range good = { 0x1000, 0x2000 };

	EXPECT_EQ(0, try_ranges(good, (struct profctl_range){ 0x2000, 0x3000, 16 }));
	EXPECT_EQ(-EINVAL, try_ranges(good, (struct profctl_range){ 0x1fff, 0x3000 }));
	EXPECT_EQ(-EINVAL, try_ranges(good, (struct profctl_range){ 0x3000, 0x3000 }));
	EXPECT_EQ(-EINVAL, try_ranges(good, (struct profctl_range){ 0x3000, 0x4000, 3 }));
	EXPECT_EQ(-EINVAL, try_ranges(good, (struct profctl_range){ 0x3000, 0x4000, 0, 1 }));
	EXPECT_EQ(-EINVAL, try_ranges(good, (struct profctl_range){ 0x3000, UINT64_MAX }));
	EXPECT_INIT(-EFAULT, .flags = TABLES, .nr_ranges = 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .nr_ranges = PROFCTL_MAX_RANGES + 1);
}

TEST(lists)
{
	const char first_cpu = 1, no_cpu = 0, absent_cpu[PROFCTL_MAX_CPUS_SIZE] = { [1000] = 1 };

	EXPECT_INIT(0, .flags = TABLES, .only = pointer("a\0b"), .only_size = 4);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .only = pointer("a\0b"), .only_size = 3);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .only = pointer("a\0"), .only_size = 3);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .only_size = PROFCTL_MAX_ONLY_SIZE + 1);
	EXPECT_INIT(-EFAULT, .flags = TABLES, .only_size = 1);

	EXPECT_INIT(0, .flags = TABLES, .cpus = pointer(&first_cpu), .cpus_size = 1);
	EXPECT_INIT(-EINVAL, .flags = OWN_TABLES, .cpus = pointer(&first_cpu), .cpus_size = 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .cpus = pointer(&no_cpu), .cpus_size = 1);
	EXPECT_INIT(-ENODEV, .flags = TABLES, .cpus = pointer(absent_cpu),
		    .cpus_size = sizeof(absent_cpu));
}

TEST(targets)
{
	const struct profctl_target own = { getpid() }, absent = { INT32_MAX },
				    odd = { getpid(), 2 };

	EXPECT_INIT(0, .flags = OWN_TABLES, .targets = pointer(&own), .nr_targets = 1);
	EXPECT_INIT(-ESRCH, .flags = OWN_TABLES, .targets = pointer(&absent), .nr_targets = 1);
	EXPECT_INIT(-EINVAL, .flags = OWN_TABLES, .targets = pointer(&odd), .nr_targets = 1);
	EXPECT_INIT(-EINVAL, .flags = TABLES, .targets = pointer(&own), .nr_targets = 1);
	EXPECT_INIT(-EINVAL, .flags = OWN_TABLES, .pid = getpid(), .targets = pointer(&own),
		    .nr_targets = 1);
	EXPECT_INIT(-EINVAL, .flags = OWN_TABLES, .nr_targets = PROFCTL_MAX_TARGETS + 1);
	EXPECT_INIT(-EFAULT, .flags = OWN_TABLES, .nr_targets = 1);

	EXPECT_INIT(0, .flags = OWN_TABLES, .names = pointer("a*\0b"), .names_size = 5);
	EXPECT_INIT(-EINVAL, .flags = OWN_TABLES, .names = pointer("a*\0b"), .names_size = 4);
	EXPECT_INIT(-EINVAL, .flags = OWN_TABLES, .names_size = PROFCTL_MAX_NAMES_SIZE + 1);
}

TEST(a_failed_dump_loses_nothing)
{
	struct profctl_dump request = { .size = sizeof(request) };
	int fd = start_session(SETTINGS(.flags = TABLES));
	struct dump dump;

	spin(150);
	ASSERT_EQ(1, call(fd, OFF, 0));
	EXPECT_EQ(-ENOSPC, call(fd, DUMP, &request));
	request.capacity = request.length;
	EXPECT_EQ(-EFAULT, call(fd, DUMP, &request));
	request.flags = 1U << 31;
	EXPECT_EQ(-EINVAL, call(fd, DUMP, &request));
	dump = dump_of(fd);
	EXPECT_EQ(request.capacity, dump.length);
	EXPECT_SPUN(ticks_in(&dump, spin), 150);
}

TEST(calls_that_need_another_kind_of_session)
{
	struct profctl_load_table table = { .size = sizeof(table), .module = 1 };
	struct profctl_symbol symbol = { .size = sizeof(symbol), .module = 1 };
	struct profctl_regions regions = { .size = sizeof(regions), .offset = -4 };
	int fd = new_session(SETTINGS(.flags = TABLES));

	EXPECT_EQ(-EPERM, call(fd, SYMBOL, &symbol));
	EXPECT_EQ(-EINVAL, call(fd, LOAD_TABLE, &table));
	EXPECT_EQ(-EINVAL, call(fd, LEAVE, 0));
	EXPECT_EQ(-ENXIO, call(fd, OPEN_MODULE, 1000000));
	EXPECT_EQ(-EINVAL, call(fd, REGIONS, &regions));
	regions.offset = -8;
	EXPECT_EQ(0, call(fd, REGIONS, &regions));
}

TEST(limits_over_all_sessions)
{
	int first = new_session(SETTINGS(.flags = PROFCTL_BOUND, .rate = PROFCTL_MAX_RATE));
	int second = new_session(SETTINGS(.flags = PROFCTL_BOUND, .rate = PROFCTL_MAX_RATE));

	EXPECT_INIT(-EUSERS, .flags = PROFCTL_BOUND, .rate = 1);
	close(first);
	close(second);
	for (int i = 0; i < PROFCTL_MAX_SESSIONS; i++)
		first = new_session(SETTINGS(.flags = PROFCTL_BOUND));
	EXPECT_INIT(-EUSERS, .flags = PROFCTL_BOUND);
	close(first);
	EXPECT_INIT(0, .flags = PROFCTL_BOUND);
}

TEST_HARNESS_MAIN
