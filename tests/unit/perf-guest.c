// SPDX-License-Identifier: MIT
/* Samples of KVM guests and hypervisors, as the kernel would put them into a ring. */
#include <unistd.h>

#include "base/clock.h"
#include "lib/unit.h"
#include "libprofctl/options.h"
#include "perf/sampler.h"

#define ORDINARY (PROFCTL_USER | PROFCTL_USEKP)

struct ring_sample {
	struct perf_event_header header;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time, id, nr_frames, context;
	uint64_t abi;
	struct arch_perf_registers registers;
	uint64_t stack_room;
};

/* Every sample has its address, which a guest may use for any code of its own. */
static __attribute__((noinline)) int host_code(void)
{
	return 1;
}

/* Where the host's thread entered the kernel. */
static __attribute__((noinline)) int runs_the_guest(void)
{
	return 2;
}

static struct profile *profile_of_sample(uint16_t mode, uint32_t flags, pid_t pid)
{
	struct profctl_options options = { .init.flags = flags, .pid = getpid() };
	struct profctl_status status = { .id = 1, .flags = flags, .period = 1000000 };
	struct ring_sample raw = {
		.header = { PERF_RECORD_SAMPLE, mode | PERF_RECORD_MISC_EXACT_IP, sizeof(raw) },
		.ip = (uintptr_t)host_code,
		.pid = pid,
		.tid = pid,
		.nr_frames = 1,
		.context = PERF_CONTEXT_KERNEL,
		.abi = PERF_SAMPLE_REGS_ABI_64,
		.registers.ip = (uintptr_t)runs_the_guest,
	};
	g_autofree struct record *record = NULL;
	struct perf_event_attr attributes;
	struct record_layout layout;
	struct perf_config config;
	struct sampler sampler;
	struct profile *profile;

	assert_true(
		perf_config_init(&config, &(struct engine_request){ .settings = &options }, NULL));
	config.bucket = 1;
	sampler_init(&sampler, &config, &(struct events){});
	sampler_survey(&sampler);
	raw.time = clock_ns(CLOCK_MONOTONIC);
	assert_true(attributes_of(EVENTS_SAMPLERS, &config, &attributes, &layout));
	record = record_decode(&raw.header, &layout);
	sampler_handle(&sampler, record);
	profile = tick_table_profile(sampler.table, &status, NULL, NULL);
	sampler_destroy(&sampler);
	assert_int_equal(profile_counter(profile, "taken"), 1);
	return profile;
}

static const char *name_at(const struct profile *profile, uint32_t level)
{
	const struct stack *stack = ((struct sample *)profile->samples->pdata[0])->stack;
	const struct location *location;

	assert_true(level < stack->depth);
	location = stack->locations[level];
	return location->nr_lines ? location->lines[0].function->name : location->mapping->name;
}

static void the_hosts_own_code_is_named(void **state)
{
	g_autoptr(Profile) profile = profile_of_sample(PERF_RECORD_MISC_USER, ORDINARY, getpid());

	assert_int_equal(profile_counter(profile, "user"), 1);
	assert_string_equal(name_at(profile, 0), "host_code");
}

static void a_guest_is_kernel_time_of_its_thread(void **state)
{
	static const uint16_t modes[] = { PERF_RECORD_MISC_GUEST_USER,
					  PERF_RECORD_MISC_GUEST_KERNEL };

	for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
		g_autoptr(Profile) deep = profile_of_sample(modes[i], ORDINARY | PROFCTL_STACKS,
							    getpid());
		g_autoptr(Profile) bare = profile_of_sample(modes[i], PROFCTL_USER, getpid());
		/* Outside our PID namespace a thread has the number 0, as the idle task has. */
		g_autoptr(Profile) foreign = profile_of_sample(modes[i], ORDINARY, 0);

		assert_int_equal(profile_counter(deep, "kernel"), 1);
		assert_string_equal(name_at(deep, 0), "[guest]");
		assert_string_equal(name_at(deep, 1), "runs_the_guest");
		assert_int_equal(profile_counter(bare, "kernel"), 1);
		assert_string_equal(name_at(foreign, 0), "[guest]");
	}
}

static void other_modes_are_misses(void **state)
{
	static const uint16_t modes[] = { PERF_RECORD_MISC_HYPERVISOR,
					  PERF_RECORD_MISC_CPUMODE_UNKNOWN,
					  PERF_RECORD_MISC_CPUMODE_MASK };

	for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
		g_autoptr(Profile) profile = profile_of_sample(modes[i], ORDINARY, getpid());

		assert_int_equal(profile_counter(profile, "miss"), 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_hosts_own_code_is_named),
		cmocka_unit_test(a_guest_is_kernel_time_of_its_thread),
		cmocka_unit_test(other_modes_are_misses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
