// SPDX-License-Identifier: MIT
/* The command lines and cgroups of processes, which outlast them. */

#include <sys/prctl.h>
#include <sys/stat.h>

#include "harness.h"

#define DESCRIBING (OWN_TABLES | PROFCTL_DESCRIBE | PROFCTL_ARGUMENTS)
#define CGROUP "/described"
#define SPINNER "--spin"

static void __attribute__((constructor)) be_a_spinner(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], SPINNER)) {
		spin(30);
		_exit(0);
	}
}

static pid_t run_spinner(const char *argument)
{
	pid_t pid = in_child(execl("/proc/self/exe", "spinner", SPINNER, argument, NULL));

	reap(pid);
	return pid;
}

/* The last one of @pid under the name @comm, or NULL. */
static const struct profctl_description *description_of(const struct dump *dump, pid_t pid,
							const char *comm)
{
	const struct profctl_description *found = NULL;
	const struct profctl_record *record;

	for (size_t at = 0; at < dump->length; at += record->length) {
		const struct profctl_description *info;

		record = (const void *)(dump->bytes + at);
		info = (const void *)(record + 1);
		if (record->type != PROFCTL_RECORD_DESCRIPTION)
			continue;
		require(sizeof(*record) + info->size + info->cgroup_size + info->arguments_size <=
			record->length);
		if (info->pid == pid && !strcmp(info->comm, comm))
			found = info;
	}
	return found;
}

static const char *cgroup_of(const struct profctl_description *info)
{
	return strndup((const char *)info + info->size, info->cgroup_size);
}

static const char *arguments_of(const struct profctl_description *info)
{
	return (const char *)info + info->size + info->cgroup_size;
}

static const char *long_word(void)
{
	static char word[2 * PROFCTL_MAX_ARGUMENTS_SIZE];

	return memset(word, 'x', sizeof(word) - 1);
}

TEST(flags_that_lack_what_they_need_are_refused)
{
	EXPECT_INIT(-EINVAL, .flags = PROFCTL_BOUND | PROFCTL_DESCRIBE);
	EXPECT_INIT(-EINVAL, .flags = TABLES | PROFCTL_ARGUMENTS);
	EXPECT_INIT(0, .flags = DESCRIBING, .memory = PROFCTL_MIN_MEMORY);
}

TEST(a_process_that_has_exited_keeps_its_arguments)
{
	static const char wanted[] = "spinner\0" SPINNER "\0a b.c";
	int fd = start_session(SETTINGS(.flags = DESCRIBING));
	pid_t brief = run_spinner("a b.c"), wordy = run_spinner(long_word());
	const struct profctl_description *info;
	struct dump dump = stop_and_dump(fd);

	ASSERT_NE(NULL, info = description_of(&dump, brief, "exe"));
	ASSERT_EQ(sizeof(wanted), info->arguments_size);
	EXPECT_EQ(0, memcmp(wanted, arguments_of(info), sizeof(wanted)));
	EXPECT_EQ(0, info->flags);

	ASSERT_NE(NULL, info = description_of(&dump, wordy, "exe"));
	EXPECT_EQ(PROFCTL_MAX_ARGUMENTS_SIZE, info->arguments_size);
	EXPECT_EQ(PROFCTL_DESCRIPTION_CUT, info->flags);
}

TEST(nothing_is_kept_that_was_not_asked_for)
{
	int plain = start_session(SETTINGS(.flags = OWN_TABLES));
	int discreet = start_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_DESCRIBE));
	pid_t pid = run_spinner("secret");
	struct dump dump = stop_and_dump(plain);

	EXPECT_EQ(NULL, description_of(&dump, pid, "exe"));
	dump = stop_and_dump(discreet);
	EXPECT_NE(NULL, description_of(&dump, pid, "exe"));
	EXPECT_EQ(NULL, memmem(dump.bytes, dump.length, "secret", strlen("secret")));
}

static void spin_in_cgroup(void)
{
	write_text("/sys/fs/cgroup" CGROUP "/cgroup.procs", "0");
	must(prctl(PR_SET_NAME, "inside"));
	spin_in_kernel(30);
}

static void expect_root_cgroup(void)
{
	struct dump dump;
	int fd;

	write_text("/sys/fs/cgroup" CGROUP "/cgroup.procs", "0");
	must(unshare(CLONE_NEWCGROUP));
	must(prctl(PR_SET_NAME, "inside"));
	fd = start_session(SETTINGS(.flags = DESCRIBING));
	spin(30);
	dump = stop_and_dump(fd);
	require(!strcmp(cgroup_of(description_of(&dump, getpid(), "inside")), "/"));
}

TEST(a_cgroup_is_named_as_the_owner_sees_it_even_once_it_is_gone)
{
	int fd = start_session(SETTINGS(.flags = DESCRIBING));
	const struct profctl_description *info;
	struct dump dump;
	pid_t pid;

	must(mkdir("/sys/fs/cgroup" CGROUP, 0755));
	pid = in_child(spin_in_cgroup());
	reap(pid);
	must(call(fd, OFF, 0));
	EXPECT_EQ(0, reap(in_child(expect_root_cgroup())));
	must(rmdir("/sys/fs/cgroup" CGROUP));
	dump = dump_of(fd);
	ASSERT_NE(NULL, info = description_of(&dump, pid, "inside"));
	EXPECT_STREQ(CGROUP, cgroup_of(info));
}

TEST(clearing_forgets_and_a_living_process_is_described_anew)
{
	int fd = start_session(SETTINGS(.flags = DESCRIBING));
	pid_t pid = run_spinner("");
	struct dump dump;

	must(prctl(PR_SET_NAME, "living"));
	spin(30);
	must(call(fd, CLEAR, 0));
	spin(30);
	dump = stop_and_dump(fd);
	EXPECT_EQ(NULL, description_of(&dump, pid, "exe"));
	EXPECT_NE(NULL, description_of(&dump, getpid(), "living"));
}

/* This budget has room for about ten of the longest. */
TEST(the_oldest_that_have_exited_give_way)
{
	pid_t first, last, sleeper;
	struct dump dump;
	int fd;

	fd = start_session(SETTINGS(.flags = DESCRIBING, .memory = 3 * SMALL_MEMORY / 2));
	sleeper = in_child(must(prctl(PR_SET_NAME, "sleeper")); make_anonymous_code(); spin(30);
			   raise(SIGSTOP));
	await_stop(sleeper);
	first = run_spinner(long_word());
	for (int i = 0; i < 16; i++)
		run_spinner(long_word());
	for (int waited = 0; dump = dump_of(fd), description_of(&dump, first, "exe");
	     waited += 100) {
		ASSERT_LT(waited, PATIENCE_MS);
		usleep(100000);
	}
	last = run_spinner(long_word());
	dump = stop_and_dump(fd);
	end_process(sleeper);
	EXPECT_NE(NULL, description_of(&dump, last, "exe"));
	EXPECT_NE(NULL, description_of(&dump, sleeper, "sleeper"));
	EXPECT_LE(dump.status.memory_used, dump.status.memory);
}

TEST_HARNESS_MAIN
