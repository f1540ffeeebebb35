/* SPDX-License-Identifier: MIT */
/* Work for the module to watch: functions whose place is known, and processes that run them. */
#ifndef KSELFTEST_WORK_H
#define KSELFTEST_WORK_H

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "dump.h"
#include "workloads/spin.h"

/* A section of its own makes the linker say where the function starts and ends. */
#define DEFINE_PLACED(name)                        \
	extern const char __start_##name##_text[]; \
	extern const char __stop_##name##_text[];  \
	static void name(long ms) __attribute__((section(#name "_text"), aligned(64), used))

DEFINE_PLACED(spin);
DEFINE_SPIN(spin)
DEFINE_PLACED(spin_too);
DEFINE_SPIN(spin_too)

extern const char __ehdr_start[];

static pid_t harness_pid;
static int spin_log;

/* The harness forks once for each test. */
static void forget_spins(void)
{
	if (getpid() == harness_pid)
		must(ftruncate(spin_log, 0));
}

/* A copy of the program that a test runs adds to the test's log. */
static void __attribute__((constructor(101))) open_spin_log(void)
{
	char number[16];

	if (getenv(SPIN_LOG))
		return;
	harness_pid = getpid();
	spin_log = must(memfd_create("spins", 0));
	must(fcntl(spin_log, F_SETFL, O_APPEND));
	snprintf(number, sizeof(number), "%d", spin_log);
	must(setenv(SPIN_LOG, number, 1));
	rehearse_logging();
	pthread_atfork(forget_spins, NULL, NULL);
}

struct bounds {
	double least, most;
};

/*
 * The ticks, at the default rate, of spins of this test that were to take @ms together. It is not
 * known which they were, so they may be off by as much as the worst, or as all together.
 */
static inline struct bounds bounds_of_spins(double ms)
{
	static char text[1 << 16];
	struct bounds worst = { ms, ms }, all = { ms, ms };

	text[must(pread(spin_log, text, sizeof(text) - 1, 0))] = 0;
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
		double asked = strtod(line, &line), least = strtod(line, &line) / 1000;
		double most = strtod(line, NULL) / 1000;

		worst.least = MIN(worst.least, least / asked * ms);
		worst.most = MAX(worst.most, most / asked * ms);
		all.least -= MAX(asked - least, 0);
		all.most += most - asked;
	}
	/* A twentieth and five ticks are for chance. No disturbance excuses less than 60%. */
	return (struct bounds){ MAX(0.95 * MAX(worst.least, all.least) - 5, 0.6 * ms),
				1.05 * MIN(worst.most, all.most) + 5 };
}

static inline const struct profctl_module *own_program(const struct dump *dump)
{
	return find_module(dump, PROFCTL_MODULE_FILE, program_invocation_short_name);
}

/* GNU ld puts code at the same offset in the file as in memory. */
#define ticks_in(dump, name)                                                         \
	ticks_between(dump, own_program(dump), __start_##name##_text - __ehdr_start, \
		      __stop_##name##_text - __ehdr_start)

/* Runs @statement in a new process, and gives its number. */
#define in_child(statement)                \
	({                                 \
		pid_t born = must(fork()); \
                                           \
		if (!born) {               \
			statement;         \
			_exit(0);          \
		}                          \
		born;                      \
	})

/* The exit status, or 128 and the signal. */
static inline int reap(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static inline void end_process(pid_t pid)
{
	must(kill(pid, SIGKILL));
	reap(pid);
}

static inline void await_stop(pid_t pid)
{
	must(waitpid(pid, NULL, WUNTRACED));
}

/* The same as in_child(), but it waits for run_to_end(). */
#define held_child(statement)                                     \
	({                                                        \
		pid_t held = in_child(raise(SIGSTOP); statement); \
                                                                  \
		await_stop(held);                                 \
		held;                                             \
	})

static inline int run_to_end(pid_t held)
{
	must(kill(held, SIGCONT));
	return reap(held);
}

static inline void move_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set));
}

static inline void write_text(const char *path, const char *text)
{
	int fd = must(open(path, O_WRONLY));

	must(write(fd, text, strlen(text)));
	close(fd);
}

/* A thread's body. It needs the module hold_mmap. */
static inline void *hold_address_space(void *ms)
{
	write_text("/sys/module/hold_mmap/parameters/hold", ms);
	return NULL;
}

static inline uint64_t read_number(const char *path)
{
	int fd = must(open(path, O_RDONLY));
	char text[32] = "";

	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	return strtoull(text, NULL, 0);
}

static inline void *map_anonymous(size_t size, int protection, int sharing)
{
	void *memory = mmap(NULL, size, protection, sharing | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	return memory;
}

static inline void spin_at(const void *code, long ms)
{
	SPIN_ON(__func__, ms, ((void (*)(void))code)());
}

/* A sled of no-ops ahead of the loop gives ticks in many buckets. */
static inline void spin_all_over(long ms)
{
	const size_t size = 1 << 16, step = sizeof(hop_code);
	unsigned char *code = map_anonymous(size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE);

	/* A jump ends an emulator's block, which is where it takes interrupts. */
	for (size_t at = 0; at < size; at += step)
		copy_code(code + at, at + step < size ? hop_code : return_code, step);
	for (double end = thread_ms() + ms; thread_ms() < end;) {
		for (int i = 0; i < 16; i++)
			((void (*)(void))code)();
	}
}

static inline void *make_anonymous_code(void)
{
	return copy_code(map_anonymous(4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE),
			 loop_code, sizeof(loop_code));
}

/* Writes a file of code and maps it. */
static inline void *make_code_file(const char *path)
{
	int fd = must(open(path, O_RDWR | O_CREAT | O_TRUNC, 0755));
	void *code;

	must(write(fd, loop_code, sizeof(loop_code)));
	code = mmap(NULL, sizeof(loop_code), PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	if (code == MAP_FAILED)
		err(EXIT_FAILURE, "%s", path);
	close(fd);
	return code;
}

/* Time in the kernel, with few system calls. */
static inline void spin_in_kernel(long ms)
{
	int fd = must(open("/dev/urandom", O_RDONLY));
	static char buffer[65536];

	for (double end = thread_ms() + ms; thread_ms() < end;)
		must(read(fd, buffer, sizeof(buffer)));
	close(fd);
}

#endif
