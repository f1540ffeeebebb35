// SPDX-License-Identifier: MIT
/* Recipes: who may give one, what is refused, and that an excerpt keeps what the tick saw. */

#include "harness.h"
#include "tables.h"
#include "users.h"

#define BUDGET (8 << 20)
#define WITH_RECIPES (OWN_TABLES | PROFCTL_STACKS | PROFCTL_RECIPES)
#define EXCERPT PROFCTL_RECIPE_FIRST_FREE
#define LENGTH (EXCERPT + 1)
#define VALUE 77

static char name[1024];
static struct table table;

/* One frame, named by what is at @address. */
static struct recipe naming(uint64_t address)
{
	return RECIPE(OP(ADD, LENGTH, .value = sizeof(name)),
		      OP(KEEP, EXCERPT, .c = LENGTH, .target = 2, .value = address),
		      OP(FRAME, EXCERPT, .value = VALUE), OP(END, .c = PROFCTL_RECIPE_COMPLETE));
}

static int load_new(uint32_t flags, struct recipe recipe, int *fd)
{
	*fd = new_session(SETTINGS(.flags = flags, .memory = BUDGET));
	table = table_of((struct profctl_unwind_rule){ .kind = PROFCTL_UNWIND_ENTRY });
	return load_recipe(*fd, spin_and_find_self(*fd).id, &table, &recipe);
}

/* The ticks that waited for the recipe, and had nothing to read, are discarded. */
static int session_with(struct recipe recipe)
{
	int fd;

	must(load_new(WITH_RECIPES, recipe, &fd));
	must(call(fd, SNAPSHOT, 0));
	must(call(fd, ACK, PROFCTL_ACK_DISCARD));
	must(call(fd, ON, 0));
	return fd;
}

/* @wanted is NULL for frames without an excerpt. */
static uint64_t ticks_named(const struct dump *dump, const char *wanted)
{
	uint64_t ticks = 0;

	for (size_t i = 0; i < dump->nr_nodes; i++) {
		const struct profctl_node *frame = on_path(dump, dump->nodes[i],
							   PROFCTL_NODE_SCRIPT);
		const struct profctl_excerpt *excerpt = frame ? excerpt_by_id(dump, frame->id) :
								NULL;

		require(!frame || (frame->value == VALUE && !excerpt == !frame->id));
		if (frame && (excerpt ? wanted && !strcmp((char *)(excerpt + 1), wanted) : !wanted))
			ticks += dump->nodes[i]->ticks;
	}
	return ticks;
}

TEST(an_excerpt_is_what_was_there_at_the_tick)
{
	int fd = session_with(naming(pointer(name)));
	struct dump dump;

	strcpy(name, "first");
	spin(100);
	strcpy(name, "second");
	spin(100);
	strcpy(name, "later");
	dump = stop_and_dump(fd);
	EXPECT_BETWEEN(ticks_named(&dump, "first"), 50, dump.ledger.taken - 50);
	EXPECT_BETWEEN(ticks_named(&dump, "second"), 50, dump.ledger.taken - 50);
}

TEST(the_kernel_cannot_be_read)
{
	struct dump dump;
	int fd = session_with(naming(0xffffffff81000000));

	spin(100);
	dump = stop_and_dump(fd);
	EXPECT_BETWEEN(ticks_named(&dump, NULL), 50, dump.ledger.taken);
	EXPECT_EQ(0, ticks_with(&dump, PROFCTL_NODE_SCRIPT, id, 1));
}

/* A store holds under 200 such names, and each round has 100 more. */
TEST(a_session_that_is_emptied_never_runs_out_of_room)
{
	int fd = session_with(naming(pointer(name)));

	for (int round = 0; round < 6; round++) {
		struct dump dump;

		for (int i = 0; i < 100; i++) {
			sprintf(name, "%d of %d", i, round);
			spin(1);
		}
		strcpy(name, "last");
		name[sizeof(name) - 1] = round;
		spin(30);
		must(call(fd, SNAPSHOT, 0));
		dump = dump_of(fd);
		EXPECT_BETWEEN(ticks_named(&dump, "last"), 10, dump.ledger.taken);
		must(call(fd, ACK, PROFCTL_ACK_DISCARD));
	}
}

/* Each round fills a store, so the third has to empty the first one's. */
TEST(nor_does_one_that_is_left_on)
{
	int fd = session_with(naming(pointer(name)));

	for (int round = 0; round < 3; round++) {
		double start = thread_ms();
		struct dump dump;

		for (int i = 0; i < 200; i++) {
			sprintf(name, "%d of %d", i, round);
			spin(2);
		}
		sprintf(name, "last of %d", round);
		do {
			spin(100);
			dump = dump_of(fd);
		} while (!ticks_named(&dump, name) && thread_ms() - start < PATIENCE_MS);
		ASSERT_GT(ticks_named(&dump, name), 0);
	}
	EXPECT_GT(stop_and_dump(fd).ledger.lost_stacks, 0);
}

TEST(one_that_never_ends_cuts_the_stack)
{
	int fd = session_with(RECIPE(OP(IF_EQUAL, 0)));
	struct dump dump;

	spin(100);
	dump = stop_and_dump(fd);
	EXPECT_BETWEEN(ticks_under(&dump, PROFCTL_NODE_STACK, PROFCTL_STACK_CUT), 50,
		       dump.ledger.taken);
}

#define EXPECT_REFUSED(change)                                             \
	do {                                                               \
		struct recipe bad = naming(0);                             \
		bad.change;                                                \
		EXPECT_EQ(-EINVAL, load_recipe(fd, module, &table, &bad)); \
	} while (0)

TEST(bad_recipes_are_refused_and_cost_nothing)
{
	int fd = new_session(SETTINGS(.flags = WITH_RECIPES, .memory = BUDGET));
	uint32_t module = spin_and_find_self(fd).id;
	struct recipe good = naming(0);

	table = table_of((struct profctl_unwind_rule){ .kind = PROFCTL_UNWIND_ENTRY });
	EXPECT_REFUSED(header.magic++);
	EXPECT_REFUSED(header.nr_ops *= 2);
	EXPECT_REFUSED(header.nr_ranges++);
	EXPECT_REFUSED(header.ranges[0].entry = RECIPE_OPS);
	EXPECT_REFUSED(header.ranges[0].flags = 1 << 8);
	EXPECT_REFUSED(ops[0].code = PROFCTL_OP_KEEP_REGISTERS + 1);
	EXPECT_REFUSED(ops[0].a = PROFCTL_RECIPE_ZERO);
	EXPECT_REFUSED(ops[0].b = PROFCTL_RECIPE_REGISTERS);
	EXPECT_REFUSED(ops[1].target = RECIPE_OPS);
	table.header.magic++;
	EXPECT_EQ(-EINVAL, load_recipe(fd, module, &table, &good));
	EXPECT_EQ(0, status_of(fd).unwind_memory);
	table.header.magic--;
	EXPECT_EQ(0, load_recipe(fd, module, &table, &good));
}

TEST(it_takes_the_flag_and_the_right_to_read_the_process)
{
	int fd;

	EXPECT_INIT(-EINVAL, .flags = OWN_TABLES | PROFCTL_RECIPES);
	EXPECT_EQ(-EINVAL, load_new(WITH_RECIPES & ~PROFCTL_RECIPES, naming(0), &fd));
	EXPECT_EQ(-EPERM, as_user(0, CAPABILITY(PERFMON), load_new(WITH_RECIPES, naming(0), &fd)));
	EXPECT_EQ(0, as_user(0, 0, load_new(WITH_RECIPES, naming(0), &fd)));
}

TEST_HARNESS_MAIN
