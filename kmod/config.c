// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cgroup.h>
#include <linux/ctype.h>
#include <linux/log2.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "config.h"

#define NEED_TABLES \
	(PROFCTL_VERBOSE | PROFCTL_STACKS | PROFCTL_BY_THREAD | PROFCTL_BY_CPU | PROFCTL_BY_TIME)
#define KNOWN_FLAGS                                                                      \
	(PROFCTL_USER | PROFCTL_USEDD | PROFCTL_USEKP | PROFCTL_BOUND | PROFCTL_NO_PIN | \
	 PROFCTL_CGROUP | NEED_TABLES)

/* Events a tick by default. Primes, so that a loop does not fall in step. */
static const u32 default_periods[] = {
	[PROFCTL_EVENT_CYCLES] = 2000003,     [PROFCTL_EVENT_INSTRUCTIONS] = 2000003,
	[PROFCTL_EVENT_CACHE_MISSES] = 10007, [PROFCTL_EVENT_BRANCH_MISSES] = 10007,
	[PROFCTL_EVENT_PAGE_FAULTS] = 1,      [PROFCTL_EVENT_CONTEXT_SWITCHES] = 1,
};

/* The empty name is valid. */
bool profctl_config_name_valid(const char name[PROFCTL_NAME_SIZE])
{
	size_t length = strnlen(name, PROFCTL_NAME_SIZE), i;

	if (length == PROFCTL_NAME_SIZE || memchr_inv(name + length, 0, PROFCTL_NAME_SIZE - length))
		return false;
	for (i = 0; i < length; i++) {
		if (!(isascii(name[i]) && isalnum(name[i])) && !strchr("._-", name[i]))
			return false;
	}
	return true;
}

static bool bucket_valid(u32 bucket)
{
	return is_power_of_2(bucket) && bucket <= PROFCTL_MAX_BUCKET;
}

/* Settings that would have no effect are refused, so that they can be given a meaning later. */
static bool combination_valid(const struct profctl_init *init)
{
	u32 flags = init->flags;

	if (flags & ~KNOWN_FLAGS || init->reserved)
		return false;
	if (!(flags & PROFCTL_USEKP) && (flags & NEED_TABLES || init->nr_ranges || init->only_size))
		return false;
	if (flags & PROFCTL_USER ? flags & PROFCTL_CGROUP || init->cpus_size : init->pid)
		return false;
	return (flags & PROFCTL_CGROUP || !init->cgroup_fd) &&
	       (flags & PROFCTL_STACKS || !init->depth) &&
	       (flags & PROFCTL_BY_TIME || !init->slice_ns) &&
	       (flags & PROFCTL_BOUND || init->name[0]);
}

static int parse_event(struct profctl_config *config, const struct profctl_init *init)
{
	if (init->event >= ARRAY_SIZE(default_periods))
		return -EINVAL;
	config->event = init->event;

	if (profctl_config_is_clock(config)) {
		if (init->period || init->rate > PROFCTL_MAX_RATE)
			return -EINVAL;
		config->rate = init->rate ?: PROFCTL_DEFAULT_RATE;
		config->period = DIV_ROUND_CLOSEST(NSEC_PER_SEC, config->rate);
		return 0;
	}

	config->period = init->period ?: default_periods[config->event];
	if (init->rate || config->period > PROFCTL_MAX_PERIOD)
		return -EINVAL;
	if (profctl_config_is_hardware(config) && config->period < PROFCTL_MIN_HARDWARE_PERIOD)
		return -EINVAL;
	return 0;
}

static int parse_sizes(struct profctl_config *config, const struct profctl_init *init)
{
	bool stacks = config->flags & PROFCTL_STACKS;

	config->bucket = init->bucket ?: PROFCTL_DEFAULT_BUCKET;
	config->memory = init->memory ?:
				 (stacks ? PROFCTL_DEFAULT_STACKS_MEMORY : PROFCTL_DEFAULT_MEMORY);
	if (stacks)
		config->depth = init->depth ?: PROFCTL_DEFAULT_DEPTH;
	if (config->flags & PROFCTL_BY_TIME)
		config->slice_ns = init->slice_ns ?: PROFCTL_DEFAULT_SLICE_NS;

	if (!bucket_valid(config->bucket) || config->depth > PROFCTL_MAX_DEPTH ||
	    config->memory < PROFCTL_MIN_MEMORY || config->memory > PROFCTL_MAX_MEMORY ||
	    (config->slice_ns && config->slice_ns < PROFCTL_MIN_SLICE_NS))
		return -EINVAL;
	return 0;
}

bool profctl_range_in_kernel(const struct profctl_range *range)
{
	return (s64)range->low < 0;
}

bool profctl_config_has_kernel_range(const struct profctl_config *config)
{
	u32 i;

	for (i = 0; i < config->nr_ranges; i++) {
		if (profctl_range_in_kernel(&config->ranges[i]))
			return true;
	}
	return false;
}

