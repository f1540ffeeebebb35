// SPDX-License-Identifier: MIT
/*
 * The kernel's frames tell most: read() waits alike for a pipe, a socket and a disk. Without them the
 * system call decides. A futex or poll() can stand for anything, so for those the callers do.
 */
#include "capture/reason.h"

#include <string.h>
#include <sys/syscall.h>

#include "profile/own_code.h"

#define PAGE_FAULT "page fault"
/* How far out from a wait a function may be that is named for taking a lock. */
#define LOCK_REACH 8

/* @names are parted by spaces. A table ends with a row of zeros. */
struct sign {
	const char *reason;
	const char *names;
};

static const char *const call_names[] = {
#include "capture/call_names.h"
};

/* Each is the start of a function's name. */
static const struct sign kernel_signs[] = {
	{ REASON_DISK,
	  "io_schedule jbd2_ folio_wait wait_on_page __wait_on_buffer blk_ submit_bio balance_dirty_pages "
	  "vfs_fsync do_fsync xlog_ p9_client rpc_wait fuse_ request_wait_answer" },
	{ REASON_PIPE, "pipe_read pipe_write pipe_wait anon_pipe_ fifo_" },
	{ REASON_NETWORK,
	  "tcp_ inet_ unix_ sk_wait sk_stream_wait sock_ __skb_wait udp_ netlink_" },
	{ REASON_TERMINAL, "n_tty_ tty_" },
	{ REASON_LOCK,
	  "rwsem_down __mutex_lock mutex_lock rt_mutex_ rt_spin_lock percpu_rwsem locks_lock_ fcntl_setlk" },
	{ REASON_STOPPED, "do_signal_stop ptrace_stop do_freezer_trap __refrigerator" },
	{ REASON_MEMORY, "try_to_free_ reclaim_throttle mem_cgroup_handle_over handle_userfault" },
	{ REASON_SLEEP, "do_nanosleep hrtimer_nanosleep" },
	{ REASON_POLL, "do_restart_poll" },
	{ REASON_CONDITION, "futex_wait_restart" },
	{},
};

static const struct sign call_signs[] = {
	{ REASON_CONDITION,
	  "futex futex_wait futex_waitv semop semtimedop msgrcv mq_timedreceive" },
	{ REASON_LOCK, "flock fcntl" },
	{ REASON_DISK,
	  "fsync fdatasync sync syncfs msync sync_file_range io_getevents pread64 pwrite64 preadv pwritev" },
	{ REASON_NETWORK,
	  "accept accept4 connect recvfrom recvmsg recvmmsg sendto sendmsg sendmmsg" },
	{ REASON_IO, "read readv write writev open openat sendfile splice io_uring_enter" },
	{ REASON_POLL, "poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2" },
	{ REASON_SLEEP, "nanosleep clock_nanosleep" },
	{ REASON_CHILD, "wait4 waitid vfork clone clone3" },
	{ REASON_SIGNAL, "pause rt_sigsuspend rt_sigtimedwait" },
	{},
};

/* Each is a word in the name of a function that waits on a futex. */
static const struct sign futex_signs[] = {
	{ REASON_CHILD, "join clockjoin timedjoin" },
	{ REASON_CONDITION, "cond cnd condvar condition barrier sem semaphore park" },
	{ REASON_LOCK, "lock mutex mtx rwlock rdlock wrlock spinlock" },
	{},
};

static const struct sign taking_signs[] = { { REASON_LOCK, "acquire wait obtain take" }, {} };
static const struct sign lock_signs[] = { { REASON_LOCK, "lock mutex rwlock lwlock" }, {} };

typedef bool name_test(const char *name, const char *sign, size_t length);

static bool starts_with(const char *name, const char *sign, size_t length)
{
	return !strncmp(name, sign, length);
}

static bool is_exactly(const char *name, const char *sign, size_t length)
{
	return starts_with(name, sign, length) && !name[length];
}

/* Words are parted by anything but letters, and by a capital: "LWLockAcquire" has "lock". */
static bool has_word(const char *name, const char *sign, size_t length)
{
	for (const char *at = name; *at && *at != '('; at++) {
		bool starts = at == name || !g_ascii_isalpha(at[-1]) || g_ascii_isupper(*at);

		if (starts && !g_ascii_strncasecmp(at, sign, length) &&
		    !g_ascii_islower(at[length]))
			return true;
	}
	return false;
}

static const char *find_sign(const struct sign *signs, name_test *test, const char *name)
{
	for (; signs->reason; signs++) {
		for (const char *sign = signs->names; *sign; sign += strspn(sign, " ")) {
			size_t length = strcspn(sign, " ");

			if (test(name, sign, length))
				return signs->reason;
			sign += length;
		}
	}
	return NULL;
}

static const char *name_of(const struct location *location)
{
	return location->nr_lines ? location->lines[location->nr_lines - 1].function->name : "";
}

static uint32_t count_kernel_frames(const struct stack *stack)
{
	uint32_t count = 0;

	while (count < stack->depth && mapping_is_kernel(stack->locations[count]->mapping))
		count++;
	return count;
}

static const char *find_call_name(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(call_names); i++) {
		if (!g_strcmp0(call_names[i], name))
			return call_names[i];
	}
	return NULL;
}

