// SPDX-License-Identifier: MIT
/* Uses timers in the way that its argument names. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <profctl.h>

#include "workloads/spin.h"

#define start profctl_timer_start
#define stop profctl_timer_stop

DEFINE_SPIN(spin_setup)
DEFINE_SPIN(spin_solve)
DEFINE_SPIN(spin_step)
DEFINE_SPIN(spin_outside)
DEFINE_SPIN(spin_worker)
DEFINE_SPIN(spin_child)

/* The second argument. */
static long amount;

static void timed(const char *name, void (*spin)(long ms), long ms)
{
	PROFCTL_TIMER_SCOPE(name);

	spin(ms);
}

static void recur(int depth)
{
	PROFCTL_TIMER_SCOPE("recur");

	if (depth > 1)
		recur(depth - 1);
}

/* Prints the least and the most that "solve" can have taken. */
static void tree(void)
{
	int64_t times[4];

	start("all");
	timed("setup", spin_setup, 2);
	profctl_timers_stamp(&times[0], NULL, NULL);
	start("solve");
	profctl_timers_stamp(&times[1], NULL, NULL);
	for (int i = 1; i <= 3; i++)
		timed("step", spin_step, i * (amount ?: 5));
	profctl_timers_stamp(&times[2], NULL, NULL);
	stop("solve");
	profctl_timers_stamp(&times[3], NULL, NULL);
	timed("step", spin_step, 1);
	recur(5);
	stop("all");
	printf("%ld %ld\n", times[2] - times[1], times[3] - times[0]);
}

static void missing_stop(void)
{
	for (int i = 0; i < 3; i++) {
		start("outer");
		start("inner");
		stop("outer");
		start("another");
		stop("another");
	}
}

static void overlap(void)
{
	start("first");
	start("second");
	stop("first");
	stop("second");
}

static void many_mistakes(void)
{
	char name[32];

	for (int i = 0; i < 1000; i++) {
		snprintf(name, sizeof(name), "\033[2J%d", i);
		stop(name);
	}
}

static void set_up_twice(void)
{
	for (int i = 0; i < 2; i++) {
		if (profctl_timers_set_option("cpu", 1) || profctl_timers_enable() != 1)
			exit(1);
		start("work");
		stop("work");
	}
}

static void odd_names(void)
{
	static const char *const names[] = { "<b>&\";", "=cmd", "two\nlines", "\033[31m\xff",
					     "a/b" };

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		timed(names[i], spin_step, 1);
}

static void many_names(void)
{
	char name[32];

	for (long i = 0; i < 2 * amount; i++) {
		snprintf(name, sizeof(name), "timer %ld", i % amount);
		start(name);
		stop(name);
	}
}

static void *work(void *ms)
{
	pthread_setname_np(pthread_self(), "worker");
	timed("work", spin_worker, (long)ms);
	return NULL;
}

static void in_thread(void *(*function)(void *), long argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, (void *)argument))
		exit(1);
	pthread_join(thread, NULL);
}

static void threads(void)
{
	PROFCTL_TIMER_SCOPE("all");

	in_thread(work, 5);
	in_thread(work, 40);
	in_thread(work, 15);
}

static void many_threads(void)
{
	for (long i = 0; i < amount; i++)
		in_thread(work, 0);
}

static void *leave_running(void *unused)
{
	start("abandoned");
	pthread_exit(NULL);
}

static void early_ends(void)
{
	in_thread(leave_running, 0);
	start("unfinished");
	spin_step(5);
	if (chdir("/"))
		exit(1);
	exit(7);
}

static void forks(void)
{
	pid_t child;

	timed("before", spin_setup, 1);
	start("both");
	if (!fork())
		exit(0);
	wait(NULL);
	child = fork();
	timed(child ? "parent" : "child", child ? spin_step : spin_child, amount);
	stop("both");
	if (child)
		printf("%d %d\n", getpid(), wait(NULL));
}

static void killed(void)
{
	start("all");
	timed("done", spin_step, 5);
	raise(SIGKILL);
}

/* Prints the most CPU time, in nanoseconds, that "spin" can have taken. */
static void costs(void)
{
	double before_ms;
	size_t size = 200 * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, size, MADV_NOHUGEPAGE);
	start("spin");
	spin_step(30);
	before_ms = thread_ms();
	profctl_timers_reset();
	spin_step(40);
	stop("spin");
	/* The timer's clock counts microseconds, for user and system apart. */
	printf("%.0f\n", (thread_ms() - before_ms) * 1e6 + 2000);
	start("touch");
	memset(pages, 1, size);
	stop("touch");
	start("sleep");
	usleep(30000);
	stop("sleep");
}

static void saves(void)
{
	timed("early", spin_step, 1);
	printf("before\n");
	if (profctl_timers_print() || profctl_timers_save("saved-%r.json"))
		exit(1);
	timed("late", spin_step, 1);
	exit(profctl_timers_save("missing/folder.csv") && errno == EIO ? 0 : 1);
}

static void regions(void)
{
	spin_outside(amount);
	timed("setup", spin_setup, amount);
	start("solve");
	spin_solve(amount);
	timed("a/b", spin_step, amount);
	stop("solve");
	in_thread(work, amount);
	start("forked");
	if (!fork()) {
		timed("child", spin_child, amount);
		_exit(0);
	}
	wait(NULL);
	stop("forked");
}

/* Its input gets the number that a counter had. */
static void closes_all(void)
{
	char word[32] = "";
	int input;

	start("closing");
	closefrom(STDERR_FILENO + 1);
	input = dup(STDIN_FILENO);
	stop("closing");
	if (read(input, word, sizeof(word) - 1) > 0)
		puts(word);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} ways[] = {
		{ "tree", tree },
		{ "missing-stop", missing_stop },
		{ "overlap", overlap },
		{ "many-mistakes", many_mistakes },
		{ "set-up-twice", set_up_twice },
		{ "odd-names", odd_names },
		{ "many-names", many_names },
		{ "threads", threads },
		{ "many-threads", many_threads },
		{ "early-ends", early_ends },
		{ "forks", forks },
		{ "killed", killed },
		{ "costs", costs },
		{ "closes-all", closes_all },
		{ "saves", saves },
		{ "regions", regions },
	};

	amount = argc > 2 ? atol(argv[2]) : 0;
	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (!strcmp(argv[1], ways[i].name)) {
			ways[i].run();
			return 0;
		}
	}
	return 2;
}
