// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cgroup.h>
#include <linux/ctype.h>
#include <linux/log2.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "config.h"
#include "policy.h"

#define NEED_TABLES                                                                                \
	(PROFCTL_VERBOSE | PROFCTL_STACKS | PROFCTL_BY_THREAD | PROFCTL_BY_CPU | PROFCTL_BY_TIME | \
	 PROFCTL_DESCRIBE)
#define KNOWN_FLAGS                                                                      \
	(PROFCTL_USER | PROFCTL_USEDD | PROFCTL_USEKP | PROFCTL_BOUND | PROFCTL_NO_PIN | \
	 PROFCTL_CGROUP | PROFCTL_RECIPES | PROFCTL_ARGUMENTS | PROFCTL_DATA | NEED_TABLES)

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
	if (!(flags & PROFCTL_USEKP) &&
	    (flags & NEED_TABLES || init->nr_ranges || init->only_size || init->history_ns))
		return false;
	if (flags & PROFCTL_USER ? flags & PROFCTL_CGROUP || init->cpus_size : init->pid)
		return false;
	if ((init->nr_targets || init->names_size) && (!(flags & PROFCTL_USER) || init->pid))
		return false;
	return (flags & PROFCTL_CGROUP || !init->cgroup_fd) &&
	       (flags & PROFCTL_STACKS || !(init->depth || flags & PROFCTL_RECIPES)) &&
	       (!(flags & PROFCTL_DATA) ||
		(flags & PROFCTL_STACKS && profctl_policy_has_data(init->event))) &&
	       (flags & PROFCTL_DESCRIBE || !(flags & PROFCTL_ARGUMENTS)) &&
	       (flags & PROFCTL_BY_TIME ? !init->history_ns :
					  init->history_ns || !init->slice_ns) &&
	       (flags & PROFCTL_BOUND || init->name[0]);
}

/* Whether its type leads to the CPU's PMU shows only once a counter has been made. */
static bool pmu_event_valid(const struct profctl_pmu_event *event)
{
	size_t length = 0;

	while (length < sizeof(event->name) - 1 && isascii(event->name[length]) &&
	       isgraph(event->name[length]))
		length++;
	return length && !memchr_inv(event->name + length, 0, sizeof(event->name) - length) &&
	       !event->reserved && event->type != PERF_TYPE_SOFTWARE &&
	       event->type != PERF_TYPE_TRACEPOINT && event->type != PERF_TYPE_BREAKPOINT;
}

static int parse_event(struct profctl_config *config, const struct profctl_init *init)
{
	if (init->event > PROFCTL_EVENT_PMU ||
	    (init->event == PROFCTL_EVENT_PMU ?
		     !pmu_event_valid(&init->pmu_event) :
		     !!memchr_inv(&init->pmu_event, 0, sizeof(init->pmu_event))))
		return -EINVAL;
	config->event = array_index_nospec(init->event, PROFCTL_EVENT_PMU + 1);
	config->pmu_event = init->pmu_event;
	config->rate = profctl_policy_rate(init);
	config->period = profctl_policy_period(init);

	if (profctl_policy_is_clock(config->event))
		return init->period || init->rate > PROFCTL_MAX_RATE ? -EINVAL : 0;
	if (init->rate || config->period > PROFCTL_MAX_PERIOD)
		return -EINVAL;
	if (profctl_policy_is_hardware(config->event) &&
	    config->period < PROFCTL_MIN_HARDWARE_PERIOD)
		return -EINVAL;
	return 0;
}

/* A user's quota is a fixed sum, so only with CAP_PERFMON does the default follow the machine. */
static void parse_memory(struct profctl_config *config, const struct profctl_init *init,
			 bool perfmon)
{
	const struct profctl_init plain = { .flags = init->flags, .history_ns = init->history_ns };
	size_t per_cpu = init->flags & PROFCTL_STACKS ? PROFCTL_STACKS_MEMORY_PER_CPU :
							PROFCTL_MEMORY_PER_CPU;

	config->plain_memory = profctl_policy_memory(&plain);
	config->memory_for_cpus = min_t(size_t, (max(num_online_cpus(), 2U) - 2) * per_cpu,
					PROFCTL_MAX_MEMORY - config->plain_memory);
	config->memory = profctl_policy_memory(init);
	if (!init->memory && perfmon)
		config->memory += config->memory_for_cpus;
}

