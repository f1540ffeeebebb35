// SPDX-License-Identifier: MIT
/*
 * Planted bugs for ThreadSanitizer; each argument names one. A worker always goes first, and hands
 * over through a relaxed atomic, which orders the threads in time but not for the sanitizer.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
/* From Linux 6.3 on. */
#define SET_MDWE 65
#define MDWE_REFUSE_EXEC_GAIN 1

int balance, audits;
long table[8];
volatile size_t copied = 64;
static int turn;
static void (*work)(void *);
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;

static void pass_turn(int to)
{
	__atomic_store_n(&turn, to, __ATOMIC_RELAXED);
}

static void await_turn(int own)
{
	while (__atomic_load_n(&turn, __ATOMIC_RELAXED) != own)
		sched_yield();
}

static KEEP void *worker(void *data)
{
	pthread_setname_np(pthread_self(), "teller");
	work(data);
	pass_turn(1);
	await_turn(0);
	return NULL;
}

static KEEP void race(void (*earlier)(void *), void (*later)(void *), void *data)
{
	pthread_t thread;

	work = earlier;
	pthread_create(&thread, NULL, worker, data);
	await_turn(1);
	later(data);
	pass_turn(0);
	pthread_join(thread, NULL);
}

static KEEP void deposit(void *unused)
{
	balance = 100; /* deposit */
}

static KEEP void audit(void *unused)
{
	audits += balance; /* audit */
}

static KEEP void fill(void *slot)
{
	*(volatile long *)slot = 1;
}

static KEEP void drain(void *slot)
{
	*(volatile long *)slot = 0;
}

static KEEP void copy(void *block)
{
	memset(block, 1, copied);
}

static KEEP long *make_queue(void)
{
	long *volatile queue = malloc(64); /* make_queue */

	return queue;
}

static inline __attribute__((always_inline)) void inlined(void *slot);

static KEEP void recurse(void *slot)
{
	static __thread int depth;

	if (++depth < 4)
		inlined(slot);
	else
		fill(slot);
	depth--;
}

static inline void inlined(void *slot)
{
	recurse(slot);
}

/* It does so much after its access that the sanitizer's history no longer has that. */
static KEEP void forget(void *slot)
{
	static long own;

	fill(slot);
	for (int i = 0; i < 300000; i++)
		drain(&own);
}

static KEEP void lock_both(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
	pthread_mutex_lock(outer);
	pthread_mutex_lock(inner);
	pthread_mutex_unlock(inner);
	pthread_mutex_unlock(outer);
}

static KEEP void forwards(void *unused)
{
	lock_both(&first, &second);
}

static KEEP void backwards(void *unused)
{
	lock_both(&second, &first);
}

static KEEP void guarded(void *unused)
{
	pthread_mutex_lock(&first);
	balance++;
	pthread_mutex_unlock(&first);
}

/* No bug: but profctl's hooks copy and compare this name, in the journal that both share. */
static KEEP void open_plugin(void *unused)
{
	dlopen("/no/such/plugin.so", RTLD_NOW);
}

static KEEP void use_descriptor(void *fd)
{
	if (write(*(int *)fd, "", 1) < 0)
		abort();
}

static KEEP void close_descriptor(void *fd)
{
	close(*(int *)fd);
}

static void *end_at_once(void *unused)
{
	return NULL;
}

static KEEP void leak_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, end_at_once, NULL);
	/* Until it has ended, it does not count as leaked. */
	while (!pthread_kill(thread, 0) && !pthread_setname_np(thread, "stray"))
		sched_yield();
}

#ifdef OWN_HOOK
void __tsan_on_report(void *report)
{
	if (write(STDOUT_FILENO, "own hook\n", 9) < 0)
		abort();
}
#endif

static void plant(const char *name)
{
	long local = 0;
	int fds[2];

	if (!strcmp(name, "global"))
		race(deposit, audit, NULL);
	if (!strcmp(name, "swapped"))
		race(audit, deposit, NULL);
	if (!strcmp(name, "element"))
		race(fill, drain, &table[2]);
	if (!strcmp(name, "heap"))
		race(fill, drain, make_queue() + 1);
	if (!strcmp(name, "stack"))
		race(drain, drain, &local);
	if (!strcmp(name, "memset"))
		race(copy, drain, make_queue());
	if (!strcmp(name, "freed"))
		race(free, fill, make_queue());
	if (!strcmp(name, "recursion"))
		race(recurse, drain, &table[4]);
	if (!strcmp(name, "forgotten"))
		race(forget, drain, &table[2]);
	if (!strcmp(name, "descriptor") && !pipe(fds))
		race(use_descriptor, close_descriptor, &fds[1]);
	if (!strcmp(name, "inversion"))
		race(forwards, backwards, NULL);
	if (!strcmp(name, "unlock"))
		pthread_mutex_unlock(&second);
	if (!strcmp(name, "leak"))
		leak_thread();
	if (!strcmp(name, "guarded"))
		race(guarded, guarded, NULL);
	if (!strcmp(name, "plugin"))
		race(open_plugin, open_plugin, NULL);
	if (!strcmp(name, "seal") && prctl(SET_MDWE, MDWE_REFUSE_EXEC_GAIN, 0, 0, 0))
		exit(1);
	if (!strcmp(name, "kill"))
		raise(SIGKILL);
	if (!strcmp(name, "fork") && fork())
		_exit(wait(NULL) < 0);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "exec"))
			execv(argv[0], &argv[i]);
		plant(argv[i]);
	}
	return 0;
}
