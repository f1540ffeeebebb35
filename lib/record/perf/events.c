// SPDX-License-Identifier: MIT
#include "perf/events.h"

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/value.h"
#include "capture/refusal.h"
#include "libprofctl/device.h"
#include "libprofctl/fail.h"
#include "perf/refusal.h"
#include "target/proc.h"
#include "target/targets.h"

/* Whatever --memory says. */
#define MIN_RING (128 << 10)
/* Where little may be locked. A tracking ring must hold the longest path, with room to spare. */
#define SMALLEST_SAMPLE_RING (16 << 10)
#define SMALLEST_TRACKING_RING (8 << 10)
/* A small ring holds at least this many samples, if with less of their stacks. */
#define MIN_SAMPLES 16
/* For pins, and the files that names and unwind tables are read from. */
#define SPARE_DESCRIPTORS 64
#define TRACKING_RING (256 << 10)
/* Unless --memory is given. At the default rate, the first holds an eighth of a second. */
#define STACKS_RING (8 << 20)
#define FLAT_RING (256 << 10)
#define SWITCH_RING (1 << 20)
/* A waker needs only its innermost frames. Its ring is this part of that for samples. */
#define WAKER_STACK_SIZE 8192
#define WAKER_RING_DIVISOR 4
/* A target that starts threads faster than this many passes can catch is left at that. */
#define MAX_THREAD_PASSES 8

#define for_each_set(set, events)                                                                \
	for (struct event_set * (set) = (events)->sets; (set) < (events)->sets + NR_EVENT_KINDS; \
	     (set)++)

/* Asks for less, if that could help with the failure in errno. */
static bool settle_for_less(struct events *events, struct event_set *set)
{
	const struct perf_config *config = events->config;
	bool needs_kernel = config->flags & PROFCTL_VERBOSE || !(config->flags & PROFCTL_USER) ||
			    config->options->init.event == PROFCTL_EVENT_CONTEXT_SWITCHES;
	struct perf_event_attr *attributes = &set->attributes;

	if (errno == EACCES && !attributes->exclude_kernel && !needs_kernel &&
	    set == &events->sets[EVENTS_SAMPLERS]) {
		attributes->exclude_kernel = true;
		attributes->exclude_callchain_kernel = true;
		return true;
	}
	/* Before Linux 6.0, the count of lost samples cannot be read. */
	if (errno == EINVAL && attributes->read_format & PERF_FORMAT_LOST) {
		attributes->read_format &= ~PERF_FORMAT_LOST;
		return true;
	}
	/* Apple's PMUs cannot count in KVM guests, and refuse an event that would. */
	if (errno == EOPNOTSUPP && !attributes->exclude_guest) {
		attributes->exclude_guest = true;
		return true;
	}
	return false;
}

/* Each sample takes the whole of this in the ring, however little of it the stack fills. */
static uint32_t copy_size(const struct ring *ring)
{
	if (ring->layout.type == RECORD_SAMPLE && ring->size >= STACKS_RING)
		return RECORD_MAX_STACK_SIZE;
	return MIN(ring->layout.type == RECORD_WAKING ? WAKER_STACK_SIZE : RECORD_STACK_SIZE,
		   ring->size / MIN_SAMPLES);
}

/* False with errno; ENOBUFS if the ring is more than may be locked. */
static bool open_on(struct events *events, struct event_set *set, struct ring *ring, int target,
		    unsigned long flags)
{
	int fd, number = (int)(ring - set->rings);

	if (!ring->is_tracking)
		set->attributes.wakeup_watermark = ring->size / 4;
	if (ring->layout.has_stack)
		set->attributes.sample_stack_user = copy_size(ring);
	do
		fd = (int)syscall(SYS_perf_event_open, &set->attributes, target, ring->cpu, -1,
				  flags | PERF_FLAG_FD_CLOEXEC);
	while (fd < 0 && !set->fds->len && settle_for_less(events, set));
	if (fd < 0)
		return false;
	g_array_append_val(set->fds, fd);
	g_array_append_val(set->ring_numbers, number);
	if (ring->page)
		return !ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd);
	if (ring_map(ring, fd))
		return true;
	errno = errno == EPERM || errno == ENOMEM ? ENOBUFS : errno;
	return false;
}

/* Waits can be timed without these, which take the right to look into the kernel. */
static bool can_do_without(const struct events *events, const struct event_set *set)
{
	return set >= &events->sets[EVENTS_STOPS] && set <= &events->sets[EVENTS_OUTSIDE_WAKINGS] &&
	       !set->fds->len && (errno == EACCES || errno == EPERM);
}

