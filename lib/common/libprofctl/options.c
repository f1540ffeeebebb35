// SPDX-License-Identifier: MIT
#include "libprofctl/options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "libprofctl/fail.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

#define SCOPE_FLAGS (PROFCTL_USER | PROFCTL_CGROUP)

static const char *const event_names[] = {
	[PROFCTL_EVENT_CPU_TIME] = "cpu-time",
	[PROFCTL_EVENT_OFF_CPU_TIME] = "off-cpu",
	[PROFCTL_EVENT_CYCLES] = "cycles",
	[PROFCTL_EVENT_INSTRUCTIONS] = "instructions",
	[PROFCTL_EVENT_CACHE_MISSES] = "cache-misses",
	[PROFCTL_EVENT_BRANCH_MISSES] = "branch-misses",
	[PROFCTL_EVENT_PAGE_FAULTS] = "page-faults",
	[PROFCTL_EVENT_CONTEXT_SWITCHES] = "context-switches",
	[PROFCTL_EVENT_WALL_TIME] = "wall",
};

/* Each option inverts one of the module's flags from its default. */
static const struct {
	unsigned int option;
	unsigned int flag;
} option_flags[] = {
	{ PROFCTL_OPTION_STACKS, PROFCTL_STACKS },
	{ PROFCTL_OPTION_KERNEL_VERBOSE, PROFCTL_VERBOSE },
	{ PROFCTL_OPTION_HOOKS, PROFCTL_USEDD },
	{ PROFCTL_OPTION_NO_TABLES, PROFCTL_USEKP },
	{ PROFCTL_OPTION_NO_PIN, PROFCTL_NO_PIN },
	{ PROFCTL_OPTION_BY_THREAD, PROFCTL_BY_THREAD },
	{ PROFCTL_OPTION_BY_CPU, PROFCTL_BY_CPU },
	{ PROFCTL_OPTION_BY_TIME, PROFCTL_BY_TIME },
};

bool profctl_name_is_valid(const char *name)
{
	size_t length = strspn(name, NAME_CHARACTERS);

	return length && length < PROFCTL_NAME_SIZE && !name[length];
}

const char *profctl_event_name(unsigned int event, const struct profctl_pmu_event *pmu_event)
{
	if (event == PROFCTL_EVENT_PMU)
		return pmu_event->name;
	return event < COUNT(event_names) ? event_names[event] : NULL;
}

struct profctl_options *profctl_options_new(void)
{
	struct profctl_options *options = calloc(1, sizeof(*options));

	if (options)
		options->init.flags = PROFCTL_USER | PROFCTL_USEKP | PROFCTL_BOUND;
	return options;
}

void profctl_options_free(struct profctl_options *options)
{
	if (!options)
		return;
	free(options->cgroup);
	free(options);
}

int profctl_options_set_flags(struct profctl_options *options, unsigned int flags)
{
	unsigned int result = (options->init.flags & (SCOPE_FLAGS | PROFCTL_BOUND)) | PROFCTL_USEKP;

	for (size_t i = 0; i < COUNT(option_flags); i++) {
		if (flags & option_flags[i].option)
			result ^= option_flags[i].flag;
		flags &= ~option_flags[i].option;
	}
	if (flags)
		return fail_with(EINVAL);
	options->init.flags = result;
	return 0;
}

int profctl_options_set_name(struct profctl_options *options, const char *name)
{
	if (!name || !profctl_name_is_valid(name))
		return fail_with(EINVAL);
	memset(options->init.name, 0, sizeof(options->init.name));
	memcpy(options->init.name, name, strlen(name));
	options->init.flags &= ~PROFCTL_BOUND;
	return 0;
}

static void set_scope(struct profctl_options *options, unsigned int scope)
{
	options->init.flags = (options->init.flags & ~SCOPE_FLAGS) | scope;
}

void profctl_options_set_pid(struct profctl_options *options, pid_t pid)
{
	set_scope(options, PROFCTL_USER);
	options->pid = pid;
}

void profctl_options_set_system(struct profctl_options *options)
{
	set_scope(options, PROFCTL_SYSTEM);
}

int profctl_options_set_cgroup(struct profctl_options *options, const char *path)
{
	char *copy;

	if (!path)
		return fail_with(EINVAL);
	copy = strdup(path);
	if (!copy)
		return -1;
	free(options->cgroup);
	options->cgroup = copy;
	set_scope(options, PROFCTL_CGROUP);
	return 0;
}

int profctl_options_add_cpu(struct profctl_options *options, unsigned int cpu)
{
	unsigned int byte = cpu / CHAR_BIT;

	if (byte >= sizeof(options->cpus))
		return fail_with(EINVAL);
	options->cpus[byte] |= 1U << cpu % CHAR_BIT;
	if (options->init.cpus_size <= byte)
		options->init.cpus_size = byte + 1;
	return 0;
}

int profctl_options_set_event(struct profctl_options *options, const char *event)
{
	for (size_t i = 0; event && i < COUNT(event_names); i++) {
		if (!strcmp(event, event_names[i])) {
			options->init.event = i;
			return 0;
		}
	}
	return fail_with(EINVAL);
}

void profctl_options_set_rate(struct profctl_options *options, unsigned int hz)
{
	options->init.rate = hz;
}

void profctl_options_set_period(struct profctl_options *options, uint64_t events)
{
	options->init.period = events;
}

void profctl_options_set_bucket(struct profctl_options *options, unsigned int bytes)
{
	options->init.bucket = bytes;
}

void profctl_options_set_memory(struct profctl_options *options, uint64_t bytes)
{
	options->init.memory = bytes;
}

void profctl_options_set_depth(struct profctl_options *options, unsigned int frames)
{
	options->init.depth = frames;
}

void profctl_options_set_slice(struct profctl_options *options, uint64_t nanoseconds)
{
	options->init.slice_ns = nanoseconds;
}

int profctl_options_add_only(struct profctl_options *options, const char *module)
{
	size_t size;

	if (!module || !*module)
		return fail_with(EINVAL);
	size = strlen(module) + 1;
	if (size > sizeof(options->only) - options->init.only_size)
		return fail_with(E2BIG);
	memcpy(options->only + options->init.only_size, module, size);
	options->init.only_size += size;
	return 0;
}

int profctl_options_add_range(struct profctl_options *options, uint64_t low, uint64_t high,
			      unsigned int bucket)
{
	if (options->init.nr_ranges == COUNT(options->ranges))
		return fail_with(E2BIG);
	options->ranges[options->init.nr_ranges++] =
		(struct profctl_range){ .low = low, .high = high, .bucket = bucket };
	return 0;
}
