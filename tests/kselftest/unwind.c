// SPDX-License-Identifier: MIT
/* LOAD_TABLE: what it refuses, and that a table steers the walks of its own session only. */

#include "harness.h"
#include "tables.h"

#define BUDGET (8 << 20)

static struct table entry_table(void)
{
	return table_of((struct profctl_unwind_rule){ .kind = PROFCTL_UNWIND_ENTRY });
}

static int new_stacks_session(void)
{
	return new_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_STACKS, .memory = BUDGET));
}

static uint64_t stacks_that_end(int fd, enum profctl_stack_end end)
{
	struct dump dump = dump_of(fd);

	return ticks_under(&dump, PROFCTL_NODE_STACK, end);
}

/* Returns a session whose ticks wait for the table of this program, which is *@module. */
static int waiting_session(uint32_t *module)
{
	int fd = new_stacks_session();
	struct profctl_module program = spin_and_find_self(fd);

	require(program.flags & PROFCTL_MODULE_WANTS_TABLE);
	*module = program.id;
	return fd;
}

/* A good table with one field changed. */
#define EXPECT_REFUSED(fd, module, change)                               \
	do {                                                             \
		struct table bad = entry_table();                        \
		bad.change;                                              \
		EXPECT_EQ(-EINVAL, load(fd, module, &bad, sizeof(bad))); \
	} while (0)

TEST(bad_tables_are_refused_and_cost_nothing)
{
	struct table good = entry_table();
	uint32_t module;
	int fd = waiting_session(&module);

	EXPECT_REFUSED(fd, module, header.magic = 0);
	EXPECT_REFUSED(fd, module, header.version++);
	EXPECT_REFUSED(fd, module, header.machine++);
	EXPECT_REFUSED(fd, module, header.nr_blocks = UINT32_MAX);
	EXPECT_REFUSED(fd, module, header.nr_rows = 2);
	EXPECT_REFUSED(fd, module, index[0] = 0);
	EXPECT_REFUSED(fd, module, index[BLOCKS / 2] = 2);
	EXPECT_REFUSED(fd, module, row = 1);
	EXPECT_REFUSED(fd, module, rule.kind = PROFCTL_UNWIND_UNKNOWN + 1);
	EXPECT_REFUSED(fd, module, rule.base = PROFCTL_UNWIND_REGISTERS);
	EXPECT_EQ(-EINVAL, load(fd, module, &good, 1));
	EXPECT_EQ(-EINVAL, load(fd, module, &good, sizeof(good) - 1));
	EXPECT_EQ(-EINVAL, load(fd, module, &good, PROFCTL_MAX_TABLE_SIZE + 1));
	EXPECT_EQ(-EFAULT, load(fd, module, NULL, sizeof(good)));
	EXPECT_EQ(-ENXIO, load(fd, UINT32_MAX, &good, sizeof(good)));
	EXPECT_EQ(0, status_of(fd).unwind_memory);
	EXPECT_EQ(POLLIN, events_of(fd, POLLIN, 0));

	EXPECT_EQ(0, load(fd, module, &good, sizeof(good)));
	EXPECT_EQ(-EEXIST, load(fd, module, &good, sizeof(good)));
	EXPECT_EQ(sizeof(good), status_of(fd).unwind_memory);
	EXPECT_GE(stacks_that_end(fd, PROFCTL_STACK_COMPLETE), 10);
}

TEST(a_table_beyond_the_budget_ends_the_wait)
{
	uint32_t module, flags;
	int fd = waiting_session(&module);

	EXPECT_EQ(-ENOSPC, load(fd, module, map_anonymous(BUDGET, PROT_READ, MAP_PRIVATE), BUDGET));
	flags = spin_and_find_self(fd).flags;
	EXPECT_TRUE(flags & PROFCTL_MODULE_TABLE_REFUSED);
	EXPECT_FALSE(flags & PROFCTL_MODULE_WANTS_TABLE);
	EXPECT_GE(stacks_that_end(fd, PROFCTL_STACK_BROKEN), 40);
}

TEST(a_table_is_private_to_its_session)
{
	struct table table = entry_table();
	uint32_t module;
	int fd = waiting_session(&module), other = new_stacks_session();

	ASSERT_EQ(0, load(fd, module, &table, sizeof(table)));
	EXPECT_TRUE(spin_and_find_self(other).flags & PROFCTL_MODULE_WANTS_TABLE);
	EXPECT_EQ(0, status_of(other).unwind_memory);
	EXPECT_GE(stacks_that_end(other, PROFCTL_STACK_BROKEN), 20);
}

/* It is well formed, but finds each caller 2 GiB up the stack, where no frame is. */
TEST(a_wrong_table_only_breaks_stacks)
{
	struct table wrong = table_of((struct profctl_unwind_rule){ .kind = PROFCTL_UNWIND_OFFSET,
								    .base = PROFCTL_UNWIND_SP,
								    .offset = INT32_MAX });
	uint32_t module;
	int fd = waiting_session(&module);
	struct dump dump;

	ASSERT_EQ(0, load(fd, module, &wrong, sizeof(wrong)));
	spin_and_find_self(fd);
	dump = dump_of(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 80);
	EXPECT_GE(ticks_under(&dump, PROFCTL_NODE_STACK, PROFCTL_STACK_BROKEN),
		  ticks_in(&dump, spin));
}

TEST(a_flat_session_takes_no_table)
{
	int fd = new_session(SETTINGS(.flags = OWN_TABLES));
	struct table table = entry_table();

	EXPECT_EQ(-EINVAL, load(fd, spin_and_find_self(fd).id, &table, sizeof(table)));
}

TEST_HARNESS_MAIN