static bool open_set(struct events *events, struct event_set *set, int target, unsigned long flags)
{
	for (size_t i = 0; i < set->nr_rings; i++) {
		if (open_on(events, set, &set->rings[i], target, flags))
			continue;
		if (!can_do_without(events, set))
			return false;
		set->nr_rings = 0;
	}
	return true;
}

static bool open_on_thread(struct events *events, pid_t tid)
{
	for_each_set(set, events) {
		bool is_outside = set == &events->sets[EVENTS_OUTSIDE_WAKINGS];

		if ((!is_outside || !set->fds->len) &&
		    !open_set(events, set, is_outside ? -1 : tid, 0))
			return false;
	}
	return true;
}

static size_t descriptors_for(struct events *events, size_t nr_threads)
{
	size_t count = SPARE_DESCRIPTORS;

	for_each_set(set, events)
		count += nr_threads * set->nr_rings;
	return count;
}

static bool has_all_rings(struct events *events)
{
	for_each_set(set, events) {
		if (set->nr_rings && !set->rings[set->nr_rings - 1].page)
			return false;
	}
	return true;
}

/* False with errno. With none to spare, the recording would start and then find no names. */
static bool reserve_descriptors(struct events *events, size_t nr_threads)
{
	struct rlimit limit;

	events->nr_descriptors = descriptors_for(events, nr_threads);
	if (getrlimit(RLIMIT_NOFILE, &limit) || events->nr_descriptors <= limit.rlim_cur)
		return true;
	errno = EMFILE;
	return false;
}

struct target_thread {
	pid_t pid, tid;
};

static GArray *list_threads(const struct profctl_options *options)
{
	GArray *threads = g_array_new(FALSE, FALSE, sizeof(struct target_thread));
	g_autoptr(GArray) pids = targets_processes(options);

	for (size_t i = 0; i < pids->len; i++) {
		struct target_thread thread = { .pid = g_array_index(pids, int, i) };
		g_autoptr(GArray) tids = proc_threads(thread.pid);

		for (size_t at = 0; at < tids->len; at++) {
			thread.tid = g_array_index(tids, int, at);
			g_array_append_val(threads, thread);
		}
	}
	return threads;
}

/* Only later threads inherit events, so each that is there needs its own. */
static bool open_threads(struct events *events)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	bool found = true;

	events->may_overlap = false;
	for (int pass = 0; found && pass < MAX_THREAD_PASSES; pass++) {
		g_autoptr(GArray) threads = list_threads(events->config->options);

		if (!reserve_descriptors(events, threads->len))
			return false;
		found = false;
		for (size_t i = 0; i < threads->len; i++) {
			struct target_thread thread = g_array_index(threads, struct target_thread,
								    i);

			if (!g_hash_table_add(seen, GINT_TO_POINTER(thread.tid)))
				continue;
			found = true;
			events->may_overlap |= pass > 0;
			events->last_pid = thread.pid;
			if (!open_on_thread(events, thread.tid) && errno != ESRCH)
				return false;
		}
	}
	errno = ESRCH;
	return has_all_rings(events);
}

static bool open_scope(struct events *events, int cgroup)
{
	if (events->config->target_is_held)
		return open_on_thread(events, events->config->options->pid);
	if (perf_config_is_per_thread(events->config))
		return open_threads(events);
	for_each_set(set, events) {
		/* A process may map its code outside the cgroup, and be woken from there. */
		bool is_whole = cgroup < 0 || set == &events->sets[EVENTS_TRACKERS] ||
				set == &events->sets[EVENTS_WAKINGS];

		if (!open_set(events, set, is_whole ? -1 : cgroup,
			      is_whole ? 0 : PERF_FLAG_PID_CGROUP))
			return false;
	}
	return true;
}

static void empty_set(struct event_set *set)
{
	for (size_t i = 0; i < set->nr_rings; i++)
		ring_unmap(&set->rings[i]);
	for (size_t i = 0; i < set->fds->len; i++)
		close(g_array_index(set->fds, int, i));
	g_array_set_size(set->fds, 0);
	g_array_set_size(set->ring_numbers, 0);
}

static bool can_halve(const struct event_set *set)
{
	size_t smallest = set->nr_rings && set->rings->is_tracking ? SMALLEST_TRACKING_RING :
								     SMALLEST_SAMPLE_RING;

	return set->nr_rings && set->rings->size / 2 >= MAX(smallest, (size_t)getpagesize());
}

