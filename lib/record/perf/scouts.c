// SPDX-License-Identifier: MIT
#include "perf/scouts.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf/priority.h"
#include "perf/walk.h"

/* How long after a sample the worker waits for its scout. */
#define PATIENCE_NS 2000000
#define WAIT_US 50

struct scout {
	struct scouts *scouts;
	const struct ring *ring;
	GThread *thread;
	/* struct scouted, from the scout to the worker, who keeps the next in @ahead. */
	GAsyncQueue *results;
	struct scouted *ahead;
	/* Atomic. The first is 0 until the thread is ready for its signal. */
	pid_t tid;
	uint64_t done_until;
};

struct scouts {
	struct sampler *sampler;
	const struct event_set *set;
	/* Atomic. */
	int is_stopping;
	size_t count;
	struct scout list[];
};

static sigset_t wake_signal(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGIO);
	return signals;
}

static void take_place(struct scout *scout)
{
	size_t size = CPU_ALLOC_SIZE(scout->ring->cpu + 1);
	g_autofree cpu_set_t *cpus = g_malloc0(size);
	sigset_t signals = wake_signal();

	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	CPU_SET_S(scout->ring->cpu, size, cpus);
	sched_setaffinity(0, size, cpus);
	if (!priority_make_real_time())
		priority_make_prompt();
	g_atomic_int_set(&scout->tid, gettid());
}

static void *run_scout(void *data)
{
	struct scout *scout = data;
	struct sampler *sampler = scout->scouts->sampler;
	g_autofree struct perf_event_header *buffer = g_malloc(UINT16_MAX + 1);
	struct walker *walker = walker_new(sampler->config->depth);
	sigset_t signals = wake_signal();
	uint64_t position = 0;

	take_place(scout);
	while (sigwaitinfo(&signals, NULL), !g_atomic_int_get(&scout->scouts->is_stopping)) {
		g_autofree struct record *record = ring_peek(scout->ring, &position, buffer);
		struct scouted *result;
		bool lacks_table = false;

		if (!record)
			continue;
		result = walk_at_once(sampler, walker, record, &lacks_table);
		if (result)
			g_async_queue_push(scout->results, result);
		__atomic_store_n(&scout->done_until, record->time, __ATOMIC_RELEASE);
		if (lacks_table)
			eventfd_write(sampler->hurry_fd, 1);
	}
	walker_free(walker);
	return NULL;
}

/* A ring's own wake-up comes only when it is partly full, but this signal comes for every sample. */
static void direct_signals(const struct scouts *scouts, bool on)
{
	const struct event_set *set = scouts->set;

	for (guint i = 0; i < set->fds->len; i++) {
		const struct scout *scout = &scouts->list[g_array_index(set->ring_numbers, int, i)];
		struct f_owner_ex owner = { F_OWNER_TID, scout->tid };
		int fd = g_array_index(set->fds, int, i);

		if (scout->thread && !fcntl(fd, F_SETOWN_EX, &owner))
			fcntl(fd, F_SETFL, on ? O_ASYNC : 0);
	}
}

struct scouts *scouts_start(struct sampler *sampler, const struct events *events)
{
	const struct event_set *set = &events->sets[EVENTS_SAMPLERS];
	struct scouts *scouts = g_malloc0(sizeof(*scouts) + set->nr_rings * sizeof(*scouts->list));

	*scouts = (struct scouts){ .sampler = sampler, .set = set, .count = set->nr_rings };
	for (size_t i = 0; i < scouts->count; i++) {
		struct scout *scout = &scouts->list[i];

		*scout = (struct scout){ scouts, &set->rings[i],
					 .results = g_async_queue_new_full(g_free) };
		scout->thread = g_thread_try_new("profctl-scout", run_scout, scout, NULL);
	}
	for (size_t i = 0; i < scouts->count; i++) {
		while (scouts->list[i].thread && !g_atomic_int_get(&scouts->list[i].tid))
			g_usleep(WAIT_US);
	}
	direct_signals(scouts, true);
	return scouts;
}

void scouts_stop(struct scouts *scouts)
{
	if (!scouts)
		return;
	direct_signals(scouts, false);
	g_atomic_int_set(&scouts->is_stopping, true);
	for (struct scout *scout = scouts->list; scout < scouts->list + scouts->count; scout++) {
		if (scout->thread) {
			tgkill(getpid(), scout->tid, SIGIO);
			g_thread_join(scout->thread);
		}
		g_free(scout->ahead);
		g_async_queue_unref(scout->results);
	}
	g_free(scouts);
}

static struct scout *scout_of(struct scouts *scouts, uint32_t cpu)
{
	for (size_t i = MIN(cpu + 1, scouts->count); i--;) {
		if (scouts->list[i].ring->cpu == cpu)
			return &scouts->list[i];
	}
	return NULL;
}

struct scouted *scouts_take(struct scouts *scouts, const struct record *record)
{
	struct scout *scout = scouts ? scout_of(scouts, record->cpu) : NULL;

	if (!scout)
		return NULL;
	while (__atomic_load_n(&scout->done_until, __ATOMIC_ACQUIRE) < record->time &&
	       clock_ns(CLOCK_MONOTONIC) < record->time + PATIENCE_NS)
		g_usleep(WAIT_US);
	for (;;) {
		scout->ahead = scout->ahead ?: g_async_queue_try_pop(scout->results);
		if (!scout->ahead || scout->ahead->time > record->time)
			return NULL;
		if (scout->ahead->time == record->time && scout->ahead->tid == record->tid)
			return g_steal_pointer(&scout->ahead);
		g_clear_pointer(&scout->ahead, g_free);
	}
}
