// SPDX-License-Identifier: MIT
/* Stops real programs at random, and compares our stacks with those of libdw's unwinder. */
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "lib/tracee.h"
#include "lib/unit.h"

#define DATA "tests/data/stacks/"
#define DEFAULT_SAMPLES 400
#define MAX_PAUSE_US 1500

struct program {
	const char *command;
	unsigned int percent_complete;
	bool has_eh_frame;
};

struct tally {
	unsigned int samples, complete, frames_compared, disagreements;
};

static bool agree(const struct tracee *tracee, const struct stack *ours, const struct stack *libdw)
{
	unsigned int depth = libdw->depth;

	/*
	 * Where an FDE is wrong, libdw takes data for a caller: argc at the start of an old C library's
	 * _start, or a number in OpenSSL's assembly.
	 */
	if (!libdw->complete && depth && !tracee_has_code_at(tracee, libdw->ips[depth - 1]))
		depth--;
	if (libdw->complete && (!ours->complete || ours->depth != libdw->depth))
		return false;
	return ours->depth >= depth && !memcmp(ours->ips, libdw->ips, depth * sizeof(*ours->ips));
}

static void compare_stacks(struct tracee *tracee, pid_t tid, struct tally *tally)
{
	struct user_regs_struct regs;
	struct stack ours, libdw;

	if (ptrace(PTRACE_GETREGS, tid, NULL, &regs))
		return;
	tracee_read_maps(tracee);
	tracee_walk(tracee, tid, &regs, tracee_step_by_table, &ours);
	tracee_walk_libdw(tracee, tid, &libdw);
	tally->samples++;
	tally->complete += ours.complete;
	tally->frames_compared += libdw.depth;
	if (!agree(tracee, &ours, &libdw) && tally->disagreements++ < 3) {
		tracee_print(tracee, "ours", &ours);
		tracee_print(tracee, "libdw's", &libdw);
	} else if (!ours.complete && tally->samples - tally->complete <= 3) {
		tracee_print(tracee, "ours", &ours);
	}
}

static bool is_running(const char *tasks, const char *tid)
{
	g_autofree char *path = g_build_filename(tasks, tid, "stat", NULL);
	g_autofree char *stat = NULL;

	return g_file_get_contents(path, &stat, NULL, NULL) && strstr(stat, ") R ");
}

static void sample_running_threads(struct tracee *tracee, struct tally *tally)
{
	g_autofree char *tasks = g_strdup_printf("/proc/%d/task", tracee_pid(tracee));
	g_autoptr(GDir) directory = g_dir_open(tasks, 0, NULL);
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		pid_t tid = (pid_t)strtol(name, NULL, 10);
		int status;

		if (!is_running(tasks, name) || ptrace(PTRACE_SEIZE, tid, NULL, NULL))
			continue;
		ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
		if (waitpid(tid, &status, __WALL) != tid || !WIFSTOPPED(status))
			continue;
		compare_stacks(tracee, tid, tally);
		/* If it was a signal that stopped the thread, pass that on. */
		ptrace(PTRACE_DETACH, tid, NULL, status >> 16 ? 0 : WSTOPSIG(status));
	}
}

static void test_program(void **state)
{
	const char *wanted = g_getenv("SAMPLES");
	unsigned long samples = wanted ? strtoul(wanted, NULL, 10) : DEFAULT_SAMPLES;
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	const struct program *program = *state;
	g_autofree char *script = g_strconcat("exec ", program->command, NULL);
	struct tracee *tracee = tracee_start((const char *[]){ "sh", "-c", script, NULL }, false);
	struct tally tally = { 0 };

	while (tally.samples < samples && !waitpid(tracee_pid(tracee), NULL, WNOHANG)) {
		g_usleep(g_rand_int_range(random, 0, MAX_PAUSE_US));
		sample_running_threads(tracee, &tally);
	}
	tracee_free(tracee);

	print_message("# %u of %u stacks are complete; %u frames compared\n", tally.complete,
		      tally.samples, tally.frames_compared);
	assert_true(tally.samples >= DEFAULT_SAMPLES / 4);
	assert_true(tally.frames_compared > 2 * tally.samples || !program->has_eh_frame);
	assert_int_equal(tally.disagreements, 0);
	assert_true(tally.complete * 100 >= tally.samples * program->percent_complete);
}

/* libdw is no judge here, but a walk that went astray would not end at runtime.goexit. */
static void test_go(void **state)
{
	g_autofree char *go = g_find_program_in_path("go");
	struct program *program = &(struct program){ "build/tests/work-go", 80, false };
	int status;

	if (!go) {
		print_message("# Go is not installed\n");
		skip();
	}
	assert_true(g_spawn_command_line_sync("go build -ldflags=-s -o build/tests/work-go " DATA
					      "work.go",
					      NULL, NULL, &status, NULL));
	assert_int_equal(status, 0);
	test_program((void **)&program);
}

#define PROGRAM(name, percent, command)                           \
	{                                                         \
		name, test_program, NULL, NULL, &(struct program) \
		{                                                 \
			command, percent, true                    \
		}                                                 \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		PROGRAM("xz", 99, "xz -T2 </dev/urandom"),
		PROGRAM("sqlite3", 99, "sqlite3 :memory: <" DATA "work.sql"),
		PROGRAM("python3", 99, "/usr/bin/python3 " DATA "work.py"),
		PROGRAM("cc1", 99, "$(gcc -print-prog-name=cc1) -quiet -O3 -o - <" DATA "work.i"),
		PROGRAM("node", 95, "node " DATA "work.js"),
		PROGRAM("openssl", 99, "openssl speed -seconds 9 rsa2048 2>&1"),
		cmocka_unit_test(test_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
