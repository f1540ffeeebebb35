// SPDX-License-Identifier: MIT
/*
 * The malloc family. C++'s operator new, strdup() and reallocarray() all come through here, so they
 * are left as they are, with their exceptions and handlers.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <unistd.h>

#include "events/events.h"
#include "heap/account.h"

/* Of /proc/self/task with one thread: itself, its parent's entry, and the thread. */
#define LINKS_WHEN_ALONE 3

typedef void release_fn(void);

/* What libc and libstdc++ offer to leak checkers: they free the memory that they keep for good. */
release_fn release_libc __asm__("__libc_freeres") __attribute__((weak));
release_fn release_libstdcxx __asm__("_ZN9__gnu_cxx9__freeresEv") __attribute__((weak));

static bool is_releasing, has_looked_up, has_forked_among_threads;

static __always_inline void *allocated(void *address, size_t size, const void *caller)
{
	/*
	 * dlsym() frees the message of its last failure, so by then free() must not need it. That may
	 * be before our constructor, but not before the first allocation.
	 */
	if (__builtin_expect(!has_looked_up, 0)) {
		has_looked_up = true;
		events_look_up_all();
	}
	if (address)
		account_allocation(address, size, caller);
	/* The caller's frame is needed until here, which a tail call would not respect. */
	__asm__ volatile("" : : "r"(caller));
	return address;
}

EVENTS_EXPORT void *malloc(size_t size)
{
	return allocated(EVENTS_NEXT(malloc)(size), size, EVENTS_CALLER);
}

EVENTS_EXPORT void *calloc(size_t nmemb, size_t size)
{
	return allocated(EVENTS_NEXT(calloc)(nmemb, size), nmemb * size, EVENTS_CALLER);
}

EVENTS_EXPORT void *realloc(void *ptr, size_t size)
{
	struct block old = account_detach(ptr);
	void *moved = EVENTS_NEXT(realloc)(ptr, size);

	account_settle(old, moved || !size);
	return allocated(moved, size, EVENTS_CALLER);
}

EVENTS_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	return allocated(EVENTS_NEXT(aligned_alloc)(alignment, size), size, EVENTS_CALLER);
}

EVENTS_EXPORT void *memalign(size_t alignment, size_t size)
{
	return allocated(EVENTS_NEXT(memalign)(alignment, size), size, EVENTS_CALLER);
}

EVENTS_EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int failure = EVENTS_NEXT(posix_memalign)(memptr, alignment, size);

	if (!failure)
		allocated(*memptr, size, EVENTS_CALLER);
	return failure;
}

EVENTS_EXPORT void *valloc(size_t size)
{
	return allocated(EVENTS_NEXT(valloc)(size), size, EVENTS_CALLER);
}

EVENTS_EXPORT void *pvalloc(size_t size)
{
	return allocated(EVENTS_NEXT(pvalloc)(size), size, EVENTS_CALLER);
}

EVENTS_EXPORT void free(void *ptr)
{
	account_free(ptr);
	/* At exit the heap may be in any state, as in a signal handler, and need not be touched. */
	if (!is_releasing)
		EVENTS_NEXT(free)(ptr);
}

static bool is_alone(void)
{
	struct stat tasks;

	/* A chroot may have no /proc. */
	if (stat("/proc/self/task", &tasks))
		return __libc_single_threaded;
	return tasks.st_nlink == LINKS_WHEN_ALONE;
}

/* So that stdio's buffers and the like are not called leaks. Another thread might still use them. */
static void release_runtime_memory(void *unused)
{
	/* The child of a vfork would release its parent's. */
	if (!journal_is_own(journal_open()))
		return;
	if (has_forked_among_threads || !is_alone())
		return;
	is_releasing = true;
	if (release_libstdcxx)
		release_libstdcxx();
	if (release_libc)
		release_libc();
}

/* In the child, a lock that releasing takes may be held by a thread that is not there. */
static void note_fork(void)
{
	has_forked_among_threads |= !__libc_single_threaded;
}

static void plan_release(void)
{
	static bool is_planned;

	if (!is_planned)
		events_after_destructors(release_runtime_memory);
	is_planned = true;
}

/* Handlers run last to first, and another library's constructor may come before ours. */
EVENTS_EXPORT int on_exit(void (*func)(int, void *), void *arg)
{
	plan_release();
	return EVENTS_NEXT(on_exit)(func, arg);
}

__attribute__((constructor)) static void start(void)
{
	plan_release();
	pthread_atfork(NULL, NULL, note_fork);
}
