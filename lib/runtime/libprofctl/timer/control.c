// SPDX-License-Identifier: MIT
/* What acts on all timers at once: options, enabling, resets and the time stamp. */
#include <stdlib.h>
#include <strings.h>

#include <profctl.h>

#include "libprofctl/fail.h"
#include "libprofctl/timer/thread.h"

#define OPTIONS_VARIABLE "PROFCTL_TIMERS_OPTIONS"
#define SEPARATORS ", \t\r\n"

static struct timer_process *const process = &profctl_timer_process;

static bool is_word(const char *text, size_t length, const char *word)
{
	return strlen(word) == length && !strncasecmp(text, word, length);
}

enum timer_measure profctl_timer_find_measure(const char *name, size_t length)
{
	enum timer_measure measure = 0;

	while (measure < NR_MEASURES && !is_word(name, length, measure_name(measure)))
		measure++;
	return measure;
}

/* 0 after a warning if there is no such option. */
static uint64_t find_option(const char *name, size_t length)
{
	enum timer_measure measure = profctl_timer_find_measure(name, length);
	char choices[256] = "cpu", *end = choices + strlen(choices);
	static bool warned;

	if (measure < NR_MEASURES)
		return MEASURE_BIT(measure);
	if (is_word(name, length, "cpu"))
		return MEASURES_CPU;
	for (measure = 0; measure < NR_MEASURES; measure++)
		end = stpcpy(stpcpy(end, ", "), measure_name(measure));
	profctl_timer_warn(&warned, "timers have no option '%.*s'; choose among %s",
			   length < 100 ? (int)length : 100, name, choices);
	return 0;
}

static uint64_t with_option(uint64_t option, bool on)
{
	return on ? process->measures | option : process->measures & ~option;
}

void profctl_timer_read_options(void)
{
	const char *next = secure_getenv(OPTIONS_VARIABLE) ?: "";

	for (next += strspn(next, SEPARATORS); *next; next += strspn(next, SEPARATORS)) {
		size_t length = strcspn(next, SEPARATORS);
		size_t negation = strncasecmp(next, "no-", 3) ? 0 : 3;

		process->measures = with_option(find_option(next + negation, length - negation),
						!negation);
		next += length;
	}
}

int profctl_timers_set_option(const char *name, int on)
{
	uint64_t option = name ? find_option(name, strlen(name)) : 0;
	bool too_late;

	if (!option)
		return fail_with(EINVAL);
	profctl_timer_lock();
	too_late = process->generation && with_option(option, on) != process->measures;
	if (!process->generation)
		process->measures = with_option(option, on);
	profctl_timer_unlock();
	return too_late ? fail_with(EBUSY) : 0;
}

static int set_disabled(bool disabled)
{
	bool was_disabled;

	profctl_timer_lock();
	was_disabled = process->disabled;
	process->disabled = disabled;
	shared_store(process->epoch, process->epoch + 1);
	profctl_timer_unlock();
	return !was_disabled;
}

int profctl_timers_enable(void)
{
	return set_disabled(false);
}

int profctl_timers_disable(void)
{
	return set_disabled(true);
}

/* Other threads zero their nodes at their next call. Until then, readers take them for zero. */
void profctl_timers_reset(void)
{
	profctl_timer_lock();
	if (process->record) {
		process->record->last_reset = profctl_timer_process_now();
		process->record->resets++;
		shared_store(process->epoch, process->epoch + 1);
	} else if (process->forked_at) {
		process->forked_at = timer_now(process->clock.source) ?: 1;
	}
	profctl_timer_unlock();
	profctl_timer_thread_flush();
}

void profctl_timers_stamp(int64_t *wall, int64_t *user, int64_t *system)
{
	struct timer_meter meter = { .wanted = MEASURES_CPU };
	uint64_t amounts[2] = {};

	if (wall)
		*wall = (int64_t)profctl_timer_clock_ns(CLOCK_MONOTONIC);
	if (user || system)
		profctl_timer_meter_read(&meter, amounts);
	if (user)
		*user = (int64_t)amounts[0];
	if (system)
		*system = (int64_t)amounts[1];
}
