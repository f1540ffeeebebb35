// SPDX-License-Identifier: MIT
/* Every verb in every state of a session, and what the verbs do to the counts. */

#include <sys/syscall.h>

#include "harness.h"

#define NAMED SETTINGS(.flags = PROFCTL_USEKP, .name = "test")

enum state {
	NONE,
	OFF,
	ON,
	FREED,
	HELD,
	HELD_BY_OTHER
};

FIXTURE(state)
{
	int fd, other;
};

FIXTURE_VARIANT(state)
{
	enum state state;
	int init, turn, clear, dump, free, snapshot, ack;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(state, none) { NONE, 0, -ENOENT, -ENOENT, -ENOENT, -ENOENT, -ENOENT, -ENOENT };
FIXTURE_VARIANT_ADD(state, off) { OFF, -EBUSY, 0, 0, 0, 0, 0, -EINVAL };
FIXTURE_VARIANT_ADD(state, on) { ON, -EBUSY, 1, 0, 0, 0, 0, -EINVAL };
FIXTURE_VARIANT_ADD(state, freed) { FREED, 0, -ENOENT, -ENOENT, -ENOENT, -ENOENT, -ENOENT, -ENOENT };
FIXTURE_VARIANT_ADD(state, held) { HELD, -EBUSY, 1, -EBUSY, 0, 0, -EBUSY, 0 };
FIXTURE_VARIANT_ADD(state, held_by_other) { HELD_BY_OTHER, -EBUSY, 1, -EBUSY, -EBUSY, 0, -EBUSY, -EINVAL };
/* clang-format on */

FIXTURE_SETUP(state)
{
	self->fd = open_device();
	self->other = open_device();
	if (variant->state == NONE)
		return;
	ASSERT_EQ(0, init_on(self->fd, NAMED));
	ASSERT_EQ(0, attach(self->other, 0, "test"));
	if (variant->state != OFF)
		ASSERT_EQ(0, call(self->fd, ON, 0));
	if (variant->state == FREED)
		ASSERT_EQ(0, call(self->other, FREE, 0));
	if (variant->state == HELD || variant->state == HELD_BY_OTHER)
		ASSERT_EQ(0, call(variant->state == HELD ? self->fd : self->other, SNAPSHOT, 0));
}

FIXTURE_TEARDOWN(state)
{
	call(self->fd, FREE, 0);
}

/* 1 if it is on, 0 if it is off, or why there is no telling. */
static int state_of(int fd)
{
	struct profctl_status status = { .size = sizeof(status) };

	return call(fd, STATUS, &status) ?: !!(status.state & PROFCTL_STATE_ON);
}

TEST_F(state, init)
{
	EXPECT_EQ(variant->init, init_on(self->fd, NAMED));
	EXPECT_EQ(variant->init ? variant->turn : 0, state_of(self->fd));
}

TEST_F(state, turn_on)
{
	EXPECT_EQ(variant->turn, call(self->fd, ON, 0));
	EXPECT_EQ(variant->turn < 0 ? -ENOENT : 1, state_of(self->fd));
}

TEST_F(state, turn_off)
{
	EXPECT_EQ(variant->turn, call(self->fd, OFF, 0));
	EXPECT_EQ(variant->turn < 0 ? -ENOENT : 0, state_of(self->fd));
}

TEST_F(state, clear_dump_ack_snapshot)
{
	struct dump dump;

	EXPECT_EQ(variant->clear, call(self->fd, CLEAR, 0));
	EXPECT_EQ(variant->dump, try_dump(self->fd, &dump));
	EXPECT_EQ(variant->snapshot, call(self->fd, SNAPSHOT, 0));
	if (!variant->snapshot)
		EXPECT_EQ(0, call(self->fd, ACK, PROFCTL_ACK_KEEP));
	EXPECT_EQ(variant->ack, call(self->fd, ACK, PROFCTL_ACK_KEEP));
	EXPECT_EQ(variant->turn, state_of(self->fd));
}

TEST_F(state, free)
{
	EXPECT_EQ(variant->free ? POLLHUP : 0, events_of(self->fd, POLLIN, 0));
	EXPECT_EQ(variant->free, call(self->fd, FREE, 0));
	EXPECT_EQ(-ENOENT, state_of(self->fd));
	EXPECT_EQ(-ENOENT, state_of(self->other));
	EXPECT_EQ(POLLHUP, events_of(self->other, POLLIN, 0));
}

TEST(a_new_session_is_zeroed_and_off)
{
	int fd = new_session(SETTINGS(.flags = TABLES));
	struct dump dump;

	spin(20);
	dump = dump_of(fd);
	EXPECT_EQ(0, dump.ledger.taken);
	EXPECT_EQ(0, dump.nr_nodes);
	EXPECT_EQ(0, dump.status.state);
	EXPECT_EQ(PROFCTL_DEFAULT_RATE, dump.status.rate);
	EXPECT_EQ(PROFCTL_DEFAULT_BUCKET, dump.status.bucket);
}

TEST(off_takes_effect_at_once_and_dump_changes_nothing)
{
	int fd = start_session(SETTINGS(.flags = TABLES));
	struct dump first, second;

	spin(100);
	first = stop_and_dump(fd);
	spin(50);
	second = dump_of(fd);
	EXPECT_SPUN(ticks_in(&first, spin), 100);
	EXPECT_EQ(ticks_in(&first, spin), ticks_in(&second, spin));
	EXPECT_EQ(0, memcmp(&first.ledger, &second.ledger, sizeof(first.ledger)));
}

TEST(clear_and_dump_work_while_on)
{
	int fd = start_session(SETTINGS(.flags = TABLES));
	struct dump dump;

	spin(150);
	dump = dump_of(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 150);
	ASSERT_EQ(0, call(fd, CLEAR, 0));
	spin_too(150);
	dump = dump_of(fd);
	EXPECT_EQ(0, ticks_in(&dump, spin));
	EXPECT_SPUN(ticks_in(&dump, spin_too), 150);
}

TEST(a_snapshot_is_discarded_only_on_request)
{
	int fd = start_session(SETTINGS(.flags = TABLES)), reader = open_device();
	struct dump held, dump;

	spin(150);
	ASSERT_EQ(0, attach(reader, status_of(fd).id, ""));
	ASSERT_EQ(0, call(reader, SNAPSHOT, 0));
	held = dump_of(reader);
	close(reader);

	ASSERT_EQ(0, call(fd, SNAPSHOT, 0));
	spin_too(150);
	dump = dump_of(fd);
	EXPECT_SPUN(ticks_in(&held, spin), 150);
	EXPECT_EQ(ticks_in(&held, spin), ticks_in(&dump, spin));
	EXPECT_EQ(0, ticks_in(&dump, spin_too));

	EXPECT_EQ(-EINVAL, call(fd, ACK, 2));
	ASSERT_EQ(0, call(fd, ACK, PROFCTL_ACK_DISCARD));
	dump = dump_of(fd);
	EXPECT_EQ(0, ticks_in(&dump, spin));
	EXPECT_SPUN(ticks_in(&dump, spin_too), 150);
}

TEST(a_named_session_outlives_its_file_and_holds_the_module)
{
	int fd = start_session(NAMED);

	close(fd);
	EXPECT_EQ(-EWOULDBLOCK, result_of(syscall(SYS_delete_module, "profctl", O_NONBLOCK)));
	EXPECT_EQ(-EEXIST, try_init(NAMED));
	fd = open_device();
	EXPECT_EQ(-ENOENT, attach(fd, 0, "another"));
	ASSERT_EQ(0, attach(fd, 0, "test"));
	EXPECT_EQ(-EBUSY, attach(fd, 0, "test"));
	EXPECT_EQ(1, state_of(fd));
	EXPECT_EQ(0, call(fd, FREE, 0));
}

TEST(a_bound_session_dies_with_its_file)
{
	int fd = start_session(SETTINGS(.flags = TABLES)), other = open_device();

	ASSERT_EQ(0, attach(other, status_of(fd).id, ""));
	close(fd);
	EXPECT_EQ(-ENOENT, state_of(other));
}

/* Its file is closed late in the exit, with ticks in new code still on their way. */
TEST(an_owner_may_exit_with_its_session_on)
{
	for (int i = 0; i < 5; i++) {
		pid_t owner = in_child({
			start_session(SETTINGS(.flags = TABLES | PROFCTL_STACKS, .rate = 10000));
			spin_at(make_code_file("/tmp/verbs-code"), 1);
		});

		EXPECT_EQ(0, reap(owner));
	}
}

TEST(sessions_are_independent)
{
	int slow = start_session(SETTINGS(.flags = TABLES, .rate = 500));
	int fast = start_session(SETTINGS(.flags = TABLES, .rate = 2000));
	int cleared = start_session(SETTINGS(.flags = TABLES));
	struct dump dump;

	spin(200);
	ASSERT_EQ(0, call(cleared, CLEAR, 0));
	ASSERT_EQ(0, call(cleared, FREE, 0));
	dump = stop_and_dump(slow);
	EXPECT_SPUN(ticks_in(&dump, spin) * 2, 200);
	dump = dump_of(fast);
	EXPECT_SPUN(ticks_in(&dump, spin) / 2, 200);
	EXPECT_EQ(1, state_of(fast));
}

TEST_HARNESS_MAIN
