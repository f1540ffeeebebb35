// SPDX-License-Identifier: MIT
/* Waits for locks, and takes them in good and bad orders: events-locks SCENE */
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#include "workloads/busy.h"

#define KEPT __attribute__((noipa))
#define HOLD_US 100000

static pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER,
		       c = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t r = PTHREAD_RWLOCK_INITIALIZER, s = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static _Atomic pid_t waiter;
static long long thread_started;

static bool is_blocked(void)
{
	char path[64], line[32] = "";
	FILE *file;
	long call;

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", waiter);
	file = fopen(path, "r");
	if (!file)
		return false;
	if (!fgets(line, sizeof(line), file))
		*line = '\0';
	fclose(file);
	call = strtol(line, NULL, 10);
	return call == SYS_futex || call == SYS_semtimedop || call == SYS_flock ||
	       call == SYS_fcntl;
}

/* Returns when the new thread has been blocked for HOLD_US at least. */
static pthread_t start_blocked(void *(*function)(void *))
{
	pthread_t thread;

	waiter = 0;
	thread_started = now_ns();
	pthread_create(&thread, NULL, function, NULL);
	while (!is_blocked())
		usleep(1000);
	usleep(HOLD_US);
	return thread;
}

static KEPT void *wait_for_mutex(void *unused)
{
	pthread_setname_np(pthread_self(), "patient");
	waiter = gettid();
	pthread_mutex_lock(&a);
	pthread_mutex_unlock(&a);
	return NULL;
}

static KEPT void *wait_to_read(void *unused)
{
	waiter = gettid();
	pthread_rwlock_rdlock(&r);
	pthread_rwlock_unlock(&r);
	return NULL;
}

static KEPT void *wait_for_ever(void *unused)
{
	pthread_mutex_lock(&c);
	waiter = gettid();
	pthread_cond_wait(&changed, &c);
	return NULL;
}

/* Prints how many nanoseconds the thread has lived at most. */
static void join_timed(pthread_t thread)
{
	pthread_join(thread, NULL);
	printf("%lld\n", now_ns() - thread_started);
}

static void wait_for_each(void)
{
	pthread_t thread;

	pthread_mutex_lock(&a);
	thread = start_blocked(wait_for_mutex);
	pthread_mutex_unlock(&a);
	join_timed(thread);

	pthread_rwlock_wrlock(&r);
	thread = start_blocked(wait_to_read);
	pthread_rwlock_unlock(&r);
	join_timed(thread);

	thread = start_blocked(wait_for_ever);
	pthread_cancel(thread);
	join_timed(thread);
}

static mtx_t c11_mutex, c11_other;
static cnd_t c11_condition;
static sem_t semaphore;
static pthread_barrier_t barrier;
static pthread_spinlock_t spinlock;
static int futex_word, system_v, own_file, other_file;

#define WAITER(name, call)                        \
	static KEPT void *on_##name(void *unused) \
	{                                         \
		waiter = gettid();                \
		if (call)                         \
			abort();                  \
		return NULL;                      \
	}

static int lock_range(int fd, short type)
{
	return fcntl(fd, F_OFD_SETLKW, &(struct flock){ .l_type = type });
}

WAITER(mtx, mtx_lock(&c11_mutex))
WAITER(cnd, mtx_lock(&c11_other) || cnd_wait(&c11_condition, &c11_other))
WAITER(sem, sem_wait(&semaphore))
WAITER(semop, semop(system_v, &(struct sembuf){ .sem_op = -1 }, 1))
WAITER(barrier, pthread_barrier_wait(&barrier))
WAITER(futex, syscall(SYS_futex, &futex_word, FUTEX_WAIT_PRIVATE, 0, NULL))
WAITER(flock, flock(other_file, LOCK_EX))
WAITER(range, fcntl(other_file, F_OFD_SETLKW, &(struct flock){ .l_type = F_WRLCK }))

/* Each kind is first taken while it is free, which is no wait. */
static void wait_for_others(void)
{
	pthread_t thread;

	mtx_init(&c11_mutex, mtx_plain);
	mtx_init(&c11_other, mtx_plain);
	mtx_lock(&c11_mutex);
	thread = start_blocked(on_mtx);
	mtx_unlock(&c11_mutex);
	join_timed(thread);

	cnd_init(&c11_condition);
	thread = start_blocked(on_cnd);
	cnd_signal(&c11_condition);
	join_timed(thread);

	sem_init(&semaphore, 0, 1);
	sem_wait(&semaphore);
	thread = start_blocked(on_sem);
	sem_post(&semaphore);
	join_timed(thread);

	system_v = semget(IPC_PRIVATE, 1, 0600);
	thread = start_blocked(on_semop);
	semop(system_v, &(struct sembuf){ .sem_op = 1 }, 1);
	join_timed(thread);
	semctl(system_v, 0, IPC_RMID);

	pthread_barrier_init(&barrier, NULL, 2);
	thread = start_blocked(on_barrier);
	pthread_barrier_wait(&barrier);
	join_timed(thread);

	syscall(SYS_futex, &futex_word, FUTEX_WAIT_PRIVATE, 1, NULL);
	thread = start_blocked(on_futex);
	syscall(SYS_futex, &futex_word, FUTEX_WAKE_PRIVATE, 1);
	join_timed(thread);

	own_file = creat("lock", 0600);
	other_file = creat("lock", 0600);
	flock(own_file, LOCK_EX);
	thread = start_blocked(on_flock);
	flock(own_file, LOCK_UN);
	join_timed(thread);

	lock_range(own_file, F_WRLCK);
	thread = start_blocked(on_range);
	lock_range(own_file, F_UNLCK);
	join_timed(thread);
}

