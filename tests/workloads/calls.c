// SPDX-License-Identifier: MIT
/* Makes calls in known numbers, in the way that its first argument names. Built instrumented. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <profctl.h>

#define APART __attribute__((noinline))
#define STACK_SIZE 65536

static char **arguments;
static long count;
static sigjmp_buf landing;
static volatile long sink, handled, handled_calls;

static APART void leaf(void)
{
	sink++;
}

static inline __attribute__((always_inline)) void inlined(void)
{
	leaf();
}

static APART void branch(void)
{
	leaf();
	inlined();
}

static APART int compare(const void *left, const void *right)
{
	sink++;
	return *(const int *)left - *(const int *)right;
}

static APART void nap(void)
{
	usleep(50000);
}

static void plain(void)
{
	int pair[] = { 2, 1 };

	errno = EDOM;
	for (long i = 0; i < count; i++)
		branch();
	printf("errno %d\n", errno);
	qsort(pair, 2, sizeof(*pair), compare);
	profctl_mark("sorted");
	nap();
}

static void loop(void)
{
	for (long i = 0; i < count; i++)
		leaf();
}

static APART long fib(long n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void fibonacci(void)
{
	printf("%ld\n", fib(count));
}

static APART void descend(long depth)
{
	if (depth > 1)
		descend(depth - 1);
	sink++;
}

static void deep(void)
{
	descend(count);
	leaf();
}

static void *worker(void *quits)
{
	pthread_setname_np(pthread_self(), "worker");
	for (int i = 0; i < 100; i++)
		branch();
	if (quits)
		pthread_exit(NULL);
	return NULL;
}

/* Four at a time, half of which never return. */
static void threads(void)
{
	for (long started = 0; started < count; started += 4) {
		pthread_t ids[4];

		for (long i = 0; i < 4; i++)
			pthread_create(&ids[i], NULL, worker, (void *)(i % 2));
		for (int i = 0; i < 4; i++)
			pthread_join(ids[i], NULL);
	}
}

static APART void in_child(void)
{
	branch();
	execl(arguments[0], arguments[0], "loop", "7", NULL);
	_exit(1);
}

static void forks(void)
{
	int status;

	branch();
	if (!fork())
		in_child();
	wait(&status);
	branch();
	printf("child %d\n", status);
}

static APART void fall(int depth)
{
	if (depth)
		fall(depth - 1);
	else if (count)
		siglongjmp(landing, 1);
	sink++;
}

/* Its frame reaches below those of the calls that were abandoned. */
static APART void roomy(void)
{
	volatile char room[2000];

	room[0] = 1;
	sink += room[0];
}

static void jumps(void)
{
	for (volatile long i = 0; i < 2 * count; i++) {
		if (!sigsetjmp(landing, 0))
			fall(3);
		if (i % 2)
			roomy();
	}
}

static APART void in_handler(void)
{
	handled_calls++;
}

static void handler(int number)
{
	in_handler();
	handled++;
	if (number == SIGUSR2)
		siglongjmp(landing, 1);
}

/* Most of them interrupt a hook. */
static void signals(void)
{
	long branches = 0;

	signal(SIGALRM, handler);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50 }, { 0, 50 } }, NULL);
	for (; handled < count; branches++)
		branch();
	signal(SIGALRM, SIG_IGN);
	printf("%ld %ld\n", branches, handled);
}

static APART void provoke(int number)
{
	raise(number);
	leaf();
}

/* The handler's stack lies above the calls that it interrupts. */
static void *on_other_stack(void *memory)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };

	sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = STACK_SIZE }, NULL);
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGUSR2, &action, NULL);
	provoke(SIGUSR1);
	if (!sigsetjmp(landing, 1))
		provoke(SIGUSR2);
	roomy();
	return NULL;
}

static void signal_stack(void)
{
	char memory[STACK_SIZE];
	pthread_t id;

	pthread_create(&id, NULL, on_other_stack, memory);
	pthread_join(id, NULL);
}

static ucontext_t contexts[2];

static APART void switch_to(int side)
{
	swapcontext(&contexts[!side], &contexts[side]);
}

static void coroutine(void)
{
	for (;;) {
		branch();
		switch_to(0);
	}
}

/* The stack is gone at the end, with calls still open on it. */
static void coroutines(void)
{
	void *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	getcontext(&contexts[1]);
	contexts[1].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
	makecontext(&contexts[1], coroutine, 0);
	for (long i = 0; i < count; i++)
		switch_to(1);
	munmap(stack, STACK_SIZE);
	roomy();
}

static void plugins(void)
{
	for (int i = 0; arguments[3 + i]; i++) {
		void *library = dlopen(arguments[3 + i], RTLD_NOW);
		void (*const *entry)(void) = dlsym(library, "plugin_entry");

		for (long call = 0; call < count * (i + 1); call++)
			(*entry)();
		dlclose(library);
	}
}

static void dies(void)
{
	branch();
	raise((int)count);
}

static void exits(void)
{
	usleep(50000);
	exit((int)count);
}

static void marks(void)
{
	for (char **name = arguments + 3; *name; name++)
		profctl_mark(*name);
	profctl_mark(NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} ways[] = {
		{ "plain", plain },
		{ "loop", loop },
		{ "fib", fibonacci },
		{ "deep", deep },
		{ "threads", threads },
		{ "forks", forks },
		{ "jumps", jumps },
		{ "signals", signals },
		{ "signal-stack", signal_stack },
		{ "plugins", plugins },
		{ "dies", dies },
		{ "exits", exits },
		{ "marks", marks },
		{ "coroutines", coroutines },
	};

	arguments = argv;
	for (size_t i = 0; argc > 2 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (!strcmp(argv[1], ways[i].name)) {
			count = strtol(argv[2], NULL, 10);
			ways[i].run();
			return 0;
		}
	}
	fprintf(stderr, "usage: calls WAY COUNT [ARGUMENT...]\n");
	return 2;
}
