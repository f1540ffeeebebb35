// SPDX-License-Identifier: MIT
#include "libprofctl/timer/meter.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "libprofctl/timer/process.h"

static const struct event {
	uint32_t type;
	uint32_t config;
	/*
	 * The event happens only in the kernel, so a count of user code alone would be a false 0.
	 */
	bool in_kernel;
} events[NR_MEASURES] = {
	[MEASURE_CYCLES] = { PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES },
	[MEASURE_INSTRUCTIONS] = { PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS },
	[MEASURE_CACHE_REFERENCES] = { PERF_TYPE_HARDWARE,
				       .config = PERF_COUNT_HW_CACHE_REFERENCES },
	[MEASURE_CACHE_MISSES] = { PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CACHE_MISSES },
	[MEASURE_BRANCHES] = { PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	[MEASURE_BRANCH_MISSES] = { PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_BRANCH_MISSES },
	[MEASURE_PAGE_FAULTS] = { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS },
	[MEASURE_CONTEXT_SWITCHES] = { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, true },
	[MEASURE_CPU_MIGRATIONS] = { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, true },
};

static bool warned[NR_MEASURES];

static const char *explain(enum timer_measure measure, int cause)
{
	switch (cause) {
	case ENOENT:
	case ENODEV:
	case EOPNOTSUPP:
		return "this machine cannot count it, as many virtual machines cannot";
	case EACCES:
	case EPERM:
		return events[measure].in_kernel ?
			       "it needs CAP_PERFMON, or kernel.perf_event_paranoid at 1 or less" :
			       "it needs CAP_PERFMON, or kernel.perf_event_paranoid at 2 or less";
	case EINVAL:
	case ENOSPC:
		return "the CPU has no counter free for it; ask for fewer";
	case EMFILE:
		return "each thread needs a descriptor for it; raise 'ulimit -n'";
	default:
		return strerror(cause);
	}
}

static void give_up(struct timer_meter *meter, enum timer_measure measure, const char *reason)
{
	meter->working &= ~MEASURE_BIT(measure);
	profctl_timer_warn(&warned[measure], "the counter %s is unavailable: %s",
			   measure_name(measure), reason);
}

/* A pinned group counts all the time or fails to be read, so no figure is an estimate. */
static void open_counter(struct timer_meter *meter, enum timer_measure measure)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = events[measure].type,
		.config = events[measure].config,
		.read_format = PERF_FORMAT_GROUP,
		.pinned = !meter->nr_counters,
		.disabled = !meter->nr_counters,
		.exclude_kernel = !events[measure].in_kernel,
		.exclude_hv = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1,
			      meter->nr_counters ? meter->counters[0] : -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		give_up(meter, measure, explain(measure, errno));
	else
		meter->counters[meter->nr_counters++] = fd;
}

void profctl_timer_meter_open(struct timer_meter *meter, uint64_t wanted)
{
	*meter = (struct timer_meter){ .wanted = wanted, .working = wanted };
	for (enum timer_measure measure = FIRST_COUNTER; measure < NR_MEASURES; measure++) {
		if (wanted & MEASURE_BIT(measure))
			open_counter(meter, measure);
	}
	if (!meter->nr_counters)
		return;
	ioctl(meter->counters[0], PERF_EVENT_IOC_ID, &meter->leader_id);
	ioctl(meter->counters[0], PERF_EVENT_IOC_ENABLE, 0);
}

/* The program may have closed all descriptors, and opened its own input under that number. */
static bool still_has_counters(const struct timer_meter *meter)
{
	uint64_t id = 0;

	return meter->nr_counters && !ioctl(meter->counters[0], PERF_EVENT_IOC_ID, &id) &&
	       id == meter->leader_id;
}

void profctl_timer_meter_close(struct timer_meter *meter)
{
	if (!still_has_counters(meter))
		meter->nr_counters = 0;
	while (meter->nr_counters)
		close(meter->counters[--meter->nr_counters]);
}

static uint64_t nanoseconds(struct timeval time)
{
	return time.tv_sec * 1000000000ULL + time.tv_usec * 1000ULL;
}

static void read_cpu_time(const struct timer_meter *meter, uint64_t *amounts)
{
	struct rusage usage;

	/* This makes the kernel add the time since its last tick, which getrusage() would lack. */
	profctl_timer_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	getrusage(RUSAGE_THREAD, &usage);
	if (meter->wanted & MEASURE_BIT(MEASURE_USER))
		*amounts++ = nanoseconds(usage.ru_utime);
	if (meter->wanted & MEASURE_BIT(MEASURE_SYSTEM))
		*amounts = nanoseconds(usage.ru_stime);
}

static void read_counters(struct timer_meter *meter, uint64_t *amounts)
{
	uint64_t counts[1 + NR_MEASURES] = { 0 }, *count = counts + 1;
	long size = (1 + meter->nr_counters) * sizeof(*counts);
	/* Unlike read(), this is no point at which the thread can be cancelled. */
	long got = still_has_counters(meter) ? syscall(SYS_read, meter->counters[0], counts, size) :
					       -1;
	bool whole = got == size && counts[0] == meter->nr_counters;

	for (enum timer_measure measure = FIRST_COUNTER; measure < NR_MEASURES; measure++) {
		if (!(meter->working & MEASURE_BIT(measure)))
			continue;
		if (whole)
			amounts[timers_amount_index(meter->wanted, measure)] = *count++;
		else
			give_up(meter, measure,
				got ? "the program closed its descriptor" :
				      "the CPU's counters are in other use; ask for fewer");
	}
	/* The descriptors may be the program's by now, so they are not closed. */
	if (!whole)
		meter->nr_counters = 0;
}

void profctl_timer_meter_read(struct timer_meter *meter, uint64_t *amounts)
{
	int cause = errno;

	if (meter->wanted & MEASURES_CPU)
		read_cpu_time(meter, amounts);
	if (meter->nr_counters)
		read_counters(meter, amounts);
	errno = cause;
}