static int parse_ranges(struct profctl_config *config, const struct profctl_init *init)
{
	struct profctl_range *ranges, *range, *other;

	if (!init->nr_ranges)
		return 0;
	if (init->nr_ranges > PROFCTL_MAX_RANGES)
		return -EINVAL;
	ranges = memdup_user(u64_to_user_ptr(init->ranges), init->nr_ranges * sizeof(*ranges));
	if (IS_ERR(ranges))
		return PTR_ERR(ranges);
	config->ranges = ranges;
	config->nr_ranges = init->nr_ranges;

	for (range = ranges; range < ranges + config->nr_ranges; range++) {
		range->bucket = range->bucket ?: config->bucket;
		if (range->low >= range->high || range->reserved || !bucket_valid(range->bucket) ||
		    (s64)(range->low ^ (range->high - 1)) < 0)
			return -EINVAL;
		for (other = ranges; other < range; other++) {
			if (range->low < other->high && other->low < range->high)
				return -EINVAL;
		}
	}
	return 0;
}

#define for_each_only_name(name, config)                                         \
	for (name = (config)->only; name < (config)->only + (config)->only_size; \
	     name += strlen(name) + 1)

static int parse_only(struct profctl_config *config, const struct profctl_init *init)
{
	char *only, *name;

	if (!init->only_size)
		return 0;
	if (init->only_size > PROFCTL_MAX_ONLY_SIZE)
		return -EINVAL;
	only = memdup_user(u64_to_user_ptr(init->only), init->only_size);
	if (IS_ERR(only))
		return PTR_ERR(only);
	config->only = only;
	config->only_size = init->only_size;

	if (only[config->only_size - 1])
		return -EINVAL;
	for_each_only_name(name, config) {
		if (!*name)
			return -EINVAL;
	}
	return 0;
}

static bool name_matches(const char *name, const char *path)
{
	const char *file = kbasename(path);
	size_t length = strlen(name);

	if (!strcmp(name, path))
		return true;
	if (path[0] == '[')
		return !strncmp(path + 1, name, length) && !strcmp(path + 1 + length, "]");
	return !strncmp(file, name, length) && (!file[length] || strchr(".-", file[length]));
}

/* @path is a file's path, a kernel module's name, or a special name in square brackets. */
bool profctl_config_measures(const struct profctl_config *config, const char *path)
{
	const char *name;

	if (!config->only)
		return true;
	for_each_only_name(name, config) {
		if (name_matches(name, path))
			return true;
	}
	return false;
}

static int parse_cpus(struct profctl_config *config, const struct profctl_init *init)
{
	unsigned int cpu;
	int err = 0;
	u8 *bitmap;

	if (!zalloc_cpumask_var(&config->cpus, GFP_KERNEL))
		return -ENOMEM;
	if (!init->cpus_size) {
		cpumask_copy(config->cpus, cpu_possible_mask);
		return 0;
	}
	if (init->cpus_size > PROFCTL_MAX_CPUS_SIZE)
		return -EINVAL;
	bitmap = memdup_user(u64_to_user_ptr(init->cpus), init->cpus_size);
	if (IS_ERR(bitmap))
		return PTR_ERR(bitmap);

	for (cpu = 0; cpu < init->cpus_size * BITS_PER_BYTE; cpu++) {
		if (!(bitmap[cpu / BITS_PER_BYTE] & BIT(cpu % BITS_PER_BYTE)))
			continue;
		if (cpu < nr_cpu_ids && cpu_possible(cpu))
			cpumask_set_cpu(cpu, config->cpus);
		else
			err = -ENODEV;
	}
	kfree(bitmap);
	config->some_cpus = true;
	return !err && cpumask_empty(config->cpus) ? -EINVAL : err;
}

static int parse_cgroup(struct profctl_config *config, const struct profctl_init *init)
{
	struct cgroup *cgroup;

	if (!(config->flags & PROFCTL_CGROUP))
		return 0;
	cgroup = cgroup_get_from_fd(init->cgroup_fd);
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	config->cgroup = cgroup;
	return 0;
}

int profctl_config_parse(struct profctl_config *config, const struct profctl_init *init)
{
	int err;

	if (!combination_valid(init) || !profctl_config_name_valid(init->name))
		return -EINVAL;
	config->flags = init->flags;
	memcpy(config->name, init->name, sizeof(config->name));

	err = parse_event(config, init);
	if (!err)
		err = parse_sizes(config, init);
	if (!err)
		err = parse_ranges(config, init);
	if (!err)
		err = parse_only(config, init);
	if (!err)
		err = parse_cpus(config, init);
	return err ?: parse_cgroup(config, init);
}

void profctl_config_destroy(struct profctl_config *config)
{
	if (config->cgroup)
		cgroup_put(config->cgroup);
	free_cpumask_var(config->cpus);
	kfree(config->only);
	kfree(config->ranges);
}
