// SPDX-License-Identifier: MIT
#include "lib/stepper.h"

#include <elf.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "lib/loaded.h"
#include "workloads/unobserved.h"

#define MAX_INSTRUCTION 15
#define MAX_CALLS 128
#define MAX_SHOWN 3
/* When a call, and a function's own instructions, count as repeats. */
#define MAX_DULL_CALLS 1
#define MAX_DULL_STEPS 600

struct call {
	uint64_t ip, sp; /* as they will be after the return */
	uint64_t pair; /* stands for the call and its target */
	unsigned int checked_before;
	unsigned int dull_steps;
};

struct thread {
	pid_t tid;
	struct user_regs_struct regs; /* at the last stop */
	bool entering_handler;
	unsigned int depth;
	struct call calls[MAX_CALLS];
};

struct run {
	struct tracee *tracee;
	unsigned int flags;
	uint64_t entry;
	unsigned int steps;
	GHashTable *threads;
	GHashTable *seen; /* places that have been checked */
	GHashTable *dull_calls; /* by pair, how many in a row showed nothing new */
	struct stepper_result result;
};

static long trace(enum __ptrace_request request, pid_t tid, uint64_t address, uint64_t data)
{
	long result;

	errno = 0;
	result = ptrace(request, tid, address, data);
	if (errno)
		g_error("ptrace request %d: %s", request, g_strerror(errno));
	return result;
}

static void move_registers(enum __ptrace_request request, pid_t tid, struct user_regs_struct *regs)
{
	trace(request, tid, NT_PRSTATUS, (uintptr_t) & (struct iovec){ regs, sizeof(*regs) });
}

#ifdef __x86_64__
/* Where a function that has just been entered will return to. */
static struct call return_of(pid_t tid, const struct user_regs_struct *now)
{
	return (struct call){ .ip = trace(PTRACE_PEEKDATA, tid, now->rsp, 0), .sp = now->rsp + 8 };
}

static bool has_called(pid_t tid, const struct user_regs_struct *before,
		       const struct user_regs_struct *now)
{
	uint64_t pushed = now->rsp == before->rsp - 8 ? return_of(tid, now).ip : 0;

	return pushed > before->rip && pushed <= before->rip + MAX_INSTRUCTION &&
	       now->rip - before->rip > pushed - before->rip;
}

static bool has_made_system_call(pid_t tid, const struct user_regs_struct *now)
{
	return (long)now->orig_rax >= 0;
}

static uint64_t end_of_exclusive(pid_t tid, const struct user_regs_struct *now)
{
	return 0;
}
#else
static struct call return_of(pid_t tid, const struct user_regs_struct *now)
{
	return (struct call){ .ip = now->regs[PROFCTL_UNWIND_LR], .sp = now->sp };
}

/* bl and blr; any other instruction finds that address in x30 only by chance. */
static bool has_called(pid_t tid, const struct user_regs_struct *before,
		       const struct user_regs_struct *now)
{
	uint32_t code = return_of(tid, now).ip == before->pc + 4 ?
				trace(PTRACE_PEEKTEXT, tid, before->pc, 0) :
				0;

	return now->pc != before->pc && (code >> 26 == 0x25 || code >> 16 == 0xd63f);
}

static bool has_made_system_call(pid_t tid, const struct user_regs_struct *now)
{
	/* Nothing may be mapped there. */
	return (uint32_t)ptrace(PTRACE_PEEKTEXT, tid, now->pc - 4, 0) == 0xd4000001;
}

/*
 * A step makes every exclusive store fail, so its loop would never end. At such a store, when the rest
 * of the loop has been seen, this gives the address after the cbnz that retries it. Elsewhere it is 0.
 */
static uint64_t end_of_exclusive(pid_t tid, const struct user_regs_struct *now)
{
	uint64_t code = ptrace(PTRACE_PEEKTEXT, tid, now->pc, 0);
	bool stores = (code & 0x3fe00000) == 0x08000000 || (code & 0xbfe00000) == 0x88200000;

	return stores && (code >> 32 & 0xff800000) == 0x35800000 ? now->pc + 8 : 0;
}
#endif

static void push_call(struct run *run, struct thread *thread, uint64_t ip, uint64_t sp,
		      uint64_t target)
{
	g_assert_cmpuint(thread->depth, <, MAX_CALLS);
	thread->calls[thread->depth++] = (struct call){ ip, sp, target ^ ip << 32,
							run->result.checked, 0 };
}

