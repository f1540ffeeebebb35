// SPDX-License-Identifier: MIT
/*
 * Which thread has which track. Tracks and their trees are handed on from threads that end, so
 * memory follows the threads that run at once, not all there have been.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "calls/track.h"

struct track_memory {
	struct track track;
	struct node *cache[1 << TRACK_CACHE_BITS];
	struct call stack[TRACK_DEPTH + 1];
};

struct track_process *track_process;
EVENTS_TLS struct track *track_own;
bool track_logs_calls, track_logs_blocks;

static pthread_key_t exit_key;
/* Set while a thread gets its track, which may call instrumented code, and for good if it failed. */
static EVENTS_TLS bool unavailable;

static void release(void *unused)
{
	struct track *track = track_own ? track_get() : NULL;

	if (!track)
		return;
	track_clear(track);
	track_own = NULL;
	__atomic_store_n(&track->taken, false, __ATOMIC_RELEASE);
}

static void setup(void)
{
	if (pthread_key_create(&exit_key, release))
		return;
	track_logs_blocks = log_setup();
	track_logs_calls = track_logs_blocks && track_level_is_full();
	track_process = journal_map_private(sizeof(*track_process));
}

static struct track *take_idle(void)
{
	struct track *track = __atomic_load_n(&track_process->tracks, __ATOMIC_ACQUIRE);

	while (track && (__atomic_load_n(&track->taken, __ATOMIC_RELAXED) ||
			 __atomic_exchange_n(&track->taken, true, __ATOMIC_ACQUIRE)))
		track = track->next;
	return track;
}

/* Not from journal_map_private(): the child of a fork goes on with the calls that are open. */
static struct track *map_track(void)
{
	struct track_memory *memory = mmap(NULL, sizeof(*memory), PROT_READ | PROT_WRITE,
					   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED) {
		journal_warn(
			"A thread's calls were not recorded: there was no memory for its stack.");
		return NULL;
	}
	/* Only its first pages are used, as a rule. */
	madvise(memory, sizeof(*memory), MADV_NOHUGEPAGE);
	memory->track = (struct track){
		.top = memory->stack,
		.stack = memory->stack,
		.last = &memory->stack[TRACK_DEPTH],
		.cache = memory->cache,
		.taken = true,
	};
	return &memory->track;
}

static void enlist(struct track *track)
{
	track->generation = journal_generation();
	__atomic_store_n(&track_process->generation, track->generation, __ATOMIC_RELAXED);
	track->next = __atomic_load_n(&track_process->tracks, __ATOMIC_RELAXED);
	while (!__atomic_compare_exchange_n(&track_process->tracks, &track->next, track, true,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		;
}

static struct track *acquire(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct track *track = track_own;

	track_own = NULL;
	pthread_once(&once, setup);
	if (!track_process || !journal_open())
		return NULL;
	track = track ?: take_idle() ?: map_track();
	if (!track)
		return NULL;
	if (track->generation != journal_generation()) {
		if (!track_plant(track, events_thread_label()))
			return NULL;
		enlist(track);
	} else {
		track->log = (struct log){};
		track->signal_stack_size = 0;
		if (events_thread_label() && !track_plant(track, events_thread_label()))
			return NULL;
	}
	pthread_setspecific(exit_key, track);
	return track;
}

struct track *track_start(void)
{
	int saved_errno = errno;
	sigset_t all, before;

	if (unavailable)
		return NULL;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	unavailable = true;
	track_own = acquire();
	unavailable = !track_own;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = saved_errno;
	return track_own;
}
