// SPDX-License-Identifier: MIT
/*
 * Steps through a program from its first instruction to its last, and unwinds at each address.
 * The truth is a shadow stack of the calls and returns seen, so code without FDEs is checked too.
 *
 * needs: workloads
 */
#include <elf.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "lib/tracee.h"
#include "lib/unit.h"

#define MAX_INSTRUCTION 15
#define MAX_CALLS 64
#define INT3 0xcc

struct thread {
	pid_t tid;
	struct user_regs_struct regs; /* at the last stop */
	bool entering_handler;
	unsigned int depth;
	struct {
		uint64_t ip, sp; /* as they will be after the return */
	} calls[MAX_CALLS];
};

struct run {
	struct tracee *tracee;
	GHashTable *threads;
	GHashTable *seen; /* places that have been checked */
	unsigned int checked, wrong, handlers;
};

static void push_call(struct thread *thread, uint64_t ip, uint64_t sp)
{
	assert_in_range(thread->depth, 0, MAX_CALLS - 1);
	thread->calls[thread->depth].ip = ip;
	thread->calls[thread->depth++].sp = sp;
}

static void track_calls(struct thread *thread, const struct user_regs_struct *now)
{
	const struct user_regs_struct *before = &thread->regs;

	if (thread->entering_handler) {
		push_call(thread, before->rip, before->rsp);
		push_call(thread, ptrace(PTRACE_PEEKDATA, thread->tid, now->rsp), now->rsp + 8);
	} else if (thread->depth && thread->calls[thread->depth - 1].ip == now->rip &&
		   thread->calls[thread->depth - 1].sp == now->rsp) {
		thread->depth--;
	} else if (now->rsp == before->rsp - 8) {
		uint64_t pushed = ptrace(PTRACE_PEEKDATA, thread->tid, now->rsp);

		if (pushed > before->rip && pushed <= before->rip + MAX_INSTRUCTION &&
		    now->rip - before->rip > pushed - before->rip)
			push_call(thread, pushed, before->rsp);
	}
	thread->entering_handler = false;
	thread->regs = *now;
}

static void check_stack(struct run *run, const struct thread *thread)
{
	uint64_t caller = thread->depth ? thread->calls[thread->depth - 1].ip : 0;
	struct stack ours, truth;

	if (!g_hash_table_add(run->seen, GSIZE_TO_POINTER(thread->regs.rip ^ caller << 32)))
		return;
	truth.ips[0] = thread->regs.rip;
	truth.depth = thread->depth + 1;
	truth.complete = true;
	for (unsigned int i = 1; i < truth.depth; i++)
		truth.ips[i] = thread->calls[thread->depth - i].ip;
	tracee_walk(run->tracee, thread->tid, &thread->regs, &ours);
	run->checked++;
	if (ours.complete && ours.depth == truth.depth &&
	    !memcmp(ours.ips, truth.ips, ours.depth * sizeof(*ours.ips)))
		return;
	if (run->wrong++ < 3) {
		tracee_print(run->tracee, "ours", &ours);
		tracee_print(run->tracee, "the truth", &truth);
	}
}

static struct thread *find_thread(struct run *run, pid_t tid)
{
	struct thread *thread = g_hash_table_lookup(run->threads, GINT_TO_POINTER(tid));

	if (!thread) {
		thread = g_new0(struct thread, 1);
		thread->tid = tid;
		g_hash_table_insert(run->threads, GINT_TO_POINTER(tid), thread);
	}
	return thread;
}

static void step(struct run *run, pid_t tid, int signal_number)
{
	struct thread *thread = find_thread(run, tid);
	struct user_regs_struct regs;

	assert_return_code(ptrace(PTRACE_GETREGS, tid, NULL, &regs), errno);
	/* Only a system call changes the mappings. */
	if ((long)regs.orig_rax >= 0)
		tracee_read_maps(run->tracee);
	track_calls(thread, &regs);
	check_stack(run, thread);
	thread->entering_handler = signal_number == SIGUSR1;
	run->handlers += thread->entering_handler;
	assert_return_code(ptrace(PTRACE_SINGLESTEP, tid, NULL, thread->entering_handler * SIGUSR1),
			   errno);
}

/* Lets the dynamic linker, which is the same for every variant, run at full speed. */
static void run_to_program(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/auxv", pid);
	g_autofree uint64_t *vector = NULL;
	struct user_regs_struct regs;
	const uint64_t *entry;
	long code;

	assert_true(g_file_get_contents(path, (char **)&vector, NULL, NULL));
	for (entry = vector; entry[0] != AT_ENTRY; entry += 2)
		;
	code = ptrace(PTRACE_PEEKTEXT, pid, entry[1], NULL);
	ptrace(PTRACE_POKETEXT, pid, entry[1], INT3);
	ptrace(PTRACE_CONT, pid, NULL, NULL);
	waitpid(pid, NULL, 0);
	ptrace(PTRACE_POKETEXT, pid, entry[1], code);
	ptrace(PTRACE_GETREGS, pid, NULL, &regs);
	assert_int_equal(--regs.rip, entry[1]);
	ptrace(PTRACE_SETREGS, pid, NULL, &regs);
}

static void test_every_instruction(void **state)
{
	g_autofree char *path = g_strconcat("build/tests/workloads/", *state, NULL);
	g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct run run = { .threads = threads, .seen = seen };
	int status = 0;
	pid_t pid, tid;

	run.tracee = tracee_start((const char *[]){ path, "0", "all", NULL }, true);
	pid = tracee_pid(run.tracee);
	if (strcmp(*state, "frames") != 0)
		run_to_program(pid);
	ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_TRACECLONE);
	tracee_read_maps(run.tracee);
	step(&run, pid, 0);
	while ((tid = waitpid(-1, &status, __WALL)) > 0) {
		if (WIFSTOPPED(status))
			step(&run, tid, WSTOPSIG(status));
	}
	tracee_free(run.tracee);

	print_message("# %u of %u stacks are wrong\n", run.wrong, run.checked);
	assert_int_equal(status, 0);
	assert_int_equal(g_hash_table_size(threads), 2);
	assert_int_equal(run.handlers, 2);
	assert_true(run.checked > 3000);
	assert_int_equal(run.wrong, 0);
}

#define VARIANT(program)                                             \
	{                                                            \
		program, test_every_instruction, NULL, NULL, program \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VARIANT("frames"),
		VARIANT("frames-lld"),
		VARIANT("frames-ibt"),
		VARIANT("frames-lld-ibt"),
		VARIANT("frames-static"),
		VARIANT("frames-no-fde"),
		VARIANT("frames-debug-frame"),
		VARIANT("frames-no-sections"),
	};
	cpu_set_t cpus;

	/* A step is several times quicker when tracer and child share a CPU. */
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
