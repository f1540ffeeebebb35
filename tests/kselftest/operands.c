// SPDX-License-Identifier: MIT
/* Operands: what is refused, and the labels that a tick gets from them. */

#include <sys/mman.h>

#include "harness.h"
#include "tables.h"

#define WITH_DATA (OWN_TABLES | PROFCTL_STACKS | PROFCTL_DATA)
#define NONE PROFCTL_OPERAND_NONE
/* So many cover the first MiB of a file. */
#define COUNT 4200
#define LOW_ADDRESS 0x40000000

#ifdef __aarch64__
#define LAST_FLAG PROFCTL_OPERAND_INDEX_S32
#else
#define LAST_FLAG PROFCTL_OPERAND_WRITES
#endif

static struct profctl_operand operands[COUNT];

static int load_operands(int fd, uint64_t length)
{
	struct table table = table_of((struct profctl_unwind_rule){ .kind = PROFCTL_UNWIND_ENTRY });
	struct profctl_load_table request = {
		sizeof(request), spin_and_find_self(fd).id,	pointer(&table),
		sizeof(table),	 .operands = pointer(operands), .operands_length = length
	};

	return call(fd, LOAD_TABLE, &request);
}

static void fill(struct profctl_operand operand)
{
	operand.length = UINT8_MAX;
	for (int i = 0; i < COUNT; i++, operand.start += UINT8_MAX)
		operands[i] = operand;
}

/* Its ticks have been taken both before and after the operands came. */
static struct dump dump_with(struct profctl_operand operand)
{
	int fd = new_session(SETTINGS(.flags = WITH_DATA, .memory = 8 << 20));
	struct dump dump;

	fill(operand);
	must(load_operands(fd, sizeof(operands)));
	must(call(fd, ON, 0));
	spin(60);
	dump = stop_and_dump(fd);
	close(fd);
	return dump;
}

static uint64_t ticks_at(const struct dump *dump, uint64_t address, uint32_t writes, int area,
			 const char *name)
{
	uint64_t ticks = 0;

	for (size_t i = 0; i < dump->nr_nodes; i++) {
		const struct profctl_node *node = dump->nodes[i];
		const struct profctl_node *holder = on_path(dump, node, PROFCTL_NODE_AREA);

		if (node->kind == PROFCTL_NODE_DATA && node->value == address &&
		    node->id == writes &&
		    (area < 0 ||
		     (holder->id == area && !strncmp(holder->comm, name, PROFCTL_COMM_SIZE))))
			ticks += node->ticks;
	}
	return ticks;
}

TEST(ticks_that_waited_for_their_operands_have_addresses_too)
{
	struct dump dump = dump_with((struct profctl_operand){ .displacement = LOW_ADDRESS,
							       .base = NONE,
							       .index = NONE,
							       .flags = PROFCTL_OPERAND_WRITES });

	EXPECT_LE(ticks_in(&dump, spin), ticks_at(&dump, LOW_ADDRESS, 1, PROFCTL_AREA_UNKNOWN, ""));
	EXPECT_LT(60, ticks_in(&dump, spin));
}

TEST(the_area_is_that_of_the_address)
{
	struct profctl_operand operand = { .displacement = LOW_ADDRESS,
					   .base = NONE,
					   .index = NONE };
	int fd = must(memfd_create("of-a-long-name", 0));
	char *page;
	struct dump dump;

	page = mmap((void *)LOW_ADDRESS, 1, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	ASSERT_EQ(LOW_ADDRESS, pointer(page));
	*page = 1;
	dump = dump_with(operand);
	EXPECT_LT(30, ticks_at(&dump, LOW_ADDRESS, 0, PROFCTL_AREA_ANONYMOUS, ""));

	must(ftruncate(fd, 1));
	ASSERT_EQ(page, mmap(page, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0));
	*page = 1;
	dump = dump_with(operand);
	/* PREEMPT_RT lets no tick look at a mapping. */
	EXPECT_LT(30, ticks_at(&dump, LOW_ADDRESS, 0, PROFCTL_AREA_FILE,
			       access("/sys/kernel/realtime", F_OK) ? "memfd:of-a-long-name" : ""));
}

TEST(an_address_in_the_kernel_is_none)
{
	struct dump dump = dump_with(
		(struct profctl_operand){ .displacement = -4096, .base = NONE, .index = NONE });

	EXPECT_LT(60, ticks_in(&dump, spin));
	EXPECT_EQ(0, ticks_at(&dump, -4096, 0, -1, NULL));
}

TEST(without_room_for_its_operands_a_file_keeps_its_stacks)
{
	int fd = new_session(SETTINGS(.flags = WITH_DATA, .memory = 8 << 20));
	struct dump dump;

	EXPECT_EQ(0, load_operands(fd, 6 << 20));
	dump = dump_of(fd);
	EXPECT_EQ(PROFCTL_MODULE_OPERANDS_REFUSED,
		  own_program(&dump)->flags &
			  (PROFCTL_MODULE_OPERANDS_REFUSED | PROFCTL_MODULE_WANTS_TABLE |
			   PROFCTL_MODULE_TABLE_REFUSED));
}

TEST(what_is_refused)
{
	const struct profctl_operand bad[] = {
		{ .start = UINT8_MAX, .length = 0 },
		{ .start = UINT8_MAX - 1, .length = 1 },
		{ .start = UINT8_MAX, .length = 1, .base = PROFCTL_UNWIND_REGISTERS },
		{ .start = UINT8_MAX, .length = 1, .index = PROFCTL_OPERAND_START },
		{ .start = UINT8_MAX, .length = 1, .flags = 2 * LAST_FLAG },
	};
	int fd = new_session(SETTINGS(.flags = WITH_DATA, .memory = 8 << 20));

	EXPECT_INIT(-EINVAL, .flags = OWN_TABLES | PROFCTL_DATA);
	EXPECT_INIT(-EINVAL, .flags = WITH_DATA, .event = PROFCTL_EVENT_WALL_TIME);
	EXPECT_INIT(-EINVAL, .flags = WITH_DATA, .event = PROFCTL_EVENT_PAGE_FAULTS);
	fill((struct profctl_operand){});
	EXPECT_EQ(-EINVAL, load_operands(new_session(SETTINGS(.flags = WITH_DATA & ~PROFCTL_DATA)),
					 sizeof(operands)));
	EXPECT_EQ(-EINVAL, load_operands(fd, sizeof(operands) - 1));
	EXPECT_EQ(-EINVAL, load_operands(fd, PROFCTL_MAX_TABLE_SIZE + 8));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		operands[1] = bad[i];
		EXPECT_EQ(-EINVAL, load_operands(fd, 2 * sizeof(*operands)));
	}
	EXPECT_EQ(0, load_operands(fd, sizeof(*operands)));
}

TEST_HARNESS_MAIN
