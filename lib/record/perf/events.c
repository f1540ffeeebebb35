// SPDX-License-Identifier: MIT
#include "perf/events.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/value.h"
#include "capture/refusal.h"
#include "libprofctl/device.h"
#include "libprofctl/fail.h"
#include "perf/procfs.h"
#include "perf/refusal.h"

#define MIN_RING (128 << 10)
#define TRACKING_RING (256 << 10)
/* Unless --memory is given. At the default rate, the first holds an eighth of a second. */
#define STACKS_RING (4 << 20)
#define FLAT_RING (256 << 10)
/* A target that starts threads faster than this many passes can catch is left at that. */
#define MAX_THREAD_PASSES 8

static const struct {
	uint32_t type, config;
} kinds[] = {
	[PROFCTL_EVENT_CPU_TIME] = { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	[PROFCTL_EVENT_CYCLES] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	[PROFCTL_EVENT_INSTRUCTIONS] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	[PROFCTL_EVENT_CACHE_MISSES] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	[PROFCTL_EVENT_BRANCH_MISSES] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	[PROFCTL_EVENT_PAGE_FAULTS] = { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	[PROFCTL_EVENT_CONTEXT_SWITCHES] = { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
};

static struct perf_event_attr common_attributes(const struct perf_config *config)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.inherit = !!(config->flags & PROFCTL_USER),
		.enable_on_exec = config->target_is_held,
		.exclude_hv = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
		.watermark = true,
	};
}

static struct perf_event_attr tracker_attributes(const struct perf_config *config)
{
	struct perf_event_attr attributes = common_attributes(config);

	attributes.type = PERF_TYPE_SOFTWARE;
	attributes.config = PERF_COUNT_SW_DUMMY;
	attributes.disabled = config->target_is_held;
	attributes.exclude_kernel = true;
	attributes.sample_type = RECORD_TRACKING_FIELDS;
	attributes.sample_id_all = true;
	attributes.mmap = true;
	attributes.mmap2 = true;
	attributes.comm = true;
	attributes.comm_exec = true;
	attributes.task = true;
	/* A file must be pinned before it can be deleted. */
	attributes.wakeup_watermark = 1;
	return attributes;
}

static struct perf_event_attr sampler_attributes(const struct perf_config *config)
{
	struct perf_event_attr attributes = common_attributes(config);

	attributes.type = kinds[config->options->init.event].type;
	attributes.config = kinds[config->options->init.event].config;
	attributes.disabled = true;
	attributes.sample_period = config->period;
	attributes.sample_type = RECORD_SAMPLE_FIELDS;
	attributes.read_format = PERF_FORMAT_LOST;
	attributes.exclude_callchain_user = true;
	/* In system scope it also tells interrupt work from idleness. */
	attributes.exclude_callchain_kernel = !config->depth && config->flags & PROFCTL_USER;
	if (config->depth) {
		attributes.sample_type |= RECORD_STACK_FIELDS;
		attributes.sample_regs_user = RECORD_REGISTER_MASK;
		attributes.sample_stack_user = RECORD_STACK_SIZE;
	}
	return attributes;
}

/* Asks for less, if that could help with the failure in errno. */
static bool settle_for_less(struct perf_event_attr *attributes, const struct perf_config *config)
{
	bool needs_kernel = config->flags & PROFCTL_VERBOSE || !(config->flags & PROFCTL_USER) ||
			    config->options->init.event == PROFCTL_EVENT_CONTEXT_SWITCHES;

	if (errno == EACCES && !attributes->exclude_kernel && !needs_kernel) {
		attributes->exclude_kernel = true;
		attributes->exclude_callchain_kernel = true;
		return true;
	}
	/* Before Linux 6.0. */
	if (errno == EINVAL && attributes->read_format) {
		attributes->read_format = 0;
		return true;
	}
	return false;
}

/* False with errno; ENOBUFS if the ring is more than may be locked. */
static bool open_on(struct events *events, struct event_set *set, struct ring *ring, int target,
		    unsigned long flags)
{
	int fd;

	if (!ring->is_tracking)
		set->attributes.wakeup_watermark = ring->size / 4;
	do
		fd = (int)syscall(SYS_perf_event_open, &set->attributes, target, ring->cpu, -1,
				  flags | PERF_FLAG_FD_CLOEXEC);
	while (fd < 0 && !set->fds->len && settle_for_less(&set->attributes, events->config));
	if (fd < 0)
		return false;
	g_array_append_val(set->fds, fd);
	if (ring->page)
		return !ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd);
	if (ring_map(ring, fd))
		return true;
	errno = errno == EPERM || errno == ENOMEM ? ENOBUFS : errno;
	return false;
}

