// SPDX-License-Identifier: MIT
/*
 * Usage: waiter MILLISECONDS SCENE...
 *
 * Waits in one way after another, each for about that long. The scenes "deadlock" and "crowd" go on
 * until the process is killed; both create the file "ready".
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "workloads/spin.h"

#define IDLERS 40

/* What follows a call keeps it from being a jump. */
static inline void keep_frame(void)
{
	asm volatile("");
}

static long ms;
static int ends[2];
static pthread_barrier_t met;
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static pthread_t start(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, argument))
		errx(1, "cannot create a thread");
	return thread;
}

static NOT_INLINED void take_a_nap(void)
{
	usleep(ms * 1000);
	keep_frame();
}

static NOT_INLINED void *hold_for_a_while(void *unused)
{
	prctl(PR_SET_NAME, "holder");
	pthread_mutex_lock(&first);
	pthread_barrier_wait(&met);
	usleep(ms * 1000);
	pthread_mutex_unlock(&first);
	keep_frame();
	return NULL;
}

static NOT_INLINED void contend(void)
{
	pthread_t holder = start(hold_for_a_while, NULL);

	pthread_barrier_wait(&met);
	pthread_mutex_lock(&first);
	pthread_mutex_unlock(&first);
	pthread_join(holder, NULL);
}

static NOT_INLINED void *answer_late(void *unused)
{
	usleep(ms * 1000);
	if (write(ends[1], "", 1) != 1)
		err(1, "write");
	return NULL;
}

#define DEFINE_READER(name, make)                                       \
	static NOT_INLINED void read_##name(void)                       \
	{                                                               \
		char byte;                                              \
                                                                        \
		if (make || pthread_detach(start(answer_late, NULL)) || \
		    read(ends[0], &byte, 1) != 1)                       \
			err(1, #name);                                  \
	}

DEFINE_READER(pipe, pipe(ends))
DEFINE_READER(socket, socketpair(AF_UNIX, SOCK_STREAM, 0, ends))

static NOT_INLINED void await_child(void)
{
	if (!fork())
		_exit(usleep(ms * 1000));
	wait(NULL);
	keep_frame();
}

static NOT_INLINED void poll_nothing(void)
{
	poll(NULL, 0, (int)ms);
	keep_frame();
}

static long long read_clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static long long now_ms(void)
{
	return read_clock_ms(CLOCK_MONOTONIC);
}

struct spinner {
	const char *name;
	pthread_barrier_t *start;
	long long cpu_ms;
};

/* Starting and printing can take long, so neither is done under the spinner's name. */
static NOT_INLINED void *spin_by_the_clock(void *argument)
{
	struct spinner *spinner = argument;
	long long before;

	pthread_barrier_wait(spinner->start);
	before = read_clock_ms(CLOCK_THREAD_CPUTIME_ID);
	prctl(PR_SET_NAME, spinner->name);
	for (long long end = now_ms() + ms; now_ms() < end;) {
		for (volatile int i = 0; i < 10000; i++)
			;
	}
	prctl(PR_SET_NAME, "done");
	spinner->cpu_ms = read_clock_ms(CLOCK_THREAD_CPUTIME_ID) - before;
	return NULL;
}

/* Prints each thread's name and the milliseconds for which it had the CPU. */
static void share_a_cpu(void)
{
	pthread_barrier_t barrier;
	struct spinner spinners[] = { { "one", &barrier, 0 }, { "other", &barrier, 0 } };
	pthread_t one, other;
	cpu_set_t cpu;

	CPU_ZERO(&cpu);
	CPU_SET(sched_getcpu(), &cpu);
	sched_setaffinity(0, sizeof(cpu), &cpu);
	pthread_barrier_init(&barrier, NULL, 2);
	one = start(spin_by_the_clock, &spinners[0]);
	other = start(spin_by_the_clock, &spinners[1]);
	pthread_join(one, NULL);
	pthread_join(other, NULL);
	for (int i = 0; i < 2; i++)
		printf("%s %lld\n", spinners[i].name, spinners[i].cpu_ms);
}

/* Far shorter than a period. */
static NOT_INLINED void nap_briefly(long us)
{
	usleep(us);
	keep_frame();
}

static void flicker(void)
{
	for (long long end = now_ms() + ms; now_ms() < end;)
		nap_briefly(200);
}

static NOT_INLINED void take_both(pthread_mutex_t *one, pthread_mutex_t *other)
{
	pthread_mutex_lock(one);
	pthread_barrier_wait(&met);
	close(creat("ready", 0600));
	pthread_mutex_lock(other);
	keep_frame();
}

static NOT_INLINED void *take_backwards(void *unused)
{
	take_both(&second, &first);
	keep_frame();
	return NULL;
}

static NOT_INLINED void take_forwards(void)
{
	start(take_backwards, NULL);
	take_both(&first, &second);
	keep_frame();
}

static NOT_INLINED void *await_work(void *unused)
{
	pthread_mutex_lock(&second);
	pthread_cond_wait(&never, &second);
	keep_frame();
	return NULL;
}

static void work_among_idlers(void)
{
	for (int i = 0; i < IDLERS; i++)
		start(await_work, NULL);
	take_a_nap();
	close(creat("ready", 0600));
	for (;;)
		contend();
}

static const struct {
	const char *name;
	void (*play)(void);
} scenes[] = {
	{ "nap", take_a_nap },		{ "lock", contend },	  { "pipe", read_pipe },
	{ "socket", read_socket },	{ "child", await_child }, { "poll", poll_nothing },
	{ "share", share_a_cpu },	{ "flicker", flicker },	  { "deadlock", take_forwards },
	{ "crowd", work_among_idlers },
};

int main(int argc, char **argv)
{
	ms = argc > 1 ? atol(argv[1]) : 0;
	/* As if whoever records it had started it. */
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	pthread_barrier_init(&met, NULL, 2);
	for (int i = 2; i < argc; i++) {
		size_t scene = 0;

		while (scene < sizeof(scenes) / sizeof(*scenes) &&
		       strcmp(scenes[scene].name, argv[i]))
			scene++;
		if (scene == sizeof(scenes) / sizeof(*scenes))
			errx(2, "no such scene: %s", argv[i]);
		scenes[scene].play();
	}
	return 0;
}
