// SPDX-License-Identifier: MIT
#include "perf/pump.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf/priority.h"

/* A round is due this often, as what /proc says of a process or a module soon goes stale. */
#define MAX_DELAY_MS 100
/* The stack of a wait may have to be read from there too, before that ends. */
#define MAX_WAITS_DELAY_MS 10
/* A storm of new processes gets no more rounds than this allows. */
#define MIN_DELAY_MS 1
#define HEARTBEAT_NS 500000000
#define MAX_READY 64
/* Samples may always fill this much of the queue, however small the budget. */
#define MIN_QUEUE (1 << 20)
/* 15 MiB, in blocks that are too small for malloc() to map singly. */
#define RESERVED_BLOCKS 128
#define RESERVED_BLOCK_SIZE (120 << 10)

/* What the worker is given. One with neither field ends it. */
struct job {
	GPtrArray *records;
	pump_call_fn call;
};

/* What the drainer is asked for. One without a call ends it. */
struct request {
	pump_call_fn call;
	struct pump_totals *totals;
};

struct pump {
	struct events *events;
	struct describer *describer;
	pump_record_fn handle;
	void *data;
	GThread *drainer, *worker;
	GAsyncQueue *jobs, *finished_calls;
	/* Records go back to the drainer to be freed, or the worker would take its malloc() lock. */
	GAsyncQueue *handled;
	/* Written before @request_fd is, and then left alone until it has been served. */
	struct request request;
	int epoll_fd, request_fd, exit_fd, hurry_fd;
	pid_t owner_tid;

	/* Atomic. The first is 0 until the worker has started. */
	pid_t worker_tid;
	gssize queued; /* bytes of samples on their way to the worker */
	gsize samples;

	/* The rest is the drainer's. */
	size_t nr_live; /* events whose thread, or one that descends from it, is alive */
	GPtrArray *held; /* records that are younger than the last round */
	uint64_t last_heartbeat;
	uint64_t unqueued[RECORD_SWITCH + 1];
	bool is_real_time;
	int nice; /* of the other two threads */
};

static bool times_waits(const struct pump *pump)
{
	return pump->events->sets[EVENTS_SWITCHES].nr_rings;
}

