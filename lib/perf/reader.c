// SPDX-License-Identifier: MIT
#include "perf/reader.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* What can be told only from /proc, or from the kernel's list of modules, goes stale. */
#define MAX_DELAY_MS 100
/* A storm of new processes gets no more rounds than this allows. */
#define MIN_DELAY_MS 1
#define MAX_READY 64
/* Samples may always fill this much of the queue, however small the budget. */
#define MIN_QUEUE (1 << 20)

/* What the worker is given. One with neither field ends it. */
struct job {
	GPtrArray *records;
	reader_call_fn call;
};

struct reader {
	struct events *events;
	reader_record_fn handle;
	void *data;
	GThread *drainer, *worker;
	GAsyncQueue *jobs, *finished_calls;
	int epoll_fd, stop_fd, exit_fd;
	/* Events whose thread, or one that descends from it, is alive. The drainer's own. */
	size_t nr_live;
	/* Bytes of samples on their way to the worker. Atomic. */
	gssize queued;

	/* Held for a round, and over what follows. */
	GMutex lock;
	/* Records that are younger than the last round. */
	GPtrArray *held;
	struct reader_totals totals;
};

static void submit(struct reader *reader, struct job job)
{
	g_async_queue_push(reader->jobs, g_memdup2(&job, sizeof(job)));
}

static int compare_times(const void *a, const void *b)
{
	const struct record *const *first = a, *const *second = b;

	return ((*first)->time > (*second)->time) - ((*first)->time < (*second)->time);
}

static void drain_set(const struct event_set *set, GPtrArray *records)
{
	for (size_t i = 0; i < set->nr_rings; i++)
		ring_drain(&set->rings[i], records);
}

static bool admit(struct reader *reader, const struct record *record)
{
	gssize room = MAX((gssize)reader->events->config->memory / 2, MIN_QUEUE);

	if (record->type != RECORD_SAMPLE)
		return true;
	reader->totals.samples++;
	if ((gssize)g_atomic_pointer_get(&reader->queued) > room) {
		reader->totals.unqueued++;
		return false;
	}
	g_atomic_pointer_add(&reader->queued, record->size);
	return true;
}

/*
 * Whatever led to a record was in its ring before that record's time. So those up to a time taken
 * before the rings are read lack nothing that they depend on, and the others wait a round.
 */
static void run_round(struct reader *reader)
{
	uint64_t horizon = perf_clock(CLOCK_MONOTONIC);
	g_autoptr(GPtrArray) due = g_ptr_array_new_with_free_func(g_free);
	GPtrArray *held = reader->held;
	guint count;

	drain_set(&reader->events->samplers, held);
	drain_set(&reader->events->trackers, held);
	g_ptr_array_sort(held, compare_times);
	for (count = 0; count < held->len; count++) {
		struct record *record = held->pdata[count];

		if (record->time > horizon)
			break;
		held->pdata[count] = NULL;
		if (admit(reader, record))
			g_ptr_array_add(due, record);
		else
			g_free(record);
	}
	g_ptr_array_remove_range(held, 0, count);
	if (due->len)
		submit(reader, (struct job){ .records = g_steal_pointer(&due) });
}

static void wait_for_records(struct reader *reader)
{
	struct epoll_event ready[MAX_READY];
	int count = epoll_wait(reader->epoll_fd, ready, MAX_READY, MAX_DELAY_MS);

	for (int i = 0; i < count; i++) {
		if (!(ready[i].events & EPOLLHUP))
			continue;
		epoll_ctl(reader->epoll_fd, EPOLL_CTL_DEL, ready[i].data.fd, NULL);
		if (!--reader->nr_live)
			eventfd_write(reader->exit_fd, 1);
	}
}

static void *run_drainer(void *data)
{
	struct reader *reader = data;
	struct pollfd stop = { .fd = reader->stop_fd, .events = POLLIN };

	do {
		wait_for_records(reader);
		g_mutex_lock(&reader->lock);
		run_round(reader);
		g_mutex_unlock(&reader->lock);
	} while (poll(&stop, 1, MIN_DELAY_MS) <= 0);
	return NULL;
}

