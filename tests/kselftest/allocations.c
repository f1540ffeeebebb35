// SPDX-License-Identifier: MIT
/* Each allocation and user copy fails in turn, and the debug kernel looks for what that breaks. */
// guest: debug

#include <inttypes.h>

#include "harness.h"
#include "tables.h"

#define FAIL_NTH "/proc/thread-self/fail-nth"
#define FAILSLAB "/sys/kernel/debug/failslab/"

static const struct profctl_range range = { 0x1000, 0x2000 };
static const char both_cpus = 3;

FIXTURE(failing){};

FIXTURE_VARIANT(failing)
{
	struct profctl_init init;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(failing, system) {{ .flags = TABLES | PROFCTL_VERBOSE, .nr_ranges = 1, .cpus_size = 1, .only_size = 5 }};
FIXTURE_VARIANT_ADD(failing, process) {{ .flags = OWN_TABLES | PROFCTL_STACKS, .depth = 16 }};
FIXTURE_VARIANT_ADD(failing, off_cpu) {{ .flags = OWN_TABLES, .event = PROFCTL_EVENT_OFF_CPU_TIME }};
FIXTURE_VARIANT_ADD(failing, wall) {{ .flags = OWN_TABLES | PROFCTL_STACKS, .depth = 16, .event = PROFCTL_EVENT_WALL_TIME, .names_size = 6 }};
FIXTURE_VARIANT_ADD(failing, counter) {{ .flags = TABLES, .event = PROFCTL_EVENT_PAGE_FAULTS }};
/* clang-format on */

static void __attribute__((constructor)) fail_quietly_and_any_allocation(void)
{
	write_text(FAILSLAB "verbose", "0");
	write_text(FAILSLAB "ignore-gfp-wait", "N");
	write_text("/sys/kernel/debug/fail_usercopy/verbose", "0");
}

FIXTURE_SETUP(failing)
{
}

FIXTURE_TEARDOWN(failing)
{
}

/* Written and read through one descriptor, since opening it would allocate. */
static int fail_nth(int nth)
{
	int control = must(open(FAIL_NTH, O_RDWR));
	char text[16];

	must(write(control, text, snprintf(text, sizeof(text), "%d", nth)));
	return control;
}

/* Returns whether something has failed. If not, the failure may strike here, and so be used up. */
static bool stop_failing(int control)
{
	char left = 0;

	if (pread(control, &left, 1, 0) == 1 && pwrite(control, "0", 1, 0) < 0)
		left = 0;
	close(control);
	return left == '0';
}

static bool is_injected(int result)
{
	return result == -ENOMEM || result == -EFAULT;
}

TEST_F(failing, init)
{
	struct profctl_init init = variant->init;
	int fd = open_device(), refusals = 0;
	bool failed = true;

	init.size = sizeof(init);
	init.memory = 4 * PROFCTL_MIN_MEMORY;
	init.ranges = pointer(&range);
	init.cpus = pointer(&both_cpus);
	init.only = pointer("libc");
	init.names = pointer("allo*");
	for (int nth = 1; failed; nth++) {
		int control = fail_nth(nth), result = call(fd, INIT, &init);

		failed = stop_failing(control);
		if (result) {
			ASSERT_TRUE(is_injected(result));
			refusals += result == -ENOMEM;
			continue;
		}
		must(call(fd, ON, 0));
		spin(5);
		stop_and_dump(fd);
		must(call(fd, FREE, 0));
	}
	EXPECT_BETWEEN(refusals, 5, 1000);
}

/*
 * Runs @step with each failure in turn. Each call has a loop of its own, because the checkers'
 * allocations count too, and their number varies: late in a long row a failure can be passed over.
 */
#define EXPECT_SURVIVES(step, undisturbed, refusal)                                   \
	do {                                                                          \
		bool failed = true, refused = false;                                  \
                                                                                      \
		for (int nth = 1; failed; nth++) {                                    \
			int control = fail_nth(nth), result = (step);                 \
                                                                                      \
			failed = stop_failing(control);                               \
			refused |= result == (refusal);                               \
			EXPECT_TRUE(result == (undisturbed) || result == (refusal) || \
				    result == -EFAULT);                               \
		}                                                                     \
		EXPECT_TRUE(refused);                                                 \
	} while (0)

static int open_and_close(int fd, uint32_t module)
{
	int pin = call(fd, OPEN_MODULE, module);

	return pin < 0 ? pin : close(pin);
}

/* The table's own refusal has been tested by then. */
static int load_with_recipe(int fd, struct profctl_load_table *table)
{
	int result = call(fd, LOAD_TABLE, table);

	return result == -ENOSPC ? -EINVAL : result;
}

TEST(the_calls_on_a_session)
{
	int fd = start_session(
		SETTINGS(.flags = OWN_TABLES | PROFCTL_STACKS | PROFCTL_RECIPES | PROFCTL_DESCRIBE,
			 .memory = 16 << 20));
	struct recipe recipe = RECIPE();
	static char buffer[1 << 20], zeros[64];
	struct profctl_dump request = { sizeof(request), 0, pointer(buffer), sizeof(buffer) };
	struct profctl_load_table table = { sizeof(table), 0, pointer(zeros), sizeof(zeros) };
	struct dump dump;

	spin(100);
	dump = stop_and_dump(fd);
	table.module = own_program(&dump)->id;
	/* Or a page fault's allocation would fail, and not the module's. */
	must(mlockall(MCL_CURRENT));
	EXPECT_SURVIVES(call(fd, LOAD_TABLE, &table), -EINVAL, -ENOSPC);
	table.recipe = pointer(&recipe);
	table.recipe_length = sizeof(recipe);
	EXPECT_SURVIVES(load_with_recipe(fd, &table), -EINVAL, -ENOBUFS);
	EXPECT_SURVIVES(call(fd, DUMP, &request), 0, -ENOMEM);
	EXPECT_SURVIVES(open_and_close(fd, table.module), 0, -ENOMEM);
	dump = dump_of(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 100);
}

/* Only chance reaches a worker. The module's own text limits the failures to its allocations. */
TEST(in_the_workers)
{
	int fd = start_session(
		SETTINGS(.flags = TABLES | PROFCTL_STACKS | PROFCTL_VERBOSE, .memory = 16 << 20));
	uint64_t text = read_number("/sys/module/profctl/sections/.text");
	uint64_t dropped = 0;
	char number[32];

	snprintf(number, sizeof(number), "%#" PRIx64, text);
	write_text(FAILSLAB "require-start", number);
	snprintf(number, sizeof(number), "%#" PRIx64,
		 text + read_number("/sys/module/profctl/coresize"));
	write_text(FAILSLAB "require-end", number);
	write_text(FAILSLAB "times", "-1");
	for (int round = 0; round < 10; round++) {
		write_text(FAILSLAB "probability", "40");
		EXPECT_EQ(0, system("modprobe spin_first && "
				    "echo 20 >/sys/module/spin_first/parameters/spin && "
				    "rmmod spin_first"));
		reap(in_child(spin_at(make_anonymous_code(), 20)));
		write_text(FAILSLAB "probability", "0");
		dropped += dump_of(fd).ledger.dropped;
		must(call(fd, CLEAR, 0));
	}
	write_text(FAILSLAB "require-start", "0");
	write_text(FAILSLAB "require-end", "0xffffffffffffffff");
	EXPECT_GT(dropped, 0);
}

TEST_HARNESS_MAIN
