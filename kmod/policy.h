/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What a recording's settings mean. Both the module and the perf engine are built with this, so
 * that one command line gives the same profile with either.
 */
#ifndef PROFCTL_POLICY_H
#define PROFCTL_POLICY_H

#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <stdbool.h>
#include <string.h>
#endif

#include <linux/perf_event.h>
#include <linux/profctl.h>

static inline bool profctl_policy_times_waits(__u32 event)
{
	return event == PROFCTL_EVENT_OFF_CPU_TIME || event == PROFCTL_EVENT_WALL_TIME;
}

static inline bool profctl_policy_is_clock(__u32 event)
{
	return event == PROFCTL_EVENT_CPU_TIME || profctl_policy_times_waits(event);
}

static inline bool profctl_policy_is_hardware(__u32 event)
{
	return (event >= PROFCTL_EVENT_CYCLES && event <= PROFCTL_EVENT_BRANCH_MISSES) ||
	       event == PROFCTL_EVENT_PMU;
}

/* The other events come at a fault or a switch, not after an instruction that was slow. */
static inline bool profctl_policy_has_data(__u32 event)
{
	return event == PROFCTL_EVENT_CPU_TIME || profctl_policy_is_hardware(event);
}

/* Tells perf what to count. For the clocks, that is its own clock. */
static inline void profctl_policy_name_event(struct perf_event_attr *attr, __u32 event,
					     const struct profctl_pmu_event *pmu_event)
{
	static const __u8 configs[PROFCTL_EVENT_PMU] = {
		[PROFCTL_EVENT_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
		[PROFCTL_EVENT_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
		[PROFCTL_EVENT_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
		[PROFCTL_EVENT_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES,
		[PROFCTL_EVENT_PAGE_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
		[PROFCTL_EVENT_CONTEXT_SWITCHES] = PERF_COUNT_SW_CONTEXT_SWITCHES,
	};

	if (event == PROFCTL_EVENT_PMU) {
		attr->type = pmu_event->type;
		attr->config = pmu_event->config[0];
		attr->config1 = pmu_event->config[1];
		attr->config2 = pmu_event->config[2];
		return;
	}
	attr->type = profctl_policy_is_hardware(event) ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
	attr->config = profctl_policy_is_clock(event) ? PERF_COUNT_SW_CPU_CLOCK : configs[event];
}

/* The value that each setting of @init takes: its own, its default, or 0 if it has no effect. */

static inline __u32 profctl_policy_rate(const struct profctl_init *init)
{
	if (!profctl_policy_is_clock(init->event))
		return 0;
	return init->rate ?: PROFCTL_DEFAULT_RATE;
}

/* Nanoseconds or events a tick. The defaults are primes, so that a loop does not fall in step. */
static inline __u64 profctl_policy_period(const struct profctl_init *init)
{
	__u32 rate = profctl_policy_rate(init);

	if (rate)
		return (1000000000U + rate / 2) / rate;
	if (init->period)
		return init->period;
	switch (init->event) {
	case PROFCTL_EVENT_CYCLES:
	case PROFCTL_EVENT_INSTRUCTIONS:
		return 2000003;
	case PROFCTL_EVENT_CACHE_MISSES:
	case PROFCTL_EVENT_BRANCH_MISSES:
		return 10007;
	case PROFCTL_EVENT_PMU:
		return 200003;
	default:
		return 1;
	}
}

static inline __u32 profctl_policy_bucket(const struct profctl_init *init)
{
	return init->bucket ?: PROFCTL_DEFAULT_BUCKET;
}

static inline __u64 profctl_policy_memory(const struct profctl_init *init)
{
	__u64 plain = init->flags & PROFCTL_STACKS ? PROFCTL_DEFAULT_STACKS_MEMORY :
						     PROFCTL_DEFAULT_MEMORY;

	plain *= init->flags & PROFCTL_DATA ? PROFCTL_DATA_MEMORY_FACTOR : 1;
	return init->memory ?: plain * (init->history_ns ? PROFCTL_HISTORY_MEMORY_FACTOR : 1);
}

static inline __u32 profctl_policy_depth(const struct profctl_init *init)
{
	return init->flags & PROFCTL_STACKS ? init->depth ?: PROFCTL_DEFAULT_DEPTH : 0;
}

static inline __u64 profctl_policy_slice_ns(const struct profctl_init *init)
{
	return init->flags & PROFCTL_BY_TIME ? init->slice_ns ?: PROFCTL_DEFAULT_SLICE_NS : 0;
}

/* A linear congruential generator (Knuth's MMIX constants), of which the high half is good. */
static inline __u32 profctl_next_random(__u64 *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

/* Samples time that comes in pieces. Each period of it has one point, at random; @due is the next. */
struct profctl_grid {
	__u64 elapsed;
	__u64 due;
};

static inline struct profctl_grid profctl_policy_new_grid(__u64 period, __u64 *random)
{
	return (struct profctl_grid){ 0, profctl_next_random(random) * period >> 32 };
}

/* How far the ticks of a running thread may stray by chance from the time that it ran, in periods. */
#define PROFCTL_MAX_DRIFT 2

/* Returns the number of points in the next @ns. */
static inline __u64 profctl_policy_pass(struct profctl_grid *grid, __u64 ns, __u64 period,
					__u64 *random)
{
	__u64 points = 0;

	for (grid->elapsed += ns; grid->due < grid->elapsed;) {
		__u64 slot = grid->due / period, next = grid->elapsed / period;

		next += next == slot;
		points += next - slot;
		grid->due = next * period + profctl_policy_new_grid(period, random).due;
	}
	return points;
}

/* How many of the @ticks of a wait that ends @now lie before the slice that it ends in. */
static inline __u64 profctl_policy_before_slice(__u64 ticks, __u64 now, __u64 slice_ns,
						__u64 period)
{
	__u64 inside = now % slice_ns / period + 1;

	return ticks > inside ? ticks - inside : 0;
}

static inline bool profctl_policy_name_matches(const char *name, const char *path)
{
	const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
	size_t length = strlen(name);

	if (!strcmp(name, path))
		return true;
	if (path[0] == '[')
		return !strncmp(path + 1, name, length) && !strcmp(path + 1 + length, "]");
	return !strncmp(file, name, length) && (!file[length] || strchr(".-", file[length]));
}

/*
 * Whether the @size bytes of names at @only, each ended by a NUL, let @path be measured. @path is a
 * file's path, a kernel module's name, or a special name in square brackets.
 */
static inline bool profctl_policy_measures(const char *only, size_t size, const char *path)
{
	for (size_t at = 0; at < size; at += strlen(only + at) + 1) {
		if (profctl_policy_name_matches(only + at, path))
			return true;
	}
	return !size;
}

/* A name of the greatest length may have been cut, so it also matches by a pattern's start. */
static inline bool profctl_policy_comm_matches(const char *pattern, const char *comm)
{
	size_t length = strnlen(comm, PROFCTL_COMM_SIZE - 1), at = 0, star_at = 0;
	const char *after_star = NULL;

	while (at < length) {
		if (*pattern == '*') {
			after_star = ++pattern;
			star_at = at;
		} else if (*pattern == '?' || *pattern == comm[at]) {
			pattern++;
			at++;
		} else if (after_star) {
			pattern = after_star;
			at = ++star_at;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")] || (length == PROFCTL_COMM_SIZE - 1 && !after_star);
}

/* The same for any of the @size bytes of patterns at @names, each ended by a NUL. */
static inline bool profctl_policy_follows(const char *names, size_t size, const char *comm)
{
	for (size_t at = 0; at < size; at += strlen(names + at) + 1) {
		if (profctl_policy_comm_matches(names + at, comm))
			return true;
	}
	return false;
}

/* Whether the scope is more than profctl_status.pid tells. */
static inline bool profctl_policy_has_more_targets(const struct profctl_target *targets,
						   __u32 count, size_t names_size)
{
	return names_size || count > 1 || (count && targets->flags & PROFCTL_TARGET_TREE);
}

/*
 * Each kind of detail may add nodes only while a table of @capacity nodes holds fewer than that
 * kind's limit, which keeps the remaining room for what matters more. The last is for totals.
 */
static inline __u32 profctl_policy_label_limit(__u32 capacity)
{
	return capacity / 16 * 11;
}

static inline __u32 profctl_policy_stack_limit(__u32 capacity)
{
	return capacity / 16 * 12;
}

static inline __u32 profctl_policy_bucket_limit(__u32 capacity)
{
	return capacity / 16 * 15;
}

/* Memory that has replaced a file's text counts as the file if its bytes match where they lie. */

#define PROFCTL_MAX_SEGMENTS 8

/* Mappings after such a copy that are looked at for the file's. More may have been copied. */
#define PROFCTL_MAX_NEIGHBOURS 4

/* Pages that are compared, besides the last and those of special interest. */
#define PROFCTL_COMPARED_PAGES 32

/* A loadable segment of an ELF file. @text_size is 0 unless it is executable. */
struct profctl_segment {
	unsigned long address;
	unsigned long offset;
	unsigned long text_size;
};

/* An address in it less @bias is an offset in a file. */
struct profctl_extent {
	unsigned long start;
	unsigned long length;
	unsigned long bias;
};

/*
 * The most text that @memory would hold, if the mapping whose bias it gives were of segment number
 * @guess. Segments can share a page of the file, so only bytes tell which guess is right.
 */
static inline struct profctl_extent profctl_policy_place_text(
	const struct profctl_segment *segments, unsigned int count, unsigned int guess,
	struct profctl_extent memory)
{
	unsigned long base = memory.bias - (segments[guess].address - segments[guess].offset);
	struct profctl_extent most = { 0, 0, 0 };

	for (const struct profctl_segment *text = segments; text < segments + count; text++) {
		unsigned long start = base + text->address, end = start + text->text_size;
		unsigned long bias = start - text->offset;

		if (start < memory.start)
			start = memory.start;
		if (end > memory.start + memory.length)
			end = memory.start + memory.length;
		if (start < end && end - start > most.length)
			most = (struct profctl_extent){ start, end - start, bias };
	}
	return most;
}

#endif