static void handle_records(struct reader *reader, GPtrArray *records)
{
	for (size_t i = 0; i < records->len; i++) {
		const struct record *record = records->pdata[i];

		reader->handle(record, reader->data);
		if (record->type == RECORD_SAMPLE)
			g_atomic_pointer_add(&reader->queued, -(gssize)record->size);
	}
	g_ptr_array_unref(records);
}

static void *run_worker(void *data)
{
	struct reader *reader = data;

	for (;;) {
		g_autofree struct job *job = g_async_queue_pop(reader->jobs);

		if (job->records) {
			handle_records(reader, job->records);
		} else if (job->call) {
			job->call(reader->data);
			g_async_queue_push(reader->finished_calls, reader);
		} else {
			return NULL;
		}
	}
}

static bool watch(struct reader *reader, int fd)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = fd };

	return !epoll_ctl(reader->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

/* Any event of a ring may be the last that is alive to tell of it, so all are watched. */
static bool watch_set(struct reader *reader, const struct event_set *set)
{
	for (size_t i = 0; i < set->fds->len; i++) {
		if (!watch(reader, g_array_index(set->fds, int, i)))
			return false;
	}
	reader->nr_live += set->fds->len;
	return true;
}

static bool start_threads(struct reader *reader, GError **error)
{
	if (reader->epoll_fd < 0 || reader->stop_fd < 0 || reader->exit_fd < 0 ||
	    !watch(reader, reader->stop_fd) || !watch_set(reader, &reader->events->samplers) ||
	    !watch_set(reader, &reader->events->trackers))
		return error_fail(error, "cannot wait for perf events: %s", g_strerror(errno));
	reader->worker = g_thread_try_new("profctl-worker", run_worker, reader, error);
	if (reader->worker)
		reader->drainer = g_thread_try_new("profctl-drainer", run_drainer, reader, error);
	return reader->drainer;
}

struct reader *reader_start(struct events *events, reader_record_fn handle, void *data,
			    GError **error)
{
	struct reader *reader = g_new(struct reader, 1);

	*reader = (struct reader){
		.events = events,
		.handle = handle,
		.data = data,
		.jobs = g_async_queue_new(),
		.finished_calls = g_async_queue_new(),
		.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
		.stop_fd = eventfd(0, EFD_CLOEXEC),
		.exit_fd = eventfd(0, EFD_CLOEXEC),
		.held = g_ptr_array_new_with_free_func(g_free),
	};
	g_mutex_init(&reader->lock);
	if (!start_threads(reader, error))
		g_clear_pointer(&reader, reader_stop);
	return reader;
}

void reader_stop(struct reader *reader)
{
	if (!reader)
		return;
	if (reader->drainer) {
		eventfd_write(reader->stop_fd, 1);
		g_thread_join(reader->drainer);
	}
	if (reader->worker) {
		submit(reader, (struct job){});
		g_thread_join(reader->worker);
	}
	close(reader->exit_fd);
	close(reader->stop_fd);
	close(reader->epoll_fd);
	g_ptr_array_unref(reader->held);
	g_async_queue_unref(reader->finished_calls);
	g_async_queue_unref(reader->jobs);
	g_mutex_clear(&reader->lock);
	g_free(reader);
}

void reader_call(struct reader *reader, reader_call_fn call, struct reader_totals *totals)
{
	g_mutex_lock(&reader->lock);
	run_round(reader);
	if (totals) {
		*totals = reader->totals;
		totals->events = events_read_totals(reader->events);
	}
	submit(reader, (struct job){ .call = call });
	g_mutex_unlock(&reader->lock);
	g_async_queue_pop(reader->finished_calls);
}

uint64_t reader_samples(struct reader *reader)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->lock);

	return reader->totals.samples;
}

int reader_exit_fd(const struct reader *reader)
{
	return reader->exit_fd;
}