static bool open_set(struct events *events, struct event_set *set, int target, unsigned long flags)
{
	for (size_t i = 0; i < set->nr_rings; i++) {
		if (!open_on(events, set, &set->rings[i], target, flags))
			return false;
	}
	return true;
}

/* Only later threads inherit events, so each that is there needs its own. */
static bool open_threads(struct events *events, pid_t pid)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	bool found = true;

	for (int pass = 0; found && pass < MAX_THREAD_PASSES; pass++) {
		g_autoptr(GArray) tids = procfs_threads(pid);

		found = false;
		for (size_t i = 0; i < tids->len; i++) {
			int tid = g_array_index(tids, int, i);

			if (!g_hash_table_add(seen, GINT_TO_POINTER(tid)))
				continue;
			found = true;
			events->may_overlap |= pass > 0;
			if ((!open_set(events, &events->trackers, tid, 0) ||
			     !open_set(events, &events->samplers, tid, 0)) &&
			    errno != ESRCH)
				return false;
		}
	}
	errno = ESRCH;
	return events->samplers.rings[events->samplers.nr_rings - 1].page;
}

static bool open_scope(struct events *events, int cgroup)
{
	const struct perf_config *config = events->config;
	pid_t pid = config->options->pid;

	if (config->target_is_held)
		return open_set(events, &events->trackers, pid, 0) &&
		       open_set(events, &events->samplers, pid, 0);
	if (config->flags & PROFCTL_USER)
		return open_threads(events, pid);
	/* A process may map its code elsewhere, and then come into the cgroup or onto the CPUs. */
	return open_set(events, &events->trackers, -1, 0) &&
	       open_set(events, &events->samplers, cgroup, cgroup < 0 ? 0 : PERF_FLAG_PID_CGROUP);
}

static void empty_set(struct event_set *set)
{
	for (size_t i = 0; i < set->nr_rings; i++)
		ring_unmap(&set->rings[i]);
	for (size_t i = 0; i < set->fds->len; i++)
		close(g_array_index(set->fds, int, i));
	g_array_set_size(set->fds, 0);
}

static bool halve_rings(struct event_set *set)
{
	if (set->rings[0].size <= MIN_RING)
		return false;
	for (size_t i = 0; i < set->nr_rings; i++)
		set->rings[i].size /= 2;
	return true;
}

/* How much a user may lock depends on what else they have running, so it is found by trying. */
static bool open_within_limits(struct events *events, int cgroup, GError **error)
{
	while (!open_scope(events, cgroup)) {
		if (errno != ENOBUFS ||
		    (!halve_rings(&events->samplers) && !halve_rings(&events->trackers)))
			return perf_refusal(errno, events->config, error);
		empty_set(&events->samplers);
		empty_set(&events->trackers);
	}
	return true;
}

static size_t sample_ring_size(const struct perf_config *config, size_t nr_cpus)
{
	size_t share = MAX(config->memory / 2 / nr_cpus, MIN_RING);
	size_t size = (size_t)1 << (g_bit_storage(MIN(share, 1 << 30)) - 1);

	if (config->options->init.memory)
		return size;
	return config->depth ? CLAMP(size, STACKS_RING / 4, STACKS_RING) : FLAT_RING;
}

