// SPDX-License-Identifier: MIT
/* What a user without privilege may and may not do. */

#include <sys/sendfile.h>

#include "harness.h"
#include "users.h"

#define COPY "/tmp/access-copy"
#define SPIN_VARIABLE "ONLY_SPIN"
#define KERNEL_SPACE 0xffff800000000000ULL

/* What a copy of this program does. As sudo does, it ends up with the ids that it was run with. */
static void __attribute__((constructor)) spin_if_asked(void)
{
	if (!getenv(SPIN_VARIABLE))
		return;
	spin_too(60);
	must(setresuid(getuid(), getuid(), getuid()));
	must(prctl(PR_SET_DUMPABLE, 1));
	spin_too(60);
	_exit(reap(in_child(spin_too(60))));
}

static void install_copy(mode_t mode)
{
	int from = must(open("/proc/self/exe", O_RDONLY)), to;

	unlink(COPY);
	to = must(creat(COPY, 0700));
	while (must(sendfile(to, from, NULL, 1 << 20)))
		;
	must(fchmod(to, mode));
	close(to);
}

static struct dump watch_copy(void)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));
	pid_t child = in_child(setenv(SPIN_VARIABLE, "1", 1); must(execl(COPY, COPY, NULL)));

	if (reap(child))
		errx(EXIT_FAILURE, "the copy failed");
	spin(150);
	return stop_and_dump(fd);
}

static uint64_t ticks_in_copy(const struct dump *dump)
{
	return ticks_in_module(dump, find_module(dump, PROFCTL_MODULE_FILE, COPY));
}

TEST(the_device_is_roots_until_it_is_given_away)
{
	must(setresuid(ALICE, ALICE, ALICE));
	EXPECT_EQ(-EACCES, result_of(open("/dev/" PROFCTL_DEVICE_NAME, O_RDWR)));
}

TEST(only_a_bound_session_on_own_descendants)
{
	struct profctl_range kernel = { KERNEL_SPACE, UINT64_MAX };
	pid_t foreign = held_child();

	become(ALICE, CAPABILITY(KILL));
	EXPECT_INIT(0, .flags = OWN_TABLES | PROFCTL_STACKS);
	EXPECT_INIT(-EPERM, .flags = TABLES);
	EXPECT_INIT(-EPERM, .flags = PROFCTL_USER | PROFCTL_USEKP, .name = "named");
	EXPECT_INIT(-EPERM, .flags = OWN_TABLES | PROFCTL_VERBOSE);
	EXPECT_INIT(-EPERM, .flags = OWN_TABLES | PROFCTL_USEDD);
	EXPECT_INIT(-EPERM, .flags = OWN_TABLES, .event = PROFCTL_EVENT_PAGE_FAULTS);
	EXPECT_INIT(-EPERM, .flags = OWN_TABLES, .ranges = pointer(&kernel), .nr_ranges = 1);
	EXPECT_INIT(-EPERM, .flags = OWN_TABLES, .pid = getppid());
	EXPECT_INIT(-EPERM, .flags = OWN_TABLES, .pid = foreign);
	end_process(foreign);
}

TEST(a_process_of_the_same_user_that_is_no_descendant)
{
	pid_t sibling, child;

	become(ALICE, 0);
	sibling = held_child();
	EXPECT_INIT(0, .flags = OWN_TABLES, .pid = sibling);
	child = in_child(_exit(-try_init(SETTINGS(.flags = OWN_TABLES, .pid = sibling))));
	EXPECT_EQ(EPERM, reap(child));
	end_process(sibling);
}

TEST(perfmon_gives_all_but_kernel_addresses)
{
	struct profctl_range kernel = { KERNEL_SPACE, UINT64_MAX };

	become(ALICE, CAPABILITY(PERFMON));
	EXPECT_INIT(0, .flags = PROFCTL_USEKP | PROFCTL_VERBOSE | PROFCTL_USEDD, .name = "named");
	EXPECT_INIT(0, .flags = OWN_TABLES, .pid = 1);
	EXPECT_INIT(-EPERM, .flags = TABLES, .ranges = pointer(&kernel), .nr_ranges = 1);
}

TEST(a_user_namespace_gives_no_privilege)
{
	become(ALICE, 0);
	if (unshare(CLONE_NEWUSER))
		SKIP(return, "this kernel has no user namespaces for users");
	EXPECT_INIT(-EPERM, .flags = TABLES);
}

TEST(another_user_cannot_reach_a_session)
{
	int ready[2];
	uint32_t id;
	pid_t alice;

	must(pipe(ready));
	alice = in_child({
		become(ALICE, 0);
		id = status_of(start_session(SETTINGS(.flags = OWN_TABLES, .name = "hers"))).id;
		must(write(ready[1], &id, sizeof(id)));
		pause();
	});
	close(ready[1]);
	ASSERT_EQ(sizeof(id), read(ready[0], &id, sizeof(id)));

	/* Every verb needs a session on its file, so this is the only way to dump, stop or free. */
	EXPECT_EQ(-ENOENT, as_user(BOB, 0, attach(open_device(), id, "")));
	EXPECT_EQ(-ENOENT, as_user(BOB, 0, attach(open_device(), 0, "hers")));
	EXPECT_EQ(-ENOENT, as_user(BOB, CAPABILITY(PERFMON), attach(open_device(), id, "")));
	EXPECT_EQ(0, as_user(BOB, 0, try_init(SETTINGS(.flags = OWN_TABLES, .name = "hers"))));
	EXPECT_EQ(0, as_user(ALICE, 0, attach(open_device(), id, "")));
	EXPECT_EQ(0, attach(open_device(), id, ""));
	end_process(alice);
}

