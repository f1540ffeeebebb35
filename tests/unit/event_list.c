// SPDX-License-Identifier: MIT
#include "pmu/event_list.h"

#include <linux/perf_event.h>

#include "lib/unit.h"

/* As an AMD CPU has them, beside a PMU that is not the CPU's. */
#define DEVICES "tests/data/pmu"

static struct profctl_event_choice events[PROFCTL_MAX_EVENTS];

static size_t parse(const char *text, uint64_t period)
{
	g_autoptr(GError) error = NULL;
	size_t count = event_list_parse(text, DEVICES, period, events, &error);

	assert_no_error(error);
	return count;
}

static void means(const char *text, const char *name, uint32_t type, uint64_t config,
		  uint64_t config1)
{
	assert_int_equal(parse(text, 0), 1);
	assert_int_equal(events->event, PROFCTL_EVENT_PMU);
	assert_string_equal(events->pmu_event.name, name);
	assert_int_equal(events->pmu_event.type, type);
	assert_int_equal(events->pmu_event.config[0], config);
	assert_int_equal(events->pmu_event.config[1], config1);
}

static void refuses(const char *text, const char *reason)
{
	GError *error = NULL;

	assert_int_equal(event_list_parse(text, DEVICES, 0, events, &error), 0);
	assert_error_contains(&error, reason);
}

static void lists(void **state)
{
	assert_int_equal(parse("CPU_Cycles, instructions/period=1M/ ,page_faults,cpu-time", 5000),
			 4);
	assert_int_equal(events[0].event, PROFCTL_EVENT_CYCLES);
	assert_int_equal(events[0].period, 5000);
	assert_int_equal(events[1].event, PROFCTL_EVENT_INSTRUCTIONS);
	assert_int_equal(events[1].period, 1000000);
	assert_int_equal(events[2].event, PROFCTL_EVENT_PAGE_FAULTS);
	assert_int_equal(events[3].event, PROFCTL_EVENT_CPU_TIME);
	assert_int_equal(events[3].period, 0);
	assert_int_equal(parse("cpu/event=1,umask=2/,cpu/event=3/", 0), 2);
	assert_int_equal(parse("cycles,cpu-cycles", 0), 1);
}

static void names(void **state)
{
	means("branch-instructions", "branches", PERF_TYPE_HARDWARE,
	      PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0);
	means("llc-store-misses", "LLC-store-misses", PERF_TYPE_HW_CACHE, 0x10102, 0);
	means("R1A8", "r1a8", PERF_TYPE_RAW, 0x1a8, 0);
	means("r0x11", "r11", PERF_TYPE_RAW, 0x11, 0);
	means("MEM_LOADS", "mem-loads", 9, 0x1cd, 3);
	means("cpu/mem-loads/", "cpu/mem-loads/", 9, 0x1cd, 3);
}

static void terms(void **state)
{
	means("cpu/event=0x1c2,umask=3,edge/", "cpu/event=0x1c2,umask=3,edge/", 9, 0x1000403c2, 0);
	means("cpu/mem-loads,ldlat=30,name=slow/", "slow", 9, 0x1cd, 30);
	means("cpu/name=first,config=0x76,period=2k/", "first", 9, 0x76, 0);
	means("mem-loads/ldlat=9/", "mem-loads/ldlat=9/", 9, 0x1cd, 9);
}

static void mistakes(void **state)
{
	refuses("", "a name is empty");
	refuses("cycles,", "a name is empty");
	refuses("cycels", "unknown event 'cycels'");
	refuses("energy-pkg", "unknown event");
	refuses("r11111111111111111", "unknown event");
	refuses("cycles:u", "modifiers");
	refuses("cpu/event=1/p", "modifiers");
	refuses("cpu/event=1", "no '/' at their end");
	refuses("cpu//", "say what it is to count");
	refuses("cpu/evnet=1/", "those are edge, event, ldlat, umask");
	refuses("cpu/umask=256/", "does not fit");
	refuses("cpu/event=1,name=a b/", "without spaces");
	refuses("cpu/event=1,name=cycles/", "another meaning");
	refuses("cycles/umask=1/", "no term");
	refuses("cycles/period=999/", "1000 to");
	refuses("cpu-time/period=1M/", "--rate");
	refuses("cycles,cycles/period=1M/", "twice");
	refuses("cycles,wall", "no other event");
	refuses("r1,r2,r3,r4,r5,r6,r7,r8,r9", "the limit is 8");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists),
		cmocka_unit_test(names),
		cmocka_unit_test(terms),
		cmocka_unit_test(mistakes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
