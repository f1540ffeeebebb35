// SPDX-License-Identifier: MIT
/* Waits for what has no holder that we could know, and so takes no part in the order of locks. */
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/sem.h>
#include <sys/syscall.h>

#include "locks/track.h"

/* Newer than the headers of some systems. */
#define SYS_FUTEX_WAIT 455

/* Whether @call, which fails with -1, succeeded. errno stays as it was. */
#define SUCCEEDS(call)                 \
	({                             \
		int saved_ = errno;    \
		int failure_ = (call); \
		errno = saved_;        \
		!failure_;             \
	})

EVENTS_EXPORT int pthread_spin_lock(pthread_spinlock_t *lock)
{
	if (!EVENTS_NEXT(pthread_spin_trylock)(lock))
		return 0;
	return WAITED(LOCK_KIND_SPIN, EVENTS_NEXT(pthread_spin_lock)(lock));
}

/* A wait for a semaphore acts on a pending cancellation, even if it need not block. */
static bool try_semaphore(sem_t *sem)
{
	pthread_testcancel();
	return SUCCEEDS(EVENTS_NEXT(sem_trywait)(sem));
}

EVENTS_EXPORT int sem_wait(sem_t *sem)
{
	if (try_semaphore(sem))
		return 0;
	return WAITED(LOCK_KIND_SEMAPHORE, EVENTS_NEXT(sem_wait)(sem));
}

EVENTS_EXPORT int sem_timedwait(sem_t *sem, const struct timespec *abstime)
{
	if (is_valid_deadline(CLOCK_REALTIME, abstime) && try_semaphore(sem))
		return 0;
	return WAITED(LOCK_KIND_SEMAPHORE, EVENTS_NEXT(sem_timedwait)(sem, abstime));
}

EVENTS_EXPORT int sem_clockwait(sem_t *sem, clockid_t clock, const struct timespec *abstime)
{
	if (is_valid_deadline(clock, abstime) && SUCCEEDS(EVENTS_NEXT(sem_trywait)(sem)))
		return 0;
	return WAITED(LOCK_KIND_SEMAPHORE, EVENTS_NEXT(sem_clockwait)(sem, clock, abstime));
}

/* Whether all operations were done at once. Failing that, none was. */
static bool try_operations(int semid, struct sembuf *sops, size_t nsops)
{
	return SUCCEEDS(EVENTS_NEXT(semtimedop)(semid, sops, nsops, &(struct timespec){}));
}

/* Only a call that came back with no other error than these can have blocked. */
static int unless_refused(struct lock_wait *wait, int result)
{
	if (result < 0 && errno != EINTR && errno != EIDRM && errno != ETIMEDOUT)
		wait_withdraw(wait);
	return result;
}

#define WAITED_UNLESS_REFUSED(kind, call)     \
	({                                    \
		WAIT_IN_BLOCK(wait_, kind);   \
		unless_refused(&wait_, call); \
	})

#define LOCK_FILE(attempt, call) \
	(SUCCEEDS(attempt) ? 0 : WAITED_UNLESS_REFUSED(LOCK_KIND_FILE, call))

EVENTS_EXPORT int semop(int semid, struct sembuf *sops, size_t nsops)
{
	if (try_operations(semid, sops, nsops))
		return 0;
	return WAITED_UNLESS_REFUSED(LOCK_KIND_SEMAPHORE, EVENTS_NEXT(semop)(semid, sops, nsops));
}

EVENTS_EXPORT int semtimedop(int semid, struct sembuf *sops, size_t nsops,
			     const struct timespec *timeout)
{
	if ((!timeout || (timeout->tv_sec >= 0 && is_valid_deadline(CLOCK_MONOTONIC, timeout))) &&
	    try_operations(semid, sops, nsops))
		return 0;
	return WAITED(LOCK_KIND_SEMAPHORE, EVENTS_NEXT(semtimedop)(semid, sops, nsops, timeout));
}

EVENTS_EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
	WAIT_IN_BLOCK(wait, LOCK_KIND_BARRIER);
	int result = EVENTS_NEXT(pthread_barrier_wait)(barrier);

	/* glibc gives this to the thread that came last. */
	if (result == PTHREAD_BARRIER_SERIAL_THREAD)
		wait_withdraw(&wait);
	return result;
}

EVENTS_EXPORT int flock(int fd, int operation)
{
	if (operation & (LOCK_NB | LOCK_UN))
		return EVENTS_NEXT(flock)(fd, operation);
	return LOCK_FILE(EVENTS_NEXT(flock)(fd, operation | LOCK_NB),
			 EVENTS_NEXT(flock)(fd, operation));
}

#define FILE_LOCK_HOOKS(bits)                                                                    \
	EVENTS_EXPORT int fcntl##bits(int fd, int cmd, ...)                                      \
	{                                                                                        \
		void *argument;                                                                  \
		va_list rest;                                                                    \
		va_start(rest, cmd);                                                             \
		argument = va_arg(rest, void *);                                                 \
		va_end(rest);                                                                    \
		if (cmd != F_SETLKW && cmd != F_OFD_SETLKW)                                      \
			return EVENTS_NEXT(fcntl##bits)(fd, cmd, argument);                      \
		return LOCK_FILE(EVENTS_NEXT(fcntl##bits)(                                       \
					 fd, cmd == F_SETLKW ? F_SETLK : F_OFD_SETLK, argument), \
				 EVENTS_NEXT(fcntl##bits)(fd, cmd, argument));                   \
	}                                                                                        \
	EVENTS_EXPORT int lockf##bits(int fd, int cmd, off_t len)                                \
	{                                                                                        \
		if (cmd != F_LOCK)                                                               \
			return EVENTS_NEXT(lockf##bits)(fd, cmd, len);                           \
		return LOCK_FILE(EVENTS_NEXT(lockf##bits)(fd, F_TLOCK, len),                     \
				 EVENTS_NEXT(lockf##bits)(fd, cmd, len));                        \
	}

FILE_LOCK_HOOKS()
FILE_LOCK_HOOKS(64)

static bool is_futex_wait(long number, const struct events_system_call *call)
{
	if (number != SYS_futex)
		return number == SYS_futex_waitv || number == SYS_FUTEX_WAIT;
	switch ((int)call->arguments[1] & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return true;
	default:
		return false;
	}
}

/* The locks of Rust, GLib, Abseil and C++20 sleep through here. */
EVENTS_EXPORT long hook_syscall(long number, ...) __asm__("syscall");
long hook_syscall(long number, ...)
{
	const struct events_system_call call = EVENTS_SYSTEM_CALL(number);

	if (is_futex_wait(number, &call))
		return WAITED_UNLESS_REFUSED(LOCK_KIND_FUTEX, (int)events_pass_on(number, &call));
	return events_pass_on(number, &call);
}
