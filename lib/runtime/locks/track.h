/* SPDX-License-Identifier: MIT */
/* What the hooks tell about the calling thread. All of these keep errno. */
#ifndef LOCKS_TRACK_H
#define LOCKS_TRACK_H

#include <pthread.h>

#include "events/events.h"
#include "locks/format.h"

/* In the kind of a glibc mutex. Other processes would number a shared one differently. */
#define MUTEX_ROBUST 16
#define MUTEX_SHARED 128

struct lock_use order_identify_mutex(pthread_mutex_t *mutex);
struct lock_use order_identify_rwlock(pthread_rwlock_t *rwlock, enum lock_kind kind);

/* Before a call that could wait for ever, so that a real deadlock is on record too. */
void order_want(struct lock_use lock, const void *caller);
void order_hold(struct lock_use lock);
/* Returns whether it was known to be held. */
bool order_release(const void *address);

struct lock_wait {
	struct lock_site *site;
	uint64_t since_ns;
};

struct lock_wait wait_begin(enum lock_kind kind, const void *caller);
void wait_end(const struct lock_wait *wait);
/* Before wait_end(), for a call that turns out not to have waited. */
void wait_withdraw(struct lock_wait *wait);

/* A wait that lasts to the end of the block. A thread may be cancelled inside it. */
#define WAIT_IN_BLOCK(name, kind) \
	struct lock_wait name __attribute__((cleanup(wait_end))) = wait_begin(kind, EVENTS_CALLER)

/* The value of @call, as a wait. */
#define WAITED(kind, call)                  \
	({                                  \
		WAIT_IN_BLOCK(wait_, kind); \
		call;                       \
	})

#define NS_PER_SECOND 1000000000

/* Otherwise a call may have to fail, even though its lock is free. */
static inline bool is_valid_deadline(clockid_t clock, const struct timespec *deadline)
{
	return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && deadline &&
	       deadline->tv_nsec >= 0 && deadline->tv_nsec < NS_PER_SECOND;
}

#endif