/* The function that serves a call is named after it, behind a prefix that ends in "sys_". */
static const char *call_by_frames(const struct stack *stack, uint32_t nr_kernel)
{
	const char *call = NULL;

	while (!call && nr_kernel--) {
		const char *name = name_of(stack->locations[nr_kernel]),
			   *tail = strstr(name, "sys_");

		call = tail ? find_call_name(tail + strlen("sys_")) : NULL;
		if (g_str_has_suffix(name, "_page_fault"))
			call = PAGE_FAULT;
	}
	return call;
}

static const char *find_call(const struct stack *stack, uint32_t nr_kernel,
			     enum profctl_thread_state state, uint64_t details)
{
	uint64_t number = details >> PROFCTL_WAIT_CALL_SHIFT;

	if (details & PROFCTL_WAIT_CALL)
		return number < G_N_ELEMENTS(call_names) ? call_names[number] : NULL;
	if (nr_kernel > 1)
		return call_by_frames(stack, nr_kernel);
	/* An interrupt does not block. */
	return state == PROFCTL_THREAD_BLOCKED && details & PROFCTL_WAIT_TRAP &&
			       !(details & PROFCTL_WAIT_STOPPED) ?
		       PAGE_FAULT :
		       NULL;
}

static const char *reason_by_frames(const struct stack *stack, uint32_t nr_kernel)
{
	const char *reason = NULL;

	for (uint32_t i = 0; !reason && i < nr_kernel; i++)
		reason = find_sign(kernel_signs, starts_with, name_of(stack->locations[i]));
	return reason;
}

/* Any library but a standard one may build locks, and is worth naming as who ended a wait. */
static bool asks_for_waits(const struct mapping *mapping, const struct function *function)
{
	return code_owner(mapping, function) != OWNER_STANDARD;
}

/* By the library's frames and the one that called them. */
static const char *reason_of_futex(const struct stack *stack, uint32_t first)
{
	for (uint32_t i = first; i < stack->depth; i++) {
		const struct location *location = stack->locations[i];

		for (uint32_t line = 0; line < location->nr_lines; line++) {
			const struct function *function = location->lines[line].function;
			const char *reason = find_sign(futex_signs, has_word, function->name);

			if (reason || asks_for_waits(location->mapping, function))
				return reason ?: REASON_CONDITION;
		}
	}
	return REASON_CONDITION;
}

/* Databases and interpreters build their locks from conditions, or from a pipe and poll(). */
static bool is_taking_lock(const struct stack *stack, uint32_t first)
{
	for (uint32_t i = first; i < MIN(stack->depth, first + LOCK_REACH); i++) {
		const char *name = name_of(stack->locations[i]);

		if (find_sign(lock_signs, has_word, name) &&
		    find_sign(taking_signs, has_word, name) &&
		    asks_for_waits(stack->locations[i]->mapping,
				   stack->locations[i]->lines->function))
			return true;
	}
	return false;
}

static const char *find_reason(const struct stack *stack, uint32_t nr_kernel, const char *call,
			       uint64_t details)
{
	const char *reason = reason_by_frames(stack, nr_kernel);
	const char *usual = call ? find_sign(call_signs, is_exactly, call) : NULL;

	if (details & PROFCTL_WAIT_STOPPED)
		return REASON_STOPPED;
	if (details & PROFCTL_WAIT_IO)
		return REASON_DISK;
	if (!reason && !call && nr_kernel == stack->depth && stack->end == STACK_COMPLETE)
		return REASON_IDLE;
	reason = reason ?: usual ?: g_strcmp0(call, PAGE_FAULT) ? REASON_OTHER : REASON_MEMORY;
	if (!strcmp(reason, REASON_CONDITION))
		reason = reason_of_futex(stack, nr_kernel);
	if (!strcmp(reason, REASON_CONDITION) || !strcmp(reason, REASON_POLL))
		return is_taking_lock(stack, nr_kernel) ? REASON_LOCK : reason;
	return reason;
}

static bool is_scheduler(const char *name)
{
	return !strcmp(name, "__schedule") || !strcmp(name, "schedule") ||
	       g_str_has_prefix(name, "preempt_schedule");
}

/* A thread that an interrupt has taken off its CPU is simply in its own code. */
static const struct stack *trim(struct profile *profile, const struct stack *stack,
				uint32_t nr_kernel, bool is_interrupted)
{
	uint32_t first = nr_kernel;

	if (!is_interrupted || nr_kernel == stack->depth) {
		while (first && !is_scheduler(name_of(stack->locations[first - 1])))
			first--;
	}
	if (!first || first == stack->depth)
		return stack;
	return profile_stack(profile, stack->locations + first, stack->depth - first, stack->end);
}

struct wait_reading reason_read(struct profile *profile, const struct stack *stack,
				enum profctl_thread_state state, uint64_t details)
{
	uint32_t nr_kernel = count_kernel_frames(stack);
	const char *call = find_call(stack, nr_kernel, state, details);
	bool is_runnable = state == PROFCTL_THREAD_RUNNABLE;

	return (struct wait_reading){
		.stack = trim(profile, stack, nr_kernel, is_runnable && !call),
		.call = call,
		.reason = is_runnable ? REASON_CPU : find_reason(stack, nr_kernel, call, details),
	};
}

const char *reason_own_function(struct location *const *locations, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct location *location = locations[i];

		if (!location->nr_lines && asks_for_waits(location->mapping, NULL))
			return location->mapping->stand_in;
		for (uint32_t line = 0; line < location->nr_lines; line++) {
			if (asks_for_waits(location->mapping, location->lines[line].function))
				return location->lines[line].function->name;
		}
	}
	return NULL;
}
