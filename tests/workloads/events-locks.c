// SPDX-License-Identifier: MIT
/* Waits for locks, and takes them in good and bad orders: events-locks SCENE */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))
#define HOLD_US 100000

static pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER,
		       c = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t r = PTHREAD_RWLOCK_INITIALIZER, s = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static _Atomic pid_t waiter;

static bool is_in_futex(void)
{
	char path[64], line[32] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", waiter);
	file = fopen(path, "r");
	if (!file)
		return false;
	if (!fgets(line, sizeof(line), file))
		*line = '\0';
	fclose(file);
	return strtol(line, NULL, 10) == SYS_futex;
}

/* Returns when the new thread has been blocked for HOLD_US at least. */
static pthread_t start_blocked(void *(*function)(void *))
{
	pthread_t thread;

	waiter = 0;
	pthread_create(&thread, NULL, function, NULL);
	while (!is_in_futex())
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

static void wait_for_each(void)
{
	pthread_t thread;

	pthread_mutex_lock(&a);
	thread = start_blocked(wait_for_mutex);
	pthread_mutex_unlock(&a);
	pthread_join(thread, NULL);

	pthread_rwlock_wrlock(&r);
	thread = start_blocked(wait_to_read);
	pthread_rwlock_unlock(&r);
	pthread_join(thread, NULL);

	thread = start_blocked(wait_for_ever);
	pthread_cancel(thread);
	pthread_join(thread, NULL);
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
