// SPDX-License-Identifier: MIT
/*
 * Usage: frames SECONDS SCENE...
 * Spins for SECONDS of CPU time in each scene, a kind of frame that is hard to unwind. With 0 it
 * only passes through, for a tracer that steps. The scene "all" is every one that has a name; a
 * number is a depth of recursion. The last scene's spin is logged, as spin.h describes.
 */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "workloads/frames-asm.h"
#include "workloads/spin.h"

#define __opaque __attribute__((noipa))
/* On arm64 generated code does not tell where its frame ends, so its caller needs a frame record. */
#ifdef __x86_64__
#define __calls_jit
#else
#define __calls_jit __attribute__((optimize("no-omit-frame-pointer")))
#endif
#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define LARGE_FRAME (100 << 10)

#ifndef HAS_FDES
#define HAS_FDES 1
#endif

static double seconds;
static timer_t timer;
static volatile sig_atomic_t expired;
static struct laps laps;

/* After a call, this keeps it from becoming a jump. */
static inline void keep(const void *pointer)
{
	asm volatile("" : : "r"(pointer) : "memory");
}

static void expire(int number)
{
	expired = 1;
}

static void set_timer(void)
{
	long ns = (long)(seconds * 1e9);
	struct itimerspec once = { .it_value = { ns / 1000000000, ns % 1000000000 } };

	expired = !ns;
	timer_settime(timer, 0, &once, NULL);
}

static void start_clock(void)
{
	if (seconds > 0)
		start_laps(&laps);
	set_timer();
}

static __opaque void spin(void)
{
	while (!expired)
		RUN_LAP(&laps, PLAIN_LAP());
}

/* Saves the registers that calls preserve but the frame pointer, and changes those that callers need. */
static __opaque void clobber(void)
{
#ifdef __x86_64__
	asm volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r13d, %%r13d"
		     :
		     :
		     : "rbx", "r12", "r13", "r14", "r15");
#else
	asm volatile("mov x19, 0; mov x20, 0"
		     :
		     :
		     : "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28");
#endif
	spin();
	keep(NULL);
}

static __opaque int compare(const void *a, const void *b)
{
	spin();
	return *(const int *)a - *(const int *)b;
}

static __opaque void in_qsort(void)
{
	int numbers[] = { 3, 1, 2 };

	qsort(numbers, 3, sizeof(*numbers), compare);
}

static __opaque void handle(int number)
{
	spin();
	keep(NULL);
}

static __opaque void in_signal(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handle }, NULL);
	raise(SIGUSR1);
	keep(NULL);
}

/* The signal stack lies above the interrupted frames, so the walk has to go down from it. */
static __opaque void in_signal_stack(void)
{
	struct sigaction action = { .sa_handler = handle, .sa_flags = SA_ONSTACK };
	char memory[64 << 10];

	sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = sizeof(memory) }, NULL);
	sigaction(SIGUSR1, &action, NULL);
	raise(SIGUSR1);
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
}

static __opaque void in_syscall(void)
{
	static char buffer[1 << 20];
	int zero = open("/dev/zero", O_RDONLY);

	while (read(zero, buffer, sizeof(buffer)) > 0 && !expired)
		;
	close(zero);
}