static bool is_sampled(const struct profctl_options *options, unsigned int cpu)
{
	return !options->init.cpus_size || options->cpus[cpu / 8] & 1 << cpu % 8;
}

static bool plan_rings(struct events *events, GError **error)
{
	struct event_set *samplers = &events->samplers, *trackers = &events->trackers;
	const struct perf_config *config = events->config;
	g_autoptr(GArray) cpus = NULL;
	g_autofree char *online = NULL;

	if (!g_file_get_contents("/sys/devices/system/cpu/online", &online, NULL, error))
		return false;
	cpus = value_parse_cpus(g_strstrip(online), error);
	if (!cpus)
		return false;
	samplers->rings = g_new0(struct ring, cpus->len);
	trackers->rings = g_new(struct ring, cpus->len);
	for (size_t i = 0; i < cpus->len; i++) {
		unsigned int cpu = g_array_index(cpus, unsigned int, i);

		trackers->rings[trackers->nr_rings++] =
			(struct ring){ .cpu = cpu, .size = TRACKING_RING, .is_tracking = true };
		if (is_sampled(config->options, cpu))
			samplers->rings[samplers->nr_rings++] =
				(struct ring){ .cpu = cpu,
					       .size = sample_ring_size(config, cpus->len),
					       .has_stacks = config->depth };
	}
	if (samplers->nr_rings)
		return true;
	error_fail(error, "--cpus names no CPU that is online; those are %s", online);
	return false;
}

bool events_probe(GError **error)
{
	static const struct profctl_options options;
	const struct perf_config config = { .options = &options,
					    .target_is_held = true,
					    .flags = PROFCTL_USER };
	struct perf_event_attr attributes = tracker_attributes(&config);
	int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return perf_refusal(errno, &config, error);
	close(fd);
	return true;
}

struct events *events_open(const struct perf_config *config, GError **error)
{
	struct events *events = g_new(struct events, 1);
	int target = -1;
	bool opened;

	*events = (struct events){
		.config = config,
		.samplers = { .attributes = sampler_attributes(config),
			      .fds = g_array_new(FALSE, FALSE, sizeof(int)) },
		.trackers = { .attributes = tracker_attributes(config),
			      .fds = g_array_new(FALSE, FALSE, sizeof(int)) },
	};
	if (!config->target_is_held && profctl_device_open_target(config->options, &target))
		opened = refusal_of_target(errno, config->options, error);
	else
		opened = plan_rings(events, error) && open_within_limits(events, target, error);
	if (target >= 0)
		close(target);
	if (!opened)
		g_clear_pointer(&events, events_close);
	return events;
}

static void free_set(struct event_set *set)
{
	empty_set(set);
	g_array_unref(set->fds);
	g_free(set->rings);
}

void events_close(struct events *events)
{
	if (!events)
		return;
	free_set(&events->samplers);
	free_set(&events->trackers);
	g_free(events);
}

void events_set_sampling(struct events *events, bool on)
{
	GArray *fds = events->samplers.fds;

	if (on && events->config->target_is_held)
		return;
	for (size_t i = 0; i < fds->len; i++)
		ioctl(g_array_index(fds, int, i),
		      on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

struct event_totals events_read_totals(const struct events *events)
{
	const struct event_set *set = &events->samplers;
	struct event_totals totals = {};
	uint64_t reported = 0;

	for (size_t i = 0; i < set->fds->len; i++) {
		struct event_totals one = {};

		if (read(g_array_index(set->fds, int, i), &one, sizeof(one)) < 0)
			continue;
		totals.counted += one.counted;
		totals.lost += one.lost;
	}
	for (size_t i = 0; i < set->nr_rings; i++)
		reported += set->rings[i].lost;
	totals.lost = MAX(totals.lost, reported);
	return totals;
}