/* The largest kind gives way. The rings must not be mapped, since their size is what gets unmapped. */
static bool shrink_rings(struct events *events)
{
	struct event_set *largest = NULL;

	for_each_set(set, events) {
		if (can_halve(set) && (!largest || set->rings->size > largest->rings->size))
			largest = set;
	}
	for (size_t i = 0; largest && i < largest->nr_rings; i++)
		largest->rings[i].size /= 2;
	return largest;
}

static bool refuse(const struct events *events, int cause, GError **error)
{
	if (cause == EMFILE && events->nr_descriptors)
		return error_fail(error,
				  "the perf engine needs descriptors for each thread of the target "
				  "and each CPU; raise 'ulimit -Hn' to %zu or more, or let "
				  "profctl start the program",
				  events->nr_descriptors);
	return perf_refusal(cause, events->config, events->last_pid, error);
}

/* How much a user may lock depends on what else they have running, so it is found by trying. */
static bool open_within_limits(struct events *events, int cgroup, GError **error)
{
	while (!open_scope(events, cgroup)) {
		int cause = errno;

		for_each_set(set, events)
			empty_set(set);
		if (cause != ENOBUFS || !shrink_rings(events))
			return refuse(events, cause, error);
	}
	return true;
}

static void close_descriptor(void *fd)
{
	close(*(int *)fd);
}

/*
 * A process's events tell only of what it loads itself, while any BPF program can run in it. So this
 * takes events on whole CPUs. Where those are not allowed, generated code has no names.
 */
static GArray *open_announcers(const struct events *events)
{
	const struct event_set *trackers = &events->sets[EVENTS_TRACKERS];
	struct perf_event_attr attributes = attributes_of_announcer();
	g_autoptr(GArray) fds = g_array_new(FALSE, FALSE, sizeof(int));

	g_array_set_clear_func(fds, close_descriptor);
	for (size_t i = 0; i < trackers->nr_rings; i++) {
		const struct ring *ring = &trackers->rings[i];
		int fd = (int)syscall(SYS_perf_event_open, &attributes, -1, ring->cpu, -1,
				      PERF_FLAG_FD_CLOEXEC);

		if (fd < 0)
			return NULL;
		g_array_append_val(fds, fd);
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return NULL;
	}
	return g_steal_pointer(&fds);
}

static size_t sample_ring_size(const struct perf_config *config, size_t nr_cpus)
{
	size_t share = MAX(config->memory / 2 / nr_cpus, MIN_RING);
	size_t size = (size_t)1 << (g_bit_storage(MIN(share, 1 << 30)) - 1);

	if (config->options->init.memory)
		return size;
	return config->depth ? CLAMP(size, STACKS_RING / 8, STACKS_RING) : FLAT_RING;
}

static size_t ring_size(enum event_kind kind, const struct perf_config *config, size_t nr_cpus)
{
	size_t for_samples = sample_ring_size(config, nr_cpus);

	if (kind == EVENTS_TRACKERS)
		return TRACKING_RING;
	if (kind == EVENTS_SWITCHES || kind == EVENTS_OUTSIDE_WAKINGS)
		return SWITCH_RING;
	/* The kernel maps whole pages, and the other sizes hold the largest. */
	if (kind == EVENTS_WAKINGS && config->depth)
		return MAX(for_samples / WAKER_RING_DIVISOR, (size_t)getpagesize());
	return for_samples;
}

static void plan_set(struct events *events, enum event_kind kind, const GArray *cpus)
{
	struct ring ring = { .size = ring_size(kind, events->config, cpus->len),
			     .is_tracking = kind == EVENTS_TRACKERS };
	struct event_set *set = &events->sets[kind];

	if (!attributes_of(kind, events->config, &set->attributes, &ring.layout))
		return;
	set->rings = g_new(struct ring, cpus->len);
	for (size_t i = 0; i < cpus->len; i++) {
		ring.cpu = g_array_index(cpus, unsigned int, i);
		/* Processes come from other CPUs, and a wait may end on another than it began on. */
		if (kind != EVENTS_SAMPLERS || perf_config_has_cpu(events->config, ring.cpu))
			set->rings[set->nr_rings++] = ring;
	}
}