static int parse_sizes(struct profctl_config *config, const struct profctl_init *init)
{
	config->bucket = profctl_policy_bucket(init);
	config->depth = profctl_policy_depth(init);
	config->slice_ns = profctl_policy_slice_ns(init);

	if (!bucket_valid(config->bucket) || config->depth > PROFCTL_MAX_DEPTH ||
	    config->memory < PROFCTL_MIN_MEMORY || config->memory > PROFCTL_MAX_MEMORY ||
	    (config->slice_ns && config->slice_ns < PROFCTL_MIN_SLICE_NS))
		return -EINVAL;
	return 0;
}

static int parse_history(struct profctl_config *config, const struct profctl_init *init)
{
	if (!init->history_ns)
		return 0;
	if (init->history_ns > PROFCTL_MAX_HISTORY_NS)
		return -EINVAL;
	config->history_ns = init->history_ns;
	config->history_slice_ns =
		init->slice_ns ?:
				 roundup(DIV_ROUND_UP(init->history_ns, PROFCTL_HISTORY_SLICES),
					 NSEC_PER_SEC);
	return config->history_slice_ns < PROFCTL_MIN_HISTORY_SLICE_NS ||
			       config->history_slice_ns > config->history_ns ?
		       -EINVAL :
		       0;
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

/* Names that each end with a NUL. *@list is the caller's to free, also after a failure. */
static int read_list(char **list, u64 from, u32 size, u32 max_size)
{
	char *names;

	if (!size)
		return 0;
	if (size > max_size)
		return -EINVAL;
	names = memdup_user(u64_to_user_ptr(from), size);
	if (IS_ERR(names))
		return PTR_ERR(names);
	*list = names;

	if (names[size - 1])
		return -EINVAL;
	for (const char *name = names; name < names + size; name += strlen(name) + 1) {
		if (!*name)
			return -EINVAL;
	}
	return 0;
}

static int parse_lists(struct profctl_config *config, const struct profctl_init *init)
{
	config->only_size = init->only_size;
	config->names_size = init->names_size;
	return read_list(&config->only, init->only, init->only_size, PROFCTL_MAX_ONLY_SIZE) ?:
		       read_list(&config->names, init->names, init->names_size,
				 PROFCTL_MAX_NAMES_SIZE);
}

/* A single profctl_init.pid becomes a list of one, in which alone 0 stands for the caller. */
static int parse_targets(struct profctl_config *config, const struct profctl_init *init)
{
	struct profctl_target one = { init->pid }, *targets;

	if (!(init->flags & PROFCTL_USER) || (!init->nr_targets && init->names_size))
		return 0;
	if (init->nr_targets > PROFCTL_MAX_TARGETS)
		return -EINVAL;
	if (init->nr_targets)
		targets = memdup_user(u64_to_user_ptr(init->targets),
				      init->nr_targets * sizeof(one));
	else
		targets = kmemdup(&one, sizeof(one), GFP_KERNEL) ?: ERR_PTR(-ENOMEM);
	if (IS_ERR(targets))
		return PTR_ERR(targets);
	config->targets = targets;
	config->nr_targets = init->nr_targets ?: 1;

	for (u32 i = 0; i < init->nr_targets; i++) {
		if (!targets[i].pid || targets[i].flags & ~PROFCTL_TARGET_TREE)
			return -EINVAL;
	}
	return 0;
}

/* @path is a file's path, a kernel module's name, or a special name in square brackets. */
bool profctl_config_measures(const struct profctl_config *config, const char *path)
{
	return profctl_policy_measures(config->only, config->only_size, path);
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

int profctl_config_parse(struct profctl_config *config, const struct profctl_init *init,
			 bool perfmon)
{
	int err;

	if (!combination_valid(init) || !profctl_config_name_valid(init->name))
		return -EINVAL;
	config->flags = init->flags;
	memcpy(config->name, init->name, sizeof(config->name));

	parse_memory(config, init, perfmon);
	err = parse_event(config, init);
	if (!err)
		err = parse_sizes(config, init);
	if (!err)
		err = parse_history(config, init);
	if (!err)
		err = parse_ranges(config, init);
	if (!err)
		err = parse_lists(config, init);
	if (!err)
		err = parse_targets(config, init);
	if (!err)
		err = parse_cpus(config, init);
	return err ?: parse_cgroup(config, init);
}

void profctl_config_destroy(struct profctl_config *config)
{
	if (config->cgroup)
		cgroup_put(config->cgroup);
	free_cpumask_var(config->cpus);
	kfree(config->targets);
	kfree(config->names);
	kfree(config->only);
	kfree(config->ranges);
}
