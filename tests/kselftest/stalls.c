// SPDX-License-Identifier: MIT
/* A caller that is stuck in a fault on its own buffer holds up nobody who stops its session. */

#include <pthread.h>
#include <sys/prctl.h>

#include "harness.h"

#define ROOM (1 << 20)
/* The bytes of a transfer that lie in the missing page. In a dump, they are nodes. */
#define TAIL (3 * (sizeof(struct profctl_record) + sizeof(struct profctl_node)))

FIXTURE(stalled)
{
	int fd;
	pid_t caller;
};

FIXTURE_VARIANT(stalled)
{
	bool dumps;
	int result;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(stalled, dump) { true, 0 };
FIXTURE_VARIANT_ADD(stalled, table_of_zeros) { false, -EINVAL };
/* clang-format on */

/* Until its kernel stack has a frame with @inner in its name, and further out one with @outer. */
static void await_kernel_frames(pid_t tid, const char *inner, const char *outer)
{
	char path[32], stack[4096] = "";

	snprintf(path, sizeof(path), "/proc/%d/stack", tid);
	while (!strstr(stack, inner) || !strstr(strstr(stack, inner), outer)) {
		int fd = must(open(path, O_RDONLY));

		stack[must(read(fd, stack, sizeof(stack) - 1))] = '\0';
		close(fd);
		usleep(10000);
	}
}

static void do_nothing(int number)
{
}

static void *hold_until_signalled(void *tid)
{
	*(_Atomic pid_t *)tid = gettid();
	return hold_address_space("3600000");
}

/* From here on only a new page faults, and that waits for SIGUSR1. Returns such a page. */
static char *stall_faults(void)
{
	char *memory = map_anonymous(2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE);
	static _Atomic pid_t holder;
	pthread_t thread;
	sigset_t release;

	/* Otherwise khugepaged may fill the gap. A kernel without it refuses MADV_NOHUGEPAGE. */
	must(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	must(mlockall(MCL_CURRENT));
	must(madvise(memory + ROOM, ROOM, MADV_DONTNEED_LOCKED));
	signal(SIGUSR1, do_nothing);
	pthread_create(&thread, NULL, hold_until_signalled, &holder);
	sigemptyset(&release);
	sigaddset(&release, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &release, NULL);
	while (!holder)
		usleep(1000);
	await_kernel_frames(holder, "msleep_interruptible", "param_attr_store");
	return memory + ROOM;
}

static int call_and_stall(int fd, const struct dump *before, bool dumps)
{
	uint64_t length = before->length, buffer = pointer(stall_faults()) + TAIL - length;
	struct profctl_load_table load = { sizeof(load), own_program(before)->id, buffer, length };
	struct profctl_dump dump = { sizeof(dump), 0, buffer, length };

	return dumps ? call(fd, DUMP, &dump) : call(fd, LOAD_TABLE, &load);
}

FIXTURE_SETUP(stalled)
{
	struct dump dump;

	ASSERT_EQ(0, system("modprobe hold_mmap"));
	self->fd = start_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_STACKS, .memory = 8 << 20));
	spin(40);
	dump = stop_and_dump(self->fd);
	self->caller = in_child(_exit(-call_and_stall(self->fd, &dump, variant->dumps)));
	/* On arm64 the kernel leaves out the caller of the copy that has faulted. */
	await_kernel_frames(self->caller, "page_fault", "[profctl]");
}

FIXTURE_TEARDOWN(stalled)
{
}

static int release(pid_t caller)
{
	must(kill(caller, SIGUSR1));
	return -reap(caller);
}

TEST_F(stalled, the_session_is_switched_meanwhile_and_the_call_goes_on)
{
	EXPECT_EQ(0, call(self->fd, ON, 0));
	EXPECT_NE(0, status_of(self->fd).state & PROFCTL_STATE_ON);
	EXPECT_EQ(1, call(self->fd, OFF, 0));
	EXPECT_EQ(variant->result, release(self->caller));
	EXPECT_EQ(0, dump_of(self->fd).status.unwind_memory);
}

TEST_F(stalled, the_session_is_freed_meanwhile)
{
	EXPECT_EQ(0, call(self->fd, FREE, 0));
	EXPECT_EQ(-ENOENT, call(self->fd, CLEAR, 0));
	EXPECT_EQ(-ENOENT, release(self->caller));
}

TEST_F(stalled, the_caller_is_killed)
{
	end_process(self->caller);
	EXPECT_EQ(0, call(self->fd, CLEAR, 0));
}

TEST_HARNESS_MAIN
