// SPDX-License-Identifier: MIT
/* The life of a process's timers: their beginning, fork and exit, and the records they share. */
#include "libprofctl/timer/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "journal/journal.h"
#include "libprofctl/device.h"
#include "libprofctl/placeholders.h"
#include "libprofctl/timer/thread.h"

struct timer_process profctl_timer_process = { .measures = MEASURE_BIT(MEASURE_WALL) };
static struct timer_process *const process = &profctl_timer_process;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* What the holder of the lock gets back. */
static struct {
	int cause;
	int cancel_state;
	bool busy;
} saved;

void profctl_timer_lock(void)
{
	struct timer_local *local = &profctl_timer_local;
	int cause = errno, cancel_state;
	bool busy = local->busy;

	local->busy = true;
	if (local->locks++)
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&mutex);
	saved.cause = cause;
	saved.cancel_state = cancel_state;
	saved.busy = busy;
}

void profctl_timer_unlock(void)
{
	struct timer_local *local = &profctl_timer_local;
	int cause = saved.cause, cancel_state = saved.cancel_state;
	bool busy = saved.busy;

	if (--local->locks)
		return;
	pthread_mutex_unlock(&mutex);
	pthread_setcancelstate(cancel_state, NULL);
	local->busy = busy;
	errno = cause;
}

/* Most children only exec, so the rest waits for the child's first timer. */
static void after_fork_in_child(void)
{
	if (process->record) {
		profctl_timer_threads_disown();
		*process->last_entry = process->old_entries;
		process->old_entries = process->entries;
		*process->last_thread = process->old_threads;
		process->old_threads = process->threads;
	}
	process->record = NULL;
	process->forked_at = timer_now(process->clock.source) ?: 1;
	profctl_timer_unlock();
}

__attribute__((constructor(101))) static void watch_forks(void)
{
	pthread_atfork(profctl_timer_lock, profctl_timer_unlock, after_fork_in_child);
}

/* This runs after atexit() handlers and the destructors of C++, which may still stop timers. */
__attribute__((destructor(101))) static void end_process(void)
{
	bool used;

	/* A signal handler has called exit() in the middle of a change. */
	if (profctl_timer_local.locks)
		return;
	profctl_timer_thread_flush();
	profctl_timer_lock();
	used = process->record;
	if (used)
		process->record->end = profctl_timer_process_now();
	profctl_timer_unlock();
	if (used)
		profctl_timer_save_at_exit();
}

uint64_t profctl_timer_process_now(void)
{
	profctl_timer_clock_refine(&process->clock);
	process->record->unit_ns = process->clock.unit_ns;
	return timer_now(process->clock.source);
}

void *profctl_timer_journal_add(size_t size)
{
	/* The next record may be another thread's, and must not share a cache line. */
	return process->journaled ? journal_add(size + CACHE_LINE) : NULL;
}

void profctl_timer_publish(void *record, enum timers_type type)
{
	shared_store(((struct journal_record *)record)->type, type);
}

static void *add_record(size_t size)
{
	struct journal_record *record = profctl_timer_journal_add(size);

	if (record)
		return record;
	size = (size + JOURNAL_ALIGNMENT - 1) & -JOURNAL_ALIGNMENT;
	record = calloc(1, size);
	if (record)
		record->size = size;
	return record;
}

void *profctl_timer_add_text(size_t size, const char *text)
{
	struct timer_entry *entry = calloc(1, sizeof(*entry));
	size_t length = strlen(text) + 1;
	void *record = entry ? add_record(size + length) : NULL;

	if (!record) {
		free(entry);
		return NULL;
	}
	memcpy((char *)record + size, text, length);
	entry->record = record;
	*process->last_entry = entry;
	process->last_entry = &entry->next;
	return record;
}

/* As Open MPI, PMIx, MPICH and Intel MPI, MVAPICH, Cray's PALS and Slurm give it. */
static void describe(struct timers_process *record)
{
	struct utsname machine;

	record->pid = getpid();
	record->rank = profctl_find_rank();
	record->start_ns = profctl_timer_clock_ns(CLOCK_REALTIME);
	record->start = timer_now(process->clock.source);
	record->unit_ns = process->clock.unit_ns;
	strncpy(record->name, program_invocation_short_name, sizeof(record->name) - 1);
	if (!uname(&machine))
		memcpy(record->host, machine.nodename, sizeof(machine.nodename));
}

/* Static thread-local storage lies at the same distance from every thread's pointer. */
static void label_ticks(void)
{
	struct profctl_regions regions = {
		.size = sizeof(regions),
		.offset = (char *)&profctl_timer_local.region - (char *)__builtin_thread_pointer(),
	};
	struct profctl_version version;
	int fd = profctl_device_open(&version);

	if (fd < 0)
		return;
	profctl_device_call(fd, PROFCTL_IOC_REGIONS, (uintptr_t)&regions);
	close(fd);
}

void profctl_timer_process_begin(void)
{
	static struct timers_process unjournaled;

	if (process->record)
		return;
	unjournaled = (struct timers_process){};
	process->journaled = journal_open();
	process->record = profctl_timer_journal_add(sizeof(unjournaled)) ?: &unjournaled;
	process->nr_names = 0;
	process->nr_threads = 0;
	process->entries = NULL;
	process->last_entry = &process->entries;
	process->threads = NULL;
	process->last_thread = &process->threads;
	if (!process->generation++) {
		profctl_timer_clock_init(&process->clock);
		profctl_timer_read_options();
		if (process->journaled)
			label_ticks();
	}
	describe(process->record);
	process->record->measures = process->measures;
	process->record->overhead = profctl_timer_measure_overhead();
	profctl_timer_publish(process->record, TIMERS_PROCESS);
}
