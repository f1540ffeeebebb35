// SPDX-License-Identifier: MIT
/* The names of a process's timers, which are also their handles, and warnings about them. */
#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <profctl.h>

#include "libprofctl/timer/process.h"

#define WARNING_SIZE 512

static struct timer_process *const process = &profctl_timer_process;

static void give_warning(char *text)
{
	void *record = process->record ? profctl_timer_add_text(sizeof(struct journal_text), text) :
					 NULL;

	if (record)
		profctl_timer_publish(record, TIMERS_WARNING);
	for (char *next = text; *next; next++) {
		if ((unsigned char)*next < ' ' || *next == '\x7f')
			*next = '?';
	}
	/* A thread that holds the lock of stderr may be waiting for ours. */
	dprintf(STDERR_FILENO, "profctl: warning: %s\n", text);
}

void profctl_timer_warn(bool *given, const char *format, ...)
{
	char text[WARNING_SIZE] = "there are more warnings about timers, which are not shown";
	va_list arguments;

	if (__atomic_exchange_n(given, true, __ATOMIC_RELAXED))
		return;
	profctl_timer_lock();
	if (process->nr_warnings < TIMER_MAX_WARNINGS) {
		va_start(arguments, format);
		vsnprintf(text, sizeof(text), format, arguments);
		va_end(arguments);
	}
	if (process->nr_warnings++ <= TIMER_MAX_WARNINGS)
		give_warning(text);
	profctl_timer_unlock();
}

static struct profctl_timer *find_or_add(const char *text, size_t length)
{
	uint64_t hash = timer_hash(timer_key(text, length), text);
	struct profctl_timer *timer;

	if (!profctl_timer_table_init(&process->handles))
		return NULL;
	timer_table_for_each(&process->handles, hash, timer) {
		if (timer->length == length && !memcmp(timer->text, text, length))
			return timer;
	}
	timer = calloc(1, sizeof(*timer) + length + 1);
	if (!timer)
		return NULL;
	timer->hash = hash;
	timer->length = length;
	memcpy(timer->text, text, length);
	if (profctl_timer_table_add(&process->handles, hash, timer))
		return timer;
	free(timer);
	return NULL;
}

struct profctl_timer *profctl_timer_intern(const char *text, size_t length)
{
	static bool warned_of_name, warned_of_length;
	struct profctl_timer *timer = NULL;
	int cause = EINVAL;

	if (!text || !length || memchr(text, '\0', length)) {
		profctl_timer_warn(&warned_of_name,
				   "a timer is ignored, as its name is NULL, empty or holds a NUL");
	} else if (length > TIMER_MAX_NAME) {
		profctl_timer_warn(&warned_of_length,
				   "timer '%.40s...' is ignored, as its name is over %d bytes long",
				   text, TIMER_MAX_NAME);
	} else {
		profctl_timer_lock();
		timer = find_or_add(text, length);
		profctl_timer_unlock();
		cause = ENOMEM;
	}
	if (!timer)
		errno = cause;
	return timer;
}

struct profctl_timer *profctl_timer_handle(const char *name)
{
	return profctl_timer_intern(name, name ? strlen(name) : 0);
}

bool profctl_timer_record_name(struct profctl_timer *timer)
{
	struct timers_name *record;

	if (timer->generation == process->generation)
		return true;
	record = profctl_timer_add_text(offsetof(struct timers_name, text), timer->text);
	if (!record)
		return false;
	record->number = process->nr_names++;
	profctl_timer_publish(record, TIMERS_NAME);
	timer->number = record->number;
	timer->generation = process->generation;
	return true;
}
