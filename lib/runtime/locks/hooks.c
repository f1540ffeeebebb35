// SPDX-License-Identifier: MIT
/* A lock is first tried. Only if that fails is there a wait, and a stack worth finding. */
#include <errno.h>

#include "locks/track.h"

#define NS_PER_SECOND 1000000000
/* The unversioned name may give the condition variables of glibc 2.2. */
#define CONDITION_VERSION "GLIBC_2.3.2"

/* The value of @call, as a wait. A thread may be cancelled inside it. */
#define WAITED(kind, call)                                                                    \
	({                                                                                    \
		const struct lock_wait wait_                                                  \
			__attribute__((cleanup(wait_end))) = wait_begin(kind, EVENTS_CALLER); \
		call;                                                                         \
	})

__attribute__((constructor)) static void start(void)
{
	events_look_up_all();
}

static bool is_held(int result)
{
	return !result || result == EOWNERDEAD;
}

static int took(struct lock_use lock, int result)
{
	if (is_held(result))
		order_hold(lock);
	return result;
}

/* Whether a try has given the answer that the call itself would. */
static bool is_final(int result)
{
	return is_held(result) || result == ENOTRECOVERABLE;
}

/* Otherwise the call may have to fail, even though the lock is free. */
static bool is_valid(clockid_t clock, const struct timespec *deadline)
{
	return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && deadline &&
	       deadline->tv_nsec >= 0 && deadline->tv_nsec < NS_PER_SECOND;
}

#define TAKE(lock, attempt, call)                                                    \
	({                                                                           \
		const struct lock_use taken_ = (lock);                               \
		int tried_ = (attempt);                                              \
		took(taken_, is_final(tried_) ? tried_ : WAITED(taken_.kind, call)); \
	})

/* glibc's trylock leaves a robust mutex locked when it finds it beyond recovery. */
static int try_mutex(pthread_mutex_t *mutex)
{
	if (mutex->__data.__kind & MUTEX_ROBUST)
		return EVENTS_NEXT(pthread_mutex_timedlock)(mutex, &(struct timespec){});
	return EVENTS_NEXT(pthread_mutex_trylock)(mutex);
}

static int try_rwlock(pthread_rwlock_t *rwlock, enum lock_kind kind)
{
	return kind == LOCK_KIND_READ ? EVENTS_NEXT(pthread_rwlock_tryrdlock)(rwlock) :
					EVENTS_NEXT(pthread_rwlock_trywrlock)(rwlock);
}

EVENTS_EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	struct lock_use lock = order_identify_mutex(mutex);

	order_want(lock, EVENTS_CALLER);
	return TAKE(lock, try_mutex(mutex), EVENTS_NEXT(pthread_mutex_lock)(mutex));
}

EVENTS_EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	return took(order_identify_mutex(mutex), EVENTS_NEXT(pthread_mutex_trylock)(mutex));
}

EVENTS_EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime)
{
	return TAKE(order_identify_mutex(mutex), try_mutex(mutex),
		    EVENTS_NEXT(pthread_mutex_timedlock)(mutex, abstime));
}

EVENTS_EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid,
					  const struct timespec *abstime)
{
	return TAKE(order_identify_mutex(mutex),
		    is_valid(clockid, abstime) ? try_mutex(mutex) : EINVAL,
		    EVENTS_NEXT(pthread_mutex_clocklock)(mutex, clockid, abstime));
}

EVENTS_EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	order_release(mutex);
	return EVENTS_NEXT(pthread_mutex_unlock)(mutex);
}

#define RWLOCK_HOOKS(mode, kind)                                                                   \
	EVENTS_EXPORT int pthread_rwlock_##mode(pthread_rwlock_t *rwlock)                          \
	{                                                                                          \
		struct lock_use lock = order_identify_rwlock(rwlock, kind);                        \
		order_want(lock, EVENTS_CALLER);                                                   \
		return TAKE(lock, try_rwlock(rwlock, kind),                                        \
			    EVENTS_NEXT(pthread_rwlock_##mode)(rwlock));                           \
	}                                                                                          \
	EVENTS_EXPORT int pthread_rwlock_try##mode(pthread_rwlock_t *rwlock)                       \
	{                                                                                          \
		return took(order_identify_rwlock(rwlock, kind), try_rwlock(rwlock, kind));        \
	}                                                                                          \
	EVENTS_EXPORT int pthread_rwlock_timed##mode(pthread_rwlock_t *rwlock,                     \
						     const struct timespec *abstime)               \
	{                                                                                          \
		return TAKE(order_identify_rwlock(rwlock, kind),                                   \
			    is_valid(CLOCK_REALTIME, abstime) ? try_rwlock(rwlock, kind) : EINVAL, \
			    EVENTS_NEXT(pthread_rwlock_timed##mode)(rwlock, abstime));             \
	}                                                                                          \
	EVENTS_EXPORT int pthread_rwlock_clock##mode(pthread_rwlock_t *rwlock, clockid_t clockid,  \
						     const struct timespec *abstime)               \
	{                                                                                          \
		return TAKE(order_identify_rwlock(rwlock, kind),                                   \
			    is_valid(clockid, abstime) ? try_rwlock(rwlock, kind) : EINVAL,        \
			    EVENTS_NEXT(pthread_rwlock_clock##mode)(rwlock, clockid, abstime));    \
	}

RWLOCK_HOOKS(rdlock, LOCK_KIND_READ)
RWLOCK_HOOKS(wrlock, LOCK_KIND_WRITE)

EVENTS_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *rwlock)
{
	order_release(rwlock);
	return EVENTS_NEXT(pthread_rwlock_unlock)(rwlock);
}

/* The mutex is given up and taken again, so it then comes after all else that the thread holds. */
static void retake(pthread_mutex_t *mutex, const void *caller)
{
	struct lock_use lock = order_identify_mutex(mutex);

	if (order_release(mutex)) {
		order_want(lock, caller);
		order_hold(lock);
	}
}

EVENTS_EXPORT int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex)
{
	retake(mutex, EVENTS_CALLER);
	return WAITED(LOCK_KIND_CONDITION,
		      EVENTS_NEXT_VERSION(pthread_cond_wait, CONDITION_VERSION)(cond, mutex));
}

EVENTS_EXPORT int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
					 const struct timespec *abstime)
{
	retake(mutex, EVENTS_CALLER);
	return WAITED(LOCK_KIND_CONDITION,
		      EVENTS_NEXT_VERSION(pthread_cond_timedwait, CONDITION_VERSION)(cond, mutex,
										     abstime));
}

EVENTS_EXPORT int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
					 clockid_t clock_id, const struct timespec *abstime)
{
	retake(mutex, EVENTS_CALLER);
	return WAITED(LOCK_KIND_CONDITION,
		      EVENTS_NEXT(pthread_cond_clockwait)(cond, mutex, clock_id, abstime));
}
