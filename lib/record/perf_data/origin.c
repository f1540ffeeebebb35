// SPDX-License-Identifier: MIT
/* Unless perf was given a clock, its times are the scheduler's, which counts from the boot. */
#include "perf_data/origin.h"

#include <sys/utsname.h>

#include "base/clock.h"

/* The scheduler's clock starts a little apart from CLOCK_MONOTONIC, and NTP does not steer it. */
#define CLOCK_OFFSET_NS NS_PER_SECOND
#define CLOCK_DRIFT_ONE_IN 10000
/* File times come from a clock that may be a scheduler tick or two behind. */
#define FILE_CLOCK_LAG_NS (20 * NS_PER_MS)

static uint64_t margin_at(uint64_t time)
{
	return CLOCK_OFFSET_NS + time / CLOCK_DRIFT_ONE_IN;
}

bool origin_may_be_this_host(const struct recording *recording)
{
	struct utsname here;

	return !recording->host || (!uname(&here) && !strcmp(recording->host, here.nodename));
}

bool origin_may_be_this_boot(const struct recording *recording)
{
	uint64_t boot = clock_convert(0, CLOCK_BOOTTIME, CLOCK_REALTIME);
	uint64_t date = recording->clock_date ?: recording->written;
	uint64_t uptime = clock_ns(CLOCK_BOOTTIME);
	struct utsname here;

	if (!origin_may_be_this_host(recording) || uname(&here) || (date && date < boot) ||
	    (recording->kernel_release && strcmp(recording->kernel_release, here.release) != 0))
		return false;
	return recording->clock_date || recording->last_time <= uptime + margin_at(uptime);
}

uint64_t origin_date(const struct recording *recording, uint64_t time)
{
	if (!recording->clock_date || recording->clock_date + time < recording->clock_time)
		return 0;
	return recording->clock_date + time - recording->clock_time;
}

uint64_t origin_latest_date(const struct recording *recording, uint64_t time)
{
	uint64_t date, to_the_end;

	time = time ?: recording->first_time;
	if (recording->clock_date)
		return origin_date(recording, time);
	/* An earlier boot or a suspension since then only makes this later still. */
	date = time ? clock_convert(time, CLOCK_MONOTONIC, CLOCK_REALTIME) + margin_at(time) :
		      clock_ns(CLOCK_REALTIME);
	to_the_end = recording->last_time - MIN(time, recording->last_time);
	if (recording->written > to_the_end)
		date = MIN(date, recording->written - to_the_end + FILE_CLOCK_LAG_NS);
	return date;
}

uint64_t origin_earliest_date(const struct recording *recording, uint64_t time)
{
	time = time ?: recording->first_time;
	return origin_date(recording, time) ?:
		       clock_convert(time, CLOCK_BOOTTIME, CLOCK_REALTIME) - margin_at(time);
}
