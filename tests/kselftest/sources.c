// SPDX-License-Identifier: MIT
/* Ticks that are not CPU time, system scope narrowed to some CPUs or a cgroup, and regions. */

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <linux/perf_event.h>

#include "harness.h"

#define CGROUP "/sys/fs/cgroup/sources"
#define PAGES 1000

DEFINE_PLACED(touch_pages);

static NOT_INLINED void touch_pages(long count)
{
	volatile char *memory = map_anonymous(count * getpagesize(), PROT_READ | PROT_WRITE,
					      MAP_PRIVATE);

	madvise((void *)memory, count * getpagesize(), MADV_NOHUGEPAGE);
	for (long page = 0; page < count; page++)
		memory[page * getpagesize()] = 1;
}

static int start_counting(uint32_t event, uint64_t period)
{
	return start_session(SETTINGS(.flags = OWN_TABLES, .event = event, .period = period,
				      .memory = PROFCTL_DEFAULT_MEMORY));
}

TEST(page_faults_are_exact)
{
	int fd = start_counting(PROFCTL_EVENT_PAGE_FAULTS, 0);
	struct dump dump;

	touch_pages(PAGES);
	dump = stop_and_dump(fd);
	/* The function's own page may be missing too. */
	EXPECT_BETWEEN(ticks_in(&dump, touch_pages), PAGES, PAGES + 1);
	EXPECT_EQ(1, dump.status.period);
	EXPECT_EQ(0, dump.status.rate);
}

TEST(a_period_divides_the_events)
{
	int fd = start_counting(PROFCTL_EVENT_PAGE_FAULTS, 10);
	struct dump dump;

	touch_pages(PAGES);
	dump = stop_and_dump(fd);
	EXPECT_BETWEEN(ticks_in(&dump, touch_pages), PAGES / 10 - 5, PAGES / 10 + 5);
}

static long switches_so_far(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_SELF, &usage));
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

TEST(context_switches_agree_with_getrusage)
{
	long outside = switches_so_far(), inside;
	int fd = start_counting(PROFCTL_EVENT_CONTEXT_SWITCHES, 0);
	struct dump dump;

	inside = switches_so_far();
	for (int i = 0; i < 100; i++)
		usleep(2000);
	inside = switches_so_far() - inside;
	dump = stop_and_dump(fd);
	outside = switches_so_far() - outside;
	EXPECT_GT(inside, 50);
	EXPECT_BETWEEN(dump.ledger.kernel, inside, outside);
}

TEST(a_counter_follows_a_cpu_that_comes_back)
{
	int fd = start_counting(PROFCTL_EVENT_PAGE_FAULTS, 0);
	struct dump dump;

	write_text("/sys/devices/system/cpu/cpu1/online", "0");
	write_text("/sys/devices/system/cpu/cpu1/online", "1");
	move_to_cpu(1);
	/* A worker replaces the counter. */
	for (int tries = 0; tries < 100; tries++) {
		uint64_t before = status_of(fd).ledger.taken;

		touch_pages(10);
		if (status_of(fd).ledger.taken >= before + 10)
			break;
		usleep(100000);
	}
	must(call(fd, CLEAR, 0));
	touch_pages(PAGES);
	dump = stop_and_dump(fd);
	EXPECT_EQ(PAGES, ticks_in(&dump, touch_pages));
}

TEST(hardware_events_need_a_pmu)
{
	struct perf_event_attr cycles = { PERF_TYPE_HARDWARE, sizeof(cycles), .disabled = true,
					  .sample_period = PROFCTL_MAX_PERIOD };
	bool has_pmu = syscall(SYS_perf_event_open, &cycles, 0, -1, -1, 0) >= 0;

	EXPECT_EQ(has_pmu ? 0 : -EOPNOTSUPP,
		  try_init(SETTINGS(.flags = TABLES, .event = PROFCTL_EVENT_CYCLES)));
}

TEST(a_pmu_that_is_not_the_cpus_is_refused)
{
	struct profctl_pmu_event event = { .name = "probe", .config = { 0, pointer("schedule") } };
	FILE *type = fopen("/sys/bus/event_source/devices/kprobe/type", "re");

	if (!type)
		SKIP(return, "this kernel has no kprobes");
	ASSERT_EQ(1, fscanf(type, "%u", &event.type));
	EXPECT_EQ(-EOPNOTSUPP, try_init(SETTINGS(.flags = TABLES, .event = PROFCTL_EVENT_PMU,
						 .pmu_event = event)));
}

TEST(some_cpus)
{
	const char second_cpu = 2;
	int fd = start_session(SETTINGS(.flags = TABLES | PROFCTL_BY_CPU,
					.cpus = pointer(&second_cpu), .cpus_size = 1));
	struct dump dump;

	move_to_cpu(0);
	spin_too(100);
	move_to_cpu(1);
	spin(100);
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 100);
	EXPECT_EQ(0, ticks_in(&dump, spin_too));
	EXPECT_EQ(0, ticks_under(&dump, PROFCTL_NODE_CPU, 0));
}

TEST(a_cgroup_and_those_below_it)
{
	struct dump dump;
	int fd;

	mkdir(CGROUP, 0755);
	mkdir(CGROUP "/below", 0755);
	fd = start_session(SETTINGS(.flags = TABLES | PROFCTL_CGROUP,
				    .cgroup_fd = must(open(CGROUP, O_RDONLY))));
	spin_too(100);
	ASSERT_EQ(0, reap(in_child(write_text(CGROUP "/below/cgroup.procs", "0"); spin(100))));
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 100);
	EXPECT_EQ(0, ticks_in(&dump, spin_too) + dump.ledger.idle);
}

TEST(the_region_word_labels_ticks_and_is_inherited)
{
	static __thread volatile uint64_t region;
	struct profctl_regions regions = {
		.size = sizeof(regions),
		.offset = (const volatile char *)&region - (char *)__builtin_thread_pointer(),
	};
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));
	struct dump dump;

	ASSERT_EQ(1, call(fd, REGIONS, &regions));
	region = 7;
	spin(100);
	region = 0;
	spin(200);
	reap(in_child(region = 8; spin(100)));
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_labelled(&dump, PROFCTL_NODE_REGION, 7), 100);
	EXPECT_SPUN(ticks_labelled(&dump, PROFCTL_NODE_REGION, 8), 100);
	EXPECT_EQ(0, ticks_labelled(&dump, PROFCTL_NODE_REGION, 0));
}

TEST_HARNESS_MAIN