static bool plan_rings(struct events *events, GError **error)
{
	g_autoptr(GArray) cpus = NULL;
	g_autofree char *online = NULL;

	if (!g_file_get_contents("/sys/devices/system/cpu/online", &online, NULL, error))
		return false;
	cpus = value_parse_cpus(g_strstrip(online), error);
	if (!cpus)
		return false;
	for (enum event_kind kind = 0; kind < NR_EVENT_KINDS; kind++)
		plan_set(events, kind, cpus);
	for (size_t i = 0; i < cpus->len; i++) {
		if (perf_config_has_cpu(events->config, g_array_index(cpus, unsigned int, i)))
			return true;
	}
	return error_fail(error, "--cpus names no CPU that is online; those are %s", online);
}

/* False with errno. */
static bool may_track(pid_t pid, int cpu)
{
	struct perf_event_attr attributes = attributes_of_announcer();
	int fd;

	attributes.ksymbol = false;
	attributes.exclude_kernel = true;
	fd = (int)syscall(SYS_perf_event_open, &attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

bool events_probe(GError **error)
{
	static const struct profctl_options options;
	const struct perf_config config = { .options = &options, .flags = PROFCTL_USER };

	return may_track(0, -1) || perf_refusal(errno, &config, 0, error);
}

bool events_may_watch_cpus(void)
{
	return may_track(-1, sched_getcpu());
}

struct events *events_open(const struct perf_config *config, GError **error)
{
	struct events *events = g_new(struct events, 1);
	int target = -1;
	bool opened;

	*events = (struct events){ .config = config };
	for_each_set(set, events) {
		set->fds = g_array_new(FALSE, FALSE, sizeof(int));
		set->ring_numbers = g_array_new(FALSE, FALSE, sizeof(int));
	}
	if (!config->target_is_held && profctl_device_open_target(config->options, &target))
		opened = refusal_of_target(errno, config->options, error);
	else
		opened = plan_rings(events, error) && open_within_limits(events, target, error);
	if (target >= 0)
		close(target);
	if (!opened)
		g_clear_pointer(&events, events_close);
	else if (events_see_kernel(events))
		events->announcers = open_announcers(events);
	return events;
}

static void free_set(struct event_set *set)
{
	empty_set(set);
	g_array_unref(set->fds);
	g_array_unref(set->ring_numbers);
	g_free(set->rings);
}

void events_close(struct events *events)
{
	if (!events)
		return;
	g_clear_pointer(&events->announcers, g_array_unref);
	for_each_set(set, events)
		free_set(set);
	g_free(events);
}

bool events_see_kernel(const struct events *events)
{
	const struct event_set *samplers = &events->sets[EVENTS_SAMPLERS];

	return samplers->nr_rings ? !samplers->attributes.exclude_kernel :
				    events->sets[EVENTS_STOPS].nr_rings;
}

void events_set_sampling(struct events *events, bool on)
{
	for (enum event_kind kind = EVENTS_SAMPLERS; kind < NR_EVENT_KINDS; kind++) {
		const GArray *fds = events->sets[kind].fds;

		if (on && events->sets[kind].attributes.enable_on_exec)
			continue;
		for (size_t i = 0; i < fds->len; i++)
			ioctl(g_array_index(fds, int, i),
			      on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	}
}

static uint64_t reported_losses(const struct event_set *set)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < set->nr_rings; i++)
		lost += set->rings[i].lost;
	return lost;
}

struct event_totals events_read_totals(const struct events *events)
{
	const struct event_set *set = &events->sets[EVENTS_SAMPLERS];
	struct event_totals totals = {
		.lost_stops = reported_losses(&events->sets[EVENTS_STOPS]),
		.lost_switches = reported_losses(&events->sets[EVENTS_SWITCHES]),
	};

	for (size_t i = 0; i < set->fds->len; i++) {
		struct {
			uint64_t counted, enabled_ns, running_ns, lost;
		} one = {};

		if (read(g_array_index(set->fds, int, i), &one, sizeof(one)) < 0)
			continue;
		totals.counted += one.counted;
		totals.enabled_ns += one.enabled_ns;
		totals.running_ns += one.running_ns;
		totals.lost += one.lost;
	}
	/* A thread's event for one CPU is enabled while the thread runs on any. */
	if (set->nr_rings && perf_config_is_per_thread(events->config))
		totals.enabled_ns /= set->nr_rings;
	for (size_t i = 0; i < set->nr_rings; i++)
		totals.throttled += (uint64_t)set->rings[i].throttle.missed;
	totals.lost = MAX(totals.lost, reported_losses(set));
	return totals;
}