TEST(a_privileged_session_needs_privilege_from_its_own_user_too)
{
	uint32_t id = status_of(new_session(SETTINGS(.flags = TABLES))).id;

	EXPECT_EQ(-EPERM, as_user(0, 0, attach(open_device(), id, "")));
}

TEST(an_ordinary_program_is_followed)
{
	struct dump dump;

	install_copy(0755);
	become(ALICE, 0);
	dump = watch_copy();
	EXPECT_SPUN(ticks_in_copy(&dump), 180);
	EXPECT_EQ(0, dump.ledger.denied_processes);
}

FIXTURE(gained){};

FIXTURE_VARIANT(gained)
{
	mode_t mode;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(gained, setuid) { 04755 };
FIXTURE_VARIANT_ADD(gained, setgid) { 02755 };
FIXTURE_VARIANT_ADD(gained, execute_only) { 0711 };
/* clang-format on */

FIXTURE_SETUP(gained)
{
	install_copy(variant->mode);
	become(ALICE, 0);
}

FIXTURE_TEARDOWN(gained)
{
}

TEST_F(gained, the_program_and_its_children_yield_no_tick)
{
	struct dump dump = watch_copy();

	EXPECT_EQ(NULL, find_module(&dump, PROFCTL_MODULE_FILE, COPY));
	EXPECT_EQ(1, dump.ledger.denied_processes);
	EXPECT_SPUN(ticks_in(&dump, spin), 150);
	EXPECT_LT(dump.ledger.user, ticks_in(&dump, spin) + 30);
}

TEST(a_pin_opens_nothing_that_the_caller_cannot_read)
{
	void *code = make_code_file("/tmp/access-code");
	const struct profctl_module *module;
	struct dump dump;
	char path[32];
	int fd;

	must(chmod("/tmp/access-code", 0711));
	become(ALICE, 0);
	fd = start_session(SETTINGS(.flags = OWN_TABLES));
	spin_at(code, 40);
	dump = stop_and_dump(fd);
	module = find_module(&dump, PROFCTL_MODULE_FILE, "/tmp/access-code");
	ASSERT_NE(NULL, module);
	snprintf(path, sizeof(path), "/proc/self/fd/%ld", must(call(fd, OPEN_MODULE, module->id)));
	EXPECT_EQ(-EACCES, result_of(open(path, O_RDONLY)));
}

static size_t kernel_addresses_in(const struct dump *dump)
{
	const uint64_t *words = (const void *)dump->bytes;
	size_t count = 0;

	/* Build IDs are random, and one word in 2^17 would look like an address. */
	for (size_t i = 0; i < dump->nr_modules; i++)
		memset((void *)dump->modules[i]->build_id, 0, PROFCTL_BUILD_ID_SIZE);
	for (size_t i = 0; i < dump->length / sizeof(*words); i++)
		count += words[i] >= KERNEL_SPACE;
	return count;
}

TEST(a_user_sees_only_a_total_of_the_kernel)
{
	const struct profctl_module *kernel;
	struct dump dump;
	int fd;

	become(ALICE, 0);
	fd = start_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_STACKS, .memory = 16 << 20));
	spin_in_kernel(100);
	dump = stop_and_dump(fd);
	kernel = find_module(&dump, PROFCTL_MODULE_KERNEL, "");
	ASSERT_NE(NULL, kernel);
	EXPECT_GT(ticks_under(&dump, PROFCTL_NODE_TOTAL, kernel->id), 50);
	EXPECT_EQ(0, ticks_under(&dump, PROFCTL_NODE_BUCKET, kernel->id) +
			     ticks_under(&dump, PROFCTL_NODE_RETURN, kernel->id));
	EXPECT_EQ(0, kernel_addresses_in(&dump));
}

TEST(kernel_detail_has_no_address_either)
{
	int fd = start_session(
		SETTINGS(.flags = TABLES | PROFCTL_STACKS | PROFCTL_VERBOSE, .memory = 16 << 20));
	struct dump dump;

	spin_in_kernel(100);
	dump = stop_and_dump(fd);
	EXPECT_GT(ticks_under(&dump, PROFCTL_NODE_BUCKET,
			      find_module(&dump, PROFCTL_MODULE_KERNEL, "")->id),
		  50);
	EXPECT_EQ(0, kernel_addresses_in(&dump));
}

TEST(limits_of_one_user)
{
	const uint32_t flags = PROFCTL_USER | PROFCTL_BOUND;

	become(ALICE, 0);
	EXPECT_INIT(-EDQUOT, .flags = flags, .rate = PROFCTL_USER_MAX_RATE + 1);
	EXPECT_INIT(-EDQUOT, .flags = flags, .memory = PROFCTL_USER_MAX_MEMORY + 1);
	new_session(SETTINGS(.flags = flags, .rate = PROFCTL_USER_MAX_RATE / 2,
			     .memory = PROFCTL_USER_MAX_MEMORY / 2));
	EXPECT_INIT(-EDQUOT, .flags = flags, .rate = PROFCTL_USER_MAX_RATE / 2 + 1);
	EXPECT_INIT(-EDQUOT, .flags = flags, .memory = PROFCTL_USER_MAX_MEMORY / 2 + 1);
	for (int i = 1; i < PROFCTL_USER_MAX_SESSIONS; i++)
		new_session(SETTINGS(.flags = flags));
	EXPECT_INIT(-EDQUOT, .flags = flags);
}

TEST_HARNESS_MAIN
