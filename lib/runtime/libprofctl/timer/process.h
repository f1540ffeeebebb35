/* SPDX-License-Identifier: MIT */
/* What the timers of all threads share. A start or a stop only reads @epoch of it. */
#ifndef LIBPROFCTL_TIMER_PROCESS_H
#define LIBPROFCTL_TIMER_PROCESS_H

#include "libprofctl/timer/clock.h"
#include "libprofctl/timer/table.h"
#include "timers/format.h"

/* The limits, which Documentation/timers.md states. */
#define TIMER_MAX_NAME 4096
#define TIMER_MAX_DEPTH 1000
#define TIMER_MAX_FRAMES (1U << 20)
#define TIMER_MAX_NODES 1000000
#define TIMER_MAX_WARNINGS 20

/* A name. It lasts for ever, and across fork. */
struct profctl_timer {
	uint64_t hash;
	size_t length;
	uint32_t generation; /* of the process that last made a record of it */
	uint32_t number; /* of that record */
	bool warned;
	char text[];
};

struct timer_entry {
	struct timer_entry *next;
	struct journal_record *record;
};

/* All is guarded by the lock. What is set when timers begin may be read without it afterwards. */
struct timer_process {
	/* Rises when threads must look at @disabled and the resets again. */
	uint64_t epoch __attribute__((aligned(CACHE_LINE)));
	char rest_of_its_line[CACHE_LINE - sizeof(uint64_t)];

	/* NULL until the first timer, and again in the child of a fork. */
	struct timers_process *record;
	struct timer_clock clock;
	uint64_t measures;
	bool disabled;
	bool journaled; /* record is listening */
	uint32_t generation; /* rises each time that timers begin */
	uint64_t forked_at; /* 0 unless this is the child of a fork */

	struct timer_table handles;
	uint32_t nr_names;
	uint32_t nr_threads;
	uint32_t nr_warnings;
	struct timer_entry *entries, **last_entry; /* names and warnings, oldest first */
	struct timer_thread *threads, **last_thread;
	/* Those from before a fork, which a leak checker would otherwise report. */
	struct timer_entry *old_entries;
	struct timer_thread *old_threads;
};

extern struct timer_process profctl_timer_process __attribute__((visibility("hidden")));

/* The lock nests. While it is held, timers do nothing in this thread, nor is it cancelled. */
void profctl_timer_lock(void);

/* Gives errno the value that it had before the lock was taken. */
void profctl_timer_unlock(void);

/* With the lock: makes the process's record unless it exists. */
void profctl_timer_process_begin(void);

/* With the lock: brings the clock's rate up to date, and returns the time. */
uint64_t profctl_timer_process_now(void);

/* Zeroed room in the journal, or NULL if there is none. Any record must then be published. */
void *profctl_timer_journal_add(size_t size);
void profctl_timer_publish(void *record, enum timers_type type);

/* With the lock: adds a record of @size bytes and then @text, for the caller to publish. */
void *profctl_timer_add_text(size_t size, const char *text);

/* Prints a line and keeps it for reports, unless *@given says that this was done. */
void profctl_timer_warn(bool *given, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Finds or adds a name. NULL with errno, after a warning. */
struct profctl_timer *profctl_timer_intern(const char *text, size_t length);

/* With the lock: gives the name a record in this process. */
bool profctl_timer_record_name(struct profctl_timer *timer);

/* With the lock: applies PROFCTL_TIMERS_OPTIONS. */
void profctl_timer_read_options(void);

/* NR_MEASURES if there is none of that name. */
enum timer_measure profctl_timer_find_measure(const char *name, size_t length);

/* Writes the file that PROFCTL_TIMERS names, if any. */
void profctl_timer_save_at_exit(void);

#endif