static void release_spinlock(int signal)
{
	pthread_spin_unlock(&spinlock);
}

static KEPT void on_spinlock(void)
{
	pthread_spin_init(&spinlock, false);
	pthread_spin_lock(&spinlock);
	signal(SIGVTALRM, release_spinlock);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = 20000 }, NULL);
	if (pthread_spin_lock(&spinlock))
		abort();
}

static void nest_c11(mtx_t *outer, mtx_t *inner)
{
	mtx_lock(outer);
	mtx_lock(inner);
	mtx_unlock(inner);
	mtx_unlock(outer);
}

static __always_inline void nest(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
	pthread_mutex_lock(outer);
	pthread_mutex_lock(inner);
	pthread_mutex_unlock(inner);
	pthread_mutex_unlock(outer);
}

static KEPT void a_then_b(void)
{
	nest(&a, &b);
}

static KEPT void *b_then_a(void *unused)
{
	waiter = gettid();
	nest(&b, &a);
	return NULL;
}

static void read_nested(pthread_rwlock_t *outer, pthread_rwlock_t *inner)
{
	pthread_rwlock_rdlock(outer);
	pthread_rwlock_rdlock(inner);
	pthread_rwlock_unlock(inner);
	pthread_rwlock_unlock(outer);
}

/* Each looks like a cycle, and none can deadlock. */
static void mislead(void)
{
	pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

	nest(&a, &b);
	pthread_mutex_lock(&b);
	if (!pthread_mutex_trylock(&a))
		pthread_mutex_unlock(&a);
	pthread_mutex_unlock(&b);

	nest(&a, &c);
	c = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	nest(&c, &a);

	read_nested(&r, &s);
	read_nested(&s, &r);

	pthread_mutex_lock(&recursive);
	nest(&b, &recursive);
	pthread_mutex_unlock(&recursive);
}

static void *die_holding(void *mutex)
{
	pthread_mutex_lock(mutex);
	return NULL;
}

static void print_errors(void)
{
	pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, robust;
	const struct timespec past = {}, invalid = { .tv_nsec = -1 };
	pthread_mutexattr_t attributes;
	pthread_t thread;

	errno = EDOM;
	printf("%d", pthread_mutex_lock(&checked));
	printf(" %d", pthread_mutex_lock(&checked));
	printf(" %d", pthread_mutex_lock(&a));
	printf(" %d", pthread_mutex_timedlock(&a, &past));
	printf(" %d", pthread_cond_timedwait(&changed, &a, &past));
	printf(" %d", pthread_rwlock_timedrdlock(&r, &invalid));
	printf(" %d", pthread_rwlock_wrlock(&r));
	printf(" %d", pthread_rwlock_rdlock(&r));

	sem_init(&semaphore, 0, 1);
	printf(" %d", sem_timedwait(&semaphore, &invalid) ? errno : 0);
	printf(" %d", sem_timedwait(&semaphore, &past) ? errno : 0);
	printf(" %d", sem_timedwait(&semaphore, &past) ? errno : 0);
	printf(" %d", flock(-1, LOCK_EX) ? errno : 0);
	printf(" %d", syscall(SYS_futex, NULL, FUTEX_WAIT, 0, NULL) ? errno : 0);
	printf(" %d", fcntl(STDOUT_FILENO, F_DUPFD, 77));

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&robust, &attributes);
	pthread_create(&thread, NULL, die_holding, &robust);
	pthread_join(thread, NULL);
	printf(" %d", pthread_mutex_lock(&robust));
	pthread_mutex_unlock(&robust);
	printf(" %d", pthread_mutex_lock(&robust));
	alarm(10);
	printf(" %d\n", pthread_mutex_lock(&robust));
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "wait")) {
		wait_for_each();
	} else if (!strcmp(argv[1], "others")) {
		wait_for_others();
		on_spinlock();
	} else if (!strcmp(argv[1], "c11-cycle")) {
		mtx_init(&c11_mutex, mtx_plain);
		mtx_init(&c11_other, mtx_plain);
		nest_c11(&c11_mutex, &c11_other);
		nest_c11(&c11_other, &c11_mutex);
	} else if (!strcmp(argv[1], "cycle")) {
		a_then_b();
		b_then_a(NULL);
	} else if (!strcmp(argv[1], "ring")) {
		nest(&a, &b);
		nest(&b, &c);
		nest(&c, &a);
	} else if (!strcmp(argv[1], "mislead")) {
		mislead();
	} else if (!strcmp(argv[1], "errors")) {
		print_errors();
	} else if (!strcmp(argv[1], "deadlock")) {
		pthread_mutex_lock(&a);
		start_blocked(b_then_a);
		ualarm(HOLD_US, 0);
		pthread_mutex_lock(&b);
	}
	return 0;
}