static unsigned int dull_calls(const struct run *run, const struct call *call)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(run->dull_calls, GSIZE_TO_POINTER(call->pair)));
}

static void pop_call(struct run *run, struct thread *thread)
{
	const struct call *call = &thread->calls[--thread->depth];
	unsigned int dull = call->checked_before == run->result.checked ?
				    dull_calls(run, call) + 1 :
				    0;

	g_hash_table_insert(run->dull_calls, GSIZE_TO_POINTER(call->pair), GUINT_TO_POINTER(dull));
}

/* Returns whether the last instruction was a call. */
static bool track_calls(struct run *run, struct thread *thread, const struct user_regs_struct *now)
{
	const struct user_regs_struct before = thread->regs;
	const struct call *last = thread->depth ? &thread->calls[thread->depth - 1] : NULL;
	bool entering_handler = thread->entering_handler;
	struct call call;

	thread->entering_handler = false;
	thread->regs = *now;
	if (IP_OF(now) == run->entry) {
		/* A dynamic linker may jump there from the depth of its own calls. */
		thread->depth = 0;
	} else if (entering_handler) {
		push_call(run, thread, IP_OF(&before), SP_OF(&before), 0);
		call = return_of(thread->tid, now);
		push_call(run, thread, call.ip, call.sp, 0);
	} else if (last && last->ip == IP_OF(now) && last->sp == SP_OF(now)) {
		pop_call(run, thread);
	} else if (has_called(thread->tid, &before, now)) {
		call = return_of(thread->tid, now);
		push_call(run, thread, call.ip, call.sp, IP_OF(now));
		return true;
	}
	return false;
}

static void check_walker(struct run *run, const struct thread *thread, const struct stack *truth,
			 enum walker walker)
{
	unsigned int *count = &run->result.wrong[walker];
	struct stack ours;

	tracee_walk(run->tracee, thread->tid, &thread->regs,
		    walker == WALKER_OF_HEAP ? loaded_step : tracee_step_by_table, &ours);
	if (ours.depth <= truth->depth &&
	    !memcmp(ours.ips, truth->ips, ours.depth * sizeof(*ours.ips))) {
		if (!ours.complete)
			count = &run->result.broken[walker];
		else if (ours.depth == truth->depth)
			return;
	}
	if ((*count)++ < MAX_SHOWN || g_getenv("SHOW_ALL")) {
		g_autofree char *title =
			g_strdup_printf("%s, for %s",
					count == &run->result.wrong[walker] ? "wrong" : "broken",
					walker == WALKER_OF_HEAP ? "the heap" : "ticks");

		tracee_print(run->tracee, title, &ours);
		tracee_print(run->tracee, "the truth", truth);
	}
}

/* Returns whether the place is new. */
static bool check_stack(struct run *run, const struct thread *thread)
{
	uint64_t caller = thread->depth ? thread->calls[thread->depth - 1].ip : 0;
	struct stack truth;

	if (!g_hash_table_add(run->seen, GSIZE_TO_POINTER(IP_OF(&thread->regs) ^ caller << 32)))
		return false;
	truth.ips[0] = IP_OF(&thread->regs);
	truth.depth = thread->depth + 1;
	truth.complete = true;
	for (unsigned int i = 1; i < truth.depth; i++)
		truth.ips[i] = thread->calls[thread->depth - i].ip;
	run->result.checked++;
	for (enum walker walker = 0; walker < NR_WALKERS; walker++)
		check_walker(run, thread, &truth, walker);
	return true;
}

/* Runs at full speed up to @address. False if it exits. */
static bool run_to(struct run *run, pid_t tid, uint64_t address, struct user_regs_struct *regs)
{
	long code = trace(PTRACE_PEEKTEXT, tid, address, 0);

	trace(PTRACE_POKETEXT, tid, address, (code & ~BREAKPOINT_MASK) | BREAKPOINT);
	trace(PTRACE_CONT, tid, 0, 0);
	if (waitpid(tid, &run->result.status, __WALL) < 0 || !WIFSTOPPED(run->result.status))
		return false;
	move_registers(PTRACE_GETREGSET, tid, regs);
	IP_OF(regs) -= BREAKPOINT_OVERSHOOT;
	g_assert_cmphex(IP_OF(regs), ==, address);
	move_registers(PTRACE_SETREGSET, tid, regs);
	trace(PTRACE_POKETEXT, tid, address, code);
	return true;
}