static __opaque void in_vdso(void)
{
	struct timespec now;

	do
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	while (!expired);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __opaque void large_frame(int depth)
{
	char memory[LARGE_FRAME];

	if (depth > 1)
		large_frame(depth - 1);
	else
		spin();
	keep(memory);
}

static __opaque void in_large_frames(void)
{
	large_frame(3);
	keep(NULL);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __opaque void recurse(long depth)
{
	if (depth > 1)
		recurse(depth - 1);
	else
		spin();
	keep(NULL);
}

/* Each bit of @turns picks a call site. NOLINTNEXTLINE(misc-no-recursion) */
static __opaque void wander(unsigned long turns)
{
	if (turns & 1) {
		wander(turns >> 1);
		keep(&seconds);
	} else if (turns) {
		wander(turns >> 1);
		keep(NULL);
	}
}

/* No two ticks have the same stack. */
static __opaque void in_maze(void)
{
	unsigned long turns = 1;

	do {
		turns = turns * 6364136223846793005UL + 1442695040888963407UL;
		wander(turns >> 16);
	} while (!expired);
}

/* Alignment, alloca and an argument on the stack make gcc describe the frame by expressions. */
static __opaque void realign(long a, long b, long c, long d, long e, long f, long size)
{
	char aligned[64] __attribute__((aligned(64)));
	char *more = alloca(size);

	clobber();
	keep(aligned);
	keep(more);
}

/* Without its FDE, that frame is beyond the unwinder. */
static __opaque void in_realigned(void)
{
	if (HAS_FDES)
		realign(0, 0, 0, 0, 0, 0, 100);
	keep(NULL);
}

static caller *const assembly[] = {
#ifdef __x86_64__
	call_from_rbx,	    call_from_r12,
	call_from_saved_sp, call_from_indexed_sp,
#else
	call_from_x19,	    call_from_x29,
	call_from_moved_lr, call_from_deep_record,
#endif
	call_without_fde,   call_realigned_without_fde,
};

static __opaque void in_assembly(void)
{
	for (size_t i = 0; i < COUNT(assembly); i++) {
		start_clock();
		assembly[i](clobber);
	}
}

static caller *compile_just_in_time(void)
{
	size_t size = (size_t)jit_end - (size_t)jit_start;
	void *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED ||
	    mprotect(copy_code(code, jit_start, size), size, PROT_READ | PROT_EXEC))
		abort();
	return code;
}

static __opaque __calls_jit void in_jit(void)
{
	compile_just_in_time()(clobber);
	keep(NULL);
}

#ifndef __x86_64__
static __opaque void pass_without_fp(void (*callee)(void), caller *through)
{
	through(callee);
	keep(NULL);
}

/* A walk that took this function's record for that of either callee would skip a frame. */
static __opaque __calls_jit void in_bare_jit(void)
{
	caller *compiled = compile_just_in_time();

	pass_without_fp(clobber, compiled);
	start_clock();
	pass_without_record(clobber, compiled);
	keep(NULL);
}
#endif

static __opaque void call_library(void)
{
	/* The compiler knows nothing of this one, and it makes no system call. */
	if (pthread_getconcurrency())
		abort();
	keep(NULL);
}

/* Functions so short that nearly every instruction is a prologue, an epilogue or a PLT stub. */
static __opaque __calls_jit void in_edges(void)
{
	caller *compiled = compile_just_in_time();

	do {
		for (size_t i = 0; i < COUNT(assembly); i++)
			assembly[i](call_library);
		compiled(call_library);
	} while (!expired);
}

static __opaque void *run_thread(void *argument)
{
	/* Under emulation, starting the thread can take half of the scene's time. */
	set_timer();
	spin();
	keep(NULL);
	return NULL;
}

static __opaque void in_thread(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run_thread, NULL) || pthread_join(thread, NULL))
		abort();
}

static __opaque void in_vfork(void)
{
	do {
		/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
		if (!vfork())
			_exit(0);
		wait(NULL);
	} while (!expired);
}

static const struct {
	const char *name;
	void (*play)(void);
} scenes[] = {
	{ "qsort", in_qsort },
	{ "signal", in_signal },
	{ "signal-stack", in_signal_stack },
	{ "syscall", in_syscall },
	{ "vdso", in_vdso },
	{ "large", in_large_frames },
	{ "realigned", in_realigned },
	{ "assembly", in_assembly },
	{ "jit", in_jit },
	{ "edges", in_edges },
	{ "maze", in_maze },
	{ "thread", in_thread },
	{ "vfork", in_vfork },
#ifndef __x86_64__
	{ "bare-jit", in_bare_jit },
#endif
};

int main(int argc, char **argv)
{
	if (argc < 3) {
		fputs("usage: frames SECONDS SCENE...\n", stderr);
		return 2;
	}
	seconds = strtod(argv[1], NULL);
	signal(SIGALRM, expire);
	/* ITIMER_PROF counts scheduler ticks, and a guest on a busy machine misses many. */
	if (timer_create(CLOCK_PROCESS_CPUTIME_ID, NULL, &timer))
		abort();
	for (char **name = argv + 2; *name; name++) {
		long depth = strtol(*name, NULL, 10);

		if (depth) {
			start_clock();
			recurse(depth);
		}
		for (size_t i = 0; i < COUNT(scenes); i++) {
			if (strcmp(*name, scenes[i].name) != 0 && strcmp(*name, "all") != 0)
				continue;
			start_clock();
			scenes[i].play();
		}
	}
	if (laps.fastest)
		log_laps(&laps, "spin", (long)(seconds * 1000 + 0.5));
	return 0;
}
