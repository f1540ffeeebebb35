// SPDX-License-Identifier: MIT
/* Allocates in awkward places, and ends in awkward ways: events-life SCENE [ARGUMENT...] */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "workloads/machine.h"

#define KEPT __attribute__((noipa))
#define STACK_SIZE 65536
#define PAGE 4096
#define NOBODY 65534

typedef void (*plugin_fn)(void);
typedef void *(*generated_fn)(size_t size, typeof(malloc) *function, uint64_t bp);

static void *volatile sink;
static volatile sig_atomic_t alarms;

static KEPT void leak(size_t size)
{
	sink = malloc(size);
}

static KEPT void in_handler(int signal)
{
	sink = malloc(11);
}

static KEPT int in_callback(const void *left, const void *right)
{
	sink = malloc(12);
	return 0;
}

static KEPT void in_large_frame(void)
{
	volatile char room[100000];

	room[0] = 13;
	sink = malloc(room[0]);
}

static KEPT void in_aligned_frame(size_t size)
{
	volatile char aligned[64] __attribute__((aligned(64))), variable[size];

	aligned[0] = variable[0] = 14;
	sink = malloc(aligned[0]);
}

static KEPT void in_recursion(int depth)
{
	if (depth)
		in_recursion(depth - 1);
	else
		sink = malloc(15);
	sink = NULL;
}

static KEPT void in_coroutine(void)
{
	sink = malloc(16);
}

static void allocate_under_frames(void)
{
	static char signal_stack[STACK_SIZE];
	struct sigaction action = { .sa_handler = in_handler, .sa_flags = SA_ONSTACK };
	int pair[2] = {};

	sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = STACK_SIZE }, NULL);
	sigaction(SIGUSR1, &action, NULL);
	raise(SIGUSR1);
	qsort(pair, 2, sizeof(*pair), in_callback);
	in_large_frame();
	in_aligned_frame(100);
	in_recursion(300);
}

/* From a stack of its own, and from generated code whose frame pointer leads to unmapped memory. */
static void allocate_from_nowhere(void)
{
#ifdef __x86_64__
	/* push %rbp; mov %rdx, %rbp; call *%rsi; pop %rbp; ret */
	static const uint8_t code[] = { 0x55, 0x48, 0x89, 0xd5, 0xff, 0xd6, 0x5d, 0xc3 };
#else
	/* stp x29, x30, [sp, -16]!; mov x29, x2; blr x1; ldp x29, x30, [sp], 16; ret */
	static const uint32_t code[] = { 0xa9bf7bfd, 0xaa0203fd, 0xd63f0020, 0xa8c17bfd,
					 0xd65f03c0 };
#endif
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	generated_fn generated = (generated_fn)page;
	static char stack[STACK_SIZE];
	ucontext_t here, there;

	copy_code(page, code, sizeof(code));
	sink = generated(17, malloc, (1ULL << 47) - PAGE);
	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	there.uc_link = &here;
	makecontext(&there, in_coroutine, 0);
	swapcontext(&here, &there);
}

static void load_each(char **paths)
{
	for (; *paths; paths++) {
		void *library = dlopen(*paths, RTLD_NOW);
		plugin_fn run = dlsym(library, "run");

		printf("%p\n", run);
		run();
		dlclose(library);
	}
}

static void *keep_allocating(void *unused)
{
	for (;;) {
		void *volatile block = malloc(40);

		free(block);
	}
	return NULL;
}

static KEPT void in_child(void)
{
	sink = malloc(1000);
}

static void fork_beside_a_thread(void)
{
	void *volatile inherited = malloc(5);
	pthread_t thread;

	leak(7);
	pthread_create(&thread, NULL, keep_allocating, NULL);
	for (int i = 0; i < 10; i++) {
		if (!fork()) {
			free(inherited);
			in_child();
			_exit(0);
		}
		wait(NULL);
	}
	free(inherited);
}

static KEPT void in_worker(void)
{
	FILE *log = fopen("/log", "a");

	sink = malloc(2000);
	fputs("served\n", log);
	fclose(log);
}

/* Each worker forks the next. Without privilege, a user namespace allows the chroot. */
static void serve_from_jail(const char *jail, int workers)
{
	if (fork())
		return;
	setsid();
	close_range(0, ~0U, 0);
	if (chroot(jail) && (unshare(CLONE_NEWUSER) || chroot(jail)))
		abort();
	if (chdir("/") || (!getuid() && setuid(NOBODY) && errno != EINVAL))
		abort();
	leak(30);
	for (; workers && !fork(); workers--)
		in_worker();
	wait(NULL);
}

static void *keep_setting(void *unused)
{
	for (;;)
		setenv("TZ", "UTC", 1);
	return NULL;
}

/* The children inherit libc's lock of the environment, held. Exits with the number that hang. */
static void fork_and_exit(void)
{
	pthread_t thread;
	int hung = 0, status;

	pthread_create(&thread, NULL, keep_setting, NULL);
	for (int i = 0; i < 10 && !hung; i++) {
		usleep(1000);
		if (!fork()) {
			alarm(10);
			exit(0);
		}
		wait(&status);
		hung += status != 0;
	}
	_exit(hung);
}

static void write_in_handler(int signal)
{
	alarms += write(STDERR_FILENO, "", 0) == 0;
}

static void be_interrupted(void)
{
	signal(SIGALRM, write_in_handler);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	while (alarms < 500) {
		leak(9);
		free(sink);
		if (write(STDOUT_FILENO, "", 0))
			abort();
	}
	signal(SIGALRM, SIG_IGN);
}

static void print_state(void)
{
	volatile size_t too_much = PTRDIFF_MAX;
	int fd;

	dlopen("libmissing.so", RTLD_NOW);
	errno = EDOM;
	leak(1);
	free(sink);
	sink = valloc(1);
	fd = open("/dev/null", O_WRONLY);
	fd += (int)write(fd, "", 1) + close(fd);
	printf("%d %d", errno, fd);
	printf(" %s", dlerror());
	leak(too_much);
	printf(" %d", errno);
	execl("/missing", "missing", NULL);
	printf(" %d", errno);
	fd = (int)read(99, &fd, 1);
	printf(" %d %d\n", fd, errno);
	exit(3);
}

/* As a stray pointer might. */
static void scribble(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[1024];

	while (fgets(line, sizeof(line), maps)) {
		if (strstr(line, getenv("PROFCTL_EVENTS")) && strstr(line, " rw-s "))
			memset((char *)strtoul(line, NULL, 16) + 2048, 0x5a, 2048);
	}
	raise(SIGKILL);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "frames")) {
		allocate_under_frames();
	} else if (!strcmp(argv[1], "nowhere")) {
		allocate_from_nowhere();
	} else if (!strcmp(argv[1], "load")) {
		load_each(argv + 2);
	} else if (!strcmp(argv[1], "fork")) {
		fork_beside_a_thread();
	} else if (!strcmp(argv[1], "jail")) {
		serve_from_jail(argv[2], (int)strtol(argv[3], NULL, 10));
	} else if (!strcmp(argv[1], "fork-exit")) {
		fork_and_exit();
	} else if (!strcmp(argv[1], "interrupt")) {
		be_interrupted();
	} else if (!strcmp(argv[1], "state")) {
		print_state();
	} else if (!strcmp(argv[1], "scribble")) {
		allocate_under_frames();
		scribble();
	} else if (!strcmp(argv[1], "exec")) {
		leak(21);
		execvp(argv[2], argv + 2);
	} else if (!strcmp(argv[1], "raise")) {
		leak(22);
		raise((int)strtol(argv[2], NULL, 10));
	}
	return 0;
}