static bool finish_function(struct run *run, struct thread *thread)
{
	const struct call *call = &thread->calls[--thread->depth];

	/* A deeper call from the same place returns there first. */
	while (run_to(run, thread->tid, call->ip, &thread->regs) &&
	       SP_OF(&thread->regs) < call->sp) {
		trace(PTRACE_SINGLESTEP, thread->tid, 0, 0);
		waitpid(thread->tid, &run->result.status, __WALL);
	}
	if (!WIFSTOPPED(run->result.status))
		return false;
	if (dull_calls(run, call) < MAX_DULL_CALLS)
		tracee_read_maps(run->tracee);
	return true;
}

static bool is_repeat(const struct run *run, struct thread *thread, bool was_call, bool is_new)
{
	/* The outermost call never returns. */
	struct call *call = thread->depth > 1 ? &thread->calls[thread->depth - 1] : NULL;

	if (!(run->flags & STEPPER_SKIP_REPEATS) || !call)
		return false;
	if (was_call)
		return dull_calls(run, call) >= MAX_DULL_CALLS ||
		       (uint64_t)trace(PTRACE_PEEKTEXT, thread->tid, IP_OF(&thread->regs), 0) ==
			       UNOBSERVED_CODE;
	call->dull_steps = is_new ? 0 : call->dull_steps + 1;
	return call->dull_steps > MAX_DULL_STEPS;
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
	uint64_t after;
	bool was_call;

	move_registers(PTRACE_GETREGSET, tid, &regs);
	/* Only a system call changes the mappings. */
	if (has_made_system_call(tid, &regs))
		tracee_read_maps(run->tracee);
	was_call = track_calls(run, thread, &regs);
	if (is_repeat(run, thread, was_call, check_stack(run, thread))) {
		if (!finish_function(run, thread))
			return;
		check_stack(run, thread);
	}
	after = end_of_exclusive(tid, &thread->regs);
	if (after) {
		if (!run_to(run, tid, after, &thread->regs))
			return;
		check_stack(run, thread);
	}
	thread->entering_handler = signal_number == SIGUSR1;
	run->result.handlers += thread->entering_handler;
	run->steps++;
	trace(PTRACE_SINGLESTEP, tid, 0, thread->entering_handler ? SIGUSR1 : 0);
}

static uint64_t find_entry(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/auxv", pid);
	g_autofree uint64_t *vector = NULL;
	const uint64_t *entry;

	g_assert_true(g_file_get_contents(path, (char **)&vector, NULL, NULL));
	for (entry = vector; entry[0] != AT_ENTRY; entry += 2)
		;
	return entry[1];
}

/* A step is several times quicker when tracer and child share a CPU. */
static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

struct stepper_result stepper_run(const char *const *argv, unsigned int flags)
{
	g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) dull = g_hash_table_new(NULL, NULL);
	struct run run = { .flags = flags, .threads = threads, .seen = seen, .dull_calls = dull };
	struct user_regs_struct regs;
	pid_t pid, tid;

	stay_on_this_cpu();
	run.tracee = tracee_start(argv, true);
	pid = tracee_pid(run.tracee);
	run.entry = find_entry(pid);
	if (flags & STEPPER_FROM_PROGRAM)
		g_assert_true(run_to(&run, pid, run.entry, &regs));
	trace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACECLONE);
	tracee_read_maps(run.tracee);
	step(&run, pid, 0);
	while ((tid = waitpid(-1, &run.result.status, __WALL)) > 0) {
		if (WIFSTOPPED(run.result.status))
			step(&run, tid, WSTOPSIG(run.result.status));
	}
	tracee_free(run.tracee);
	run.result.threads = g_hash_table_size(threads);
	printf("# %u steps, %u stacks; ticks have %u wrong and %u broken, the heap %u and %u\n",
	       run.steps, run.result.checked, run.result.wrong[WALKER_OF_TICKS],
	       run.result.broken[WALKER_OF_TICKS], run.result.wrong[WALKER_OF_HEAP],
	       run.result.broken[WALKER_OF_HEAP]);
	return run.result;
}
