// SPDX-License-Identifier: MIT
/* A lock is first tried. Only if that fails is there a wait, and a stack worth finding. */
#include <errno.h>
#include <threads.h>

#include "arch/cpu.h"
#include "locks/track.h"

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
		    is_valid_deadline(clockid, abstime) ? try_mutex(mutex) : EINVAL,
		    EVENTS_NEXT(pthread_mutex_clocklock)(mutex, clockid, abstime));
}

EVENTS_EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	order_release(mutex);
	return EVENTS_NEXT(pthread_mutex_unlock)(mutex);
}

#define RWLOCK_HOOKS(mode, kind)                                                                  \
	EVENTS_EXPORT int pthread_rwlock_##mode(pthread_rwlock_t *rwlock)                         \
	{                                                                                         \
		struct lock_use lock = order_identify_rwlock(rwlock, kind);                       \
		order_want(lock, EVENTS_CALLER);                                                  \
		return TAKE(lock, try_rwlock(rwlock, kind),                                       \
			    EVENTS_NEXT(pthread_rwlock_##mode)(rwlock));                          \
	}                                                                                         \
	EVENTS_EXPORT int pthread_rwlock_try##mode(pthread_rwlock_t *rwlock)                      \
	{                                                                                         \
		return took(order_identify_rwlock(rwlock, kind), try_rwlock(rwlock, kind));       \
	}                                                                                         \
	EVENTS_EXPORT int pthread_rwlock_timed##mode(pthread_rwlock_t *rwlock,                    \
						     const struct timespec *abstime)              \
	{                                                                                         \
		return TAKE(order_identify_rwlock(rwlock, kind),                                  \
			    is_valid_deadline(CLOCK_REALTIME, abstime) ?                          \
				    try_rwlock(rwlock, kind) :                                    \
				    EINVAL,                                                       \
			    EVENTS_NEXT(pthread_rwlock_timed##mode)(rwlock, abstime));            \
	}                                                                                         \
	EVENTS_EXPORT int pthread_rwlock_clock##mode(pthread_rwlock_t *rwlock, clockid_t clockid, \
						     const struct timespec *abstime)              \
	{                                                                                         \
		return TAKE(order_identify_rwlock(rwlock, kind),                                  \
			    is_valid_deadline(clockid, abstime) ? try_rwlock(rwlock, kind) :      \
								  EINVAL,                         \
			    EVENTS_NEXT(pthread_rwlock_clock##mode)(rwlock, clockid, abstime));   \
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
		      EVENTS_NEXT_VERSION(pthread_cond_wait, ARCH_CONDITION_VERSION)(cond, mutex));
}

EVENTS_EXPORT int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
					 const struct timespec *abstime)
{
	retake(mutex, EVENTS_CALLER);
	return WAITED(LOCK_KIND_CONDITION,
		      EVENTS_NEXT_VERSION(pthread_cond_timedwait,
					  ARCH_CONDITION_VERSION)(cond, mutex, abstime));
}

EVENTS_EXPORT int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
					 clockid_t clock_id, const struct timespec *abstime)
{
	retake(mutex, EVENTS_CALLER);
	return WAITED(LOCK_KIND_CONDITION,
		      EVENTS_NEXT(pthread_cond_clockwait)(cond, mutex, clock_id, abstime));
}

/* In glibc, C11's types are those of pthreads, but its calls do not pass through the hooks above. */
static pthread_mutex_t *as_pthread(mtx_t *mutex)
{
	_Static_assert(!thrd_success, "took() goes by zero");
	return (pthread_mutex_t *)mutex;
}

EVENTS_EXPORT int mtx_lock(mtx_t *mutex)
{
	struct lock_use lock = order_identify_mutex(as_pthread(mutex));

	order_want(lock, EVENTS_CALLER);
	return TAKE(lock, EVENTS_NEXT(mtx_trylock)(mutex), EVENTS_NEXT(mtx_lock)(mutex));
}

EVENTS_EXPORT int mtx_trylock(mtx_t *mutex)
{
	return took(order_identify_mutex(as_pthread(mutex)), EVENTS_NEXT(mtx_trylock)(mutex));
}

EVENTS_EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *time_point)
{
	return TAKE(order_identify_mutex(as_pthread(mutex)), EVENTS_NEXT(mtx_trylock)(mutex),
		    EVENTS_NEXT(mtx_timedlock)(mutex, time_point));
}

EVENTS_EXPORT int mtx_unlock(mtx_t *mutex)
{
	order_release(mutex);
	return EVENTS_NEXT(mtx_unlock)(mutex);
}

EVENTS_EXPORT int cnd_wait(cnd_t *cond, mtx_t *mutex)
{
	retake(as_pthread(mutex), EVENTS_CALLER);
	return WAITED(LOCK_KIND_CONDITION, EVENTS_NEXT(cnd_wait)(cond, mutex));
}

EVENTS_EXPORT int cnd_timedwait(cnd_t *cond, mtx_t *mutex, const struct timespec *time_point)
{
	retake(as_pthread(mutex), EVENTS_CALLER);
	return WAITED(LOCK_KIND_CONDITION, EVENTS_NEXT(cnd_timedwait)(cond, mutex, time_point));
}