static void submit(struct pump *pump, struct job job)
{
	g_async_queue_push(pump->jobs, g_memdup2(&job, sizeof(job)));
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

/* Returns what there is room for of @record, which it takes over. */
static struct record *admit(struct pump *pump, struct record *record)
{
	gssize room = MAX((gssize)pump->events->config->memory / 2, MIN_QUEUE);
	gssize queued = (gssize)g_atomic_pointer_get(&pump->queued);

	if (!record_is_of_cpu(record))
		return record;
	/* The stacks of waits give way first, then those of samples, and the times of waits last. */
	if (record->type == RECORD_SAMPLE) {
		g_atomic_pointer_add(&pump->samples, 1);
		if (record->sample.stack_size && queued > room - room / 4)
			record = record_shed_stack(record);
	} else {
		room = record->type == RECORD_SWITCH ? room * 2 : room / 2;
	}
	if (queued > room) {
		pump->unqueued[record->type]++;
		g_free(record);
		return NULL;
	}
	g_atomic_pointer_add(&pump->queued, record->size);
	return record;
}

/*
 * The worker has to keep up with the samples, and the owner to end the recording on time. This
 * comes first in each round: before Linux 6.4 a page fault takes the mmap_lock, and if a new crowd
 * has preempted the worker with that, the drainer would wait with nobody left to raise the worker.
 */
static void adapt_to_crowd(struct pump *pump)
{
	pid_t worker = g_atomic_int_get(&pump->worker_tid);
	int nice = priority_among_crowd(pump->events->config->usual_nice);

	if (!worker || nice == pump->nice)
		return;
	priority_set(worker, nice);
	priority_set(pump->owner_tid, nice);
	pump->nice = nice;
}

/*
 * Whatever led to a record was in its ring before that record's time. So those up to a time taken
 * before the rings are read lack nothing that they depend on, and the others wait a round.
 */
static void run_round(struct pump *pump)
{
	uint64_t horizon = clock_ns(CLOCK_MONOTONIC);
	g_autoptr(GPtrArray) due = g_ptr_array_new_with_free_func(g_free);
	GPtrArray *held = pump->held;
	guint count;

	/* The sort is stable, so of two with one time, a thread's stack comes before its switch. */
	for (enum event_kind kind = 0; kind < NR_EVENT_KINDS; kind++)
		drain_set(&pump->events->sets[kind], held);
	g_ptr_array_sort(held, compare_times);
	for (count = 0; count < held->len; count++) {
		struct record *record = held->pdata[count];

		if (record->time > horizon)
			break;
		held->pdata[count] = NULL;
		if (record->type == RECORD_EXEC)
			describer_expect(pump->describer, record);
		record = admit(pump, record);
		if (record)
			g_ptr_array_add(due, record);
	}
	g_ptr_array_remove_range(held, 0, count);
	if (horizon - pump->last_heartbeat >= HEARTBEAT_NS) {
		g_ptr_array_add(due, record_new(RECORD_HEARTBEAT, horizon, 0));
		pump->last_heartbeat = horizon;
	} else if (times_waits(pump)) {
		g_ptr_array_add(due, record_new(RECORD_ROUND, horizon, 0));
	}
	if (due->len)
		submit(pump, (struct job){ .records = g_steal_pointer(&due) });
}

static void wait_for_records(struct pump *pump)
{
	struct epoll_event ready[MAX_READY];
	int count = epoll_wait(pump->epoll_fd, ready, MAX_READY,
			       times_waits(pump) ? MAX_WAITS_DELAY_MS : MAX_DELAY_MS);

	for (int i = 0; i < count; i++) {
		if (!(ready[i].events & EPOLLHUP))
			continue;
		epoll_ctl(pump->epoll_fd, EPOLL_CTL_DEL, ready[i].data.fd, NULL);
		if (!--pump->nr_live)
			eventfd_write(pump->exit_fd, 1);
	}
}

static void free_handled(struct pump *pump)
{
	GPtrArray *records;

	while ((records = g_async_queue_try_pop(pump->handled)))
		g_ptr_array_unref(records);
}

static void serve_request(struct pump *pump)
{
	struct pump_totals *totals = pump->request.totals;

	if (totals) {
		*totals = (struct pump_totals){
			.events = events_read_totals(pump->events),
			.samples = pump_samples(pump),
			.unqueued = pump->unqueued[RECORD_SAMPLE],
			.is_real_time = pump->is_real_time,
		};
		totals->events.lost_stops += pump->unqueued[RECORD_STOP];
		totals->events.lost_switches += pump->unqueued[RECORD_SWITCH];
	}
	submit(pump, (struct job){ .call = pump->request.call });
}

/*
 * malloc() grows and trims a thread's heap by system calls that need the mmap_lock, and in a crowd
 * the worker can be preempted with that for longer than a ring lasts. So the heap is grown once, and
 * the block that is returned keeps it from being trimmed. Only a page of each block is touched.
 */
static void *reserve_heap(void)
{
	void *blocks[RESERVED_BLOCKS];

	for (size_t i = 0; i < RESERVED_BLOCKS; i++)
		blocks[i] = g_malloc(RESERVED_BLOCK_SIZE);
	for (size_t i = 0; i < RESERVED_BLOCKS - 1; i++)
		g_free(blocks[i]);
	return blocks[RESERVED_BLOCKS - 1];
}

static void *run_drainer(void *data)
{
	struct pump *pump = data;
	struct pollfd request = { .fd = pump->request_fd, .events = POLLIN };
	G_GNUC_UNUSED g_autofree void *heap_top = NULL;

	pump->is_real_time = priority_make_real_time();
	if (pump->is_real_time)
		heap_top = reserve_heap();
	for (;; poll(&request, 1, MIN_DELAY_MS)) {
		eventfd_t is_asked = 0;

		wait_for_records(pump);
		eventfd_read(pump->hurry_fd, &(eventfd_t){ 0 });
		eventfd_read(pump->request_fd, &is_asked);
		if (is_asked && !pump->request.call)
			return NULL;
		adapt_to_crowd(pump);
		free_handled(pump);
		run_round(pump);
		if (is_asked)
			serve_request(pump);
	}
}

static void handle_records(struct pump *pump, GPtrArray *records)
{
	for (size_t i = 0; i < records->len; i++) {
		const struct record *record = records->pdata[i];

		pump->handle(record, pump->data);
		if (record_is_of_cpu(record))
			g_atomic_pointer_add(&pump->queued, -(gssize)record->size);
	}
	g_async_queue_push(pump->handled, records);
}

static void *run_worker(void *data)
{
	struct pump *pump = data;

	g_atomic_int_set(&pump->worker_tid, gettid());
	for (;;) {
		g_autofree struct job *job = g_async_queue_pop(pump->jobs);

		if (job->records) {
			handle_records(pump, job->records);
		} else if (job->call) {
			job->call(pump->data);
			g_async_queue_push(pump->finished_calls, pump);
		} else {
			return NULL;
		}
	}
}

static bool watch(struct pump *pump, int fd)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = fd };

	return !epoll_ctl(pump->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

/* Any event of a ring may be the last that is alive to tell of it, so all are watched. */
static bool watch_events(struct pump *pump)
{
	for (enum event_kind kind = 0; kind < NR_EVENT_KINDS; kind++) {
		const GArray *fds = pump->events->sets[kind].fds;

		for (size_t i = 0; i < fds->len; i++) {
			if (!watch(pump, g_array_index(fds, int, i)))
				return false;
		}
		pump->nr_live += kind == EVENTS_OUTSIDE_WAKINGS ? 0 : fds->len;
	}
	return true;
}

static bool start_threads(struct pump *pump, GError **error)
{
	if (pump->epoll_fd < 0 || pump->request_fd < 0 || pump->exit_fd < 0 ||
	    !watch(pump, pump->request_fd) || !watch(pump, pump->hurry_fd) || !watch_events(pump))
		return error_fail(error, "cannot wait for perf events: %s", g_strerror(errno));
	pump->worker = g_thread_try_new("profctl-worker", run_worker, pump, error);
	if (pump->worker)
		pump->drainer = g_thread_try_new("profctl-drainer", run_drainer, pump, error);
	return pump->drainer;
}

struct pump *pump_start(struct events *events, int hurry_fd, struct describer *describer,
			pump_record_fn handle, void *data, GError **error)
{
	struct pump *pump = g_new(struct pump, 1);

	*pump = (struct pump){
		.events = events,
		.describer = describer,
		.handle = handle,
		.data = data,
		.jobs = g_async_queue_new(),
		.finished_calls = g_async_queue_new(),
		.handled = g_async_queue_new_full((GDestroyNotify)g_ptr_array_unref),
		.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
		.request_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.exit_fd = eventfd(0, EFD_CLOEXEC),
		.hurry_fd = hurry_fd,
		.owner_tid = gettid(),
		.held = g_ptr_array_new_with_free_func(g_free),
		.nice = priority_get(0),
	};
	if (!start_threads(pump, error))
		g_clear_pointer(&pump, pump_stop);
	return pump;
}

static void ask_drainer(struct pump *pump, struct request request)
{
	pump->request = request;
	eventfd_write(pump->request_fd, 1);
}

void pump_stop(struct pump *pump)
{
	if (!pump)
		return;
	if (pump->drainer) {
		ask_drainer(pump, (struct request){});
		g_thread_join(pump->drainer);
	}
	if (pump->worker) {
		submit(pump, (struct job){});
		g_thread_join(pump->worker);
	}
	close(pump->exit_fd);
	close(pump->request_fd);
	close(pump->epoll_fd);
	g_ptr_array_unref(pump->held);
	g_async_queue_unref(pump->finished_calls);
	g_async_queue_unref(pump->jobs);
	g_async_queue_unref(pump->handled);
	g_free(pump);
}

void pump_call(struct pump *pump, pump_call_fn call, struct pump_totals *totals)
{
	ask_drainer(pump, (struct request){ call, totals });
	g_async_queue_pop(pump->finished_calls);
}

uint64_t pump_samples(struct pump *pump)
{
	return (gsize)g_atomic_pointer_get(&pump->samples);
}

int pump_exit_fd(const struct pump *pump)
{
	return pump->exit_fd;
}
