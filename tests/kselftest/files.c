// SPDX-License-Identifier: MIT
/* How code modules are identified, pinned and let go of. */

#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "harness.h"

#define FOLDER "/tmp/files"
#define CODE FOLDER "/code"
#define FILE_IN(dump) find_module(dump, PROFCTL_MODULE_FILE, CODE)

/* A file system of the test's own, which goes with its process. */
FIXTURE(file){};

FIXTURE_SETUP(file)
{
	mkdir(FOLDER, 0755);
	must(unshare(CLONE_NEWNS));
	must(mount("none", FOLDER, "tmpfs", 0, NULL));
}

FIXTURE_TEARDOWN(file)
{
}

static void run_code_file(long ms)
{
	void *code = make_code_file(CODE);

	spin_at(code, ms);
	munmap(code, 1);
}

static ino_t inode_of(int fd)
{
	struct stat status;

	must(fstat(fd, &status));
	return status.st_ino;
}

TEST_F(file, a_deleted_file_keeps_its_name_and_can_be_reached)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES)), pin;
	const struct profctl_module *module;
	void *code = make_code_file(CODE);
	struct dump dump;
	char byte;

	must(unlink(CODE));
	spin_at(code, 150);
	dump = stop_and_dump(fd);
	module = FILE_IN(&dump);
	ASSERT_NE(NULL, module);
	EXPECT_STREQ(CODE, name_of(module));
	EXPECT_EQ(PROFCTL_MODULE_PINNED, module->flags);
	EXPECT_SPUN(ticks_between(&dump, module, 0, sizeof(loop_code)), 150);

	pin = call(fd, OPEN_MODULE, module->id);
	ASSERT_GE(pin, 0);
	EXPECT_EQ(module->inode, inode_of(pin));
	EXPECT_EQ(-EBADF, result_of(read(pin, &byte, 1)));
	EXPECT_EQ(FD_CLOEXEC, fcntl(pin, F_GETFD));
}

TEST_F(file, a_file_that_is_written_while_mapped_becomes_another_code_module)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));
	const struct profctl_module *old, *new = NULL;
	void *code = make_code_file(CODE);
	struct dump dump;

	spin_at(code, 150);
	must(write(open(CODE, O_WRONLY), loop_code, sizeof(loop_code)));
	spin_at(code, 450);
	dump = stop_and_dump(fd);
	old = FILE_IN(&dump);
	ASSERT_NE(NULL, old);
	for (size_t i = 0; i < dump.nr_modules; i++) {
		if (dump.modules[i] != old && !strcmp(name_of(dump.modules[i]), CODE))
			new = dump.modules[i];
	}
	ASSERT_NE(NULL, new);
	EXPECT_NE(0, old->flags & PROFCTL_MODULE_CHANGED);
	EXPECT_EQ(0, new->flags &PROFCTL_MODULE_CHANGED);
	EXPECT_SPUN(ticks_in_module(&dump, old), 150);
	EXPECT_SPUN(ticks_in_module(&dump, new), 450);
}

TEST_F(file, code_that_takes_the_place_of_other_code_gets_its_own_ticks)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));
	void *code = make_code_file(CODE), *other = make_code_file(FOLDER "/other");
	struct dump dump;

	spin_at(code, 150);
	ASSERT_EQ(code, mremap(other, 1, 1, MREMAP_MAYMOVE | MREMAP_FIXED, code));
	spin_at(code, 450);
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_in_module(&dump, FILE_IN(&dump)), 150);
	EXPECT_SPUN(ticks_in_module(&dump, find_module(&dump, PROFCTL_MODULE_FILE, "/other")), 450);
}

TEST_F(file, a_pin_keeps_the_mount_until_clear_but_no_lock)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES)), locked;
	void *code;

	munmap(make_code_file(CODE), 1);
	locked = must(open(CODE, O_RDONLY));
	must(flock(locked, LOCK_EX));
	code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, locked, 0);
	spin_at(code, 40);
	must(call(fd, OFF, 0));
	munmap(code, 1);
	close(locked);

	locked = must(open(CODE, O_RDONLY));
	EXPECT_EQ(0, result_of(flock(locked, LOCK_EX | LOCK_NB)));
	close(locked);
	EXPECT_EQ(-EBUSY, result_of(umount(FOLDER)));
	ASSERT_EQ(0, call(fd, CLEAR, 0));
	EXPECT_EQ(0, status_of(fd).pins);
	EXPECT_EQ(0, result_of(umount(FOLDER)));
}

TEST_F(file, no_pin_holds_nothing)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_NO_PIN));
	struct dump dump;

	run_code_file(150);
	dump = stop_and_dump(fd);
	EXPECT_EQ(0, result_of(umount(FOLDER)));
	ASSERT_NE(NULL, FILE_IN(&dump));
	EXPECT_SPUN(ticks_in_module(&dump, FILE_IN(&dump)), 150);
	EXPECT_EQ(-ENODATA, call(fd, OPEN_MODULE, FILE_IN(&dump)->id));
	EXPECT_EQ(0, dump.status.pins);
}

TEST_F(file, discarding_lets_go_of_code_that_has_gone_quiet)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));

	run_code_file(40);
	for (int interval = 0; interval < 2; interval++) {
		ASSERT_EQ(0, call(fd, SNAPSHOT, 0));
		ASSERT_EQ(0, call(fd, ACK, PROFCTL_ACK_DISCARD));
	}
	EXPECT_EQ(0, result_of(umount(FOLDER)));
}

TEST(a_program_has_its_build_id)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));
	const struct profctl_module *program;
	struct dump dump;

	spin(30);
	dump = stop_and_dump(fd);
	program = own_program(&dump);
	ASSERT_NE(NULL, program);
	ASSERT_EQ(20, program->build_id_size);
	EXPECT_NE(NULL, memmem(__ehdr_start, 4096, program->build_id, program->build_id_size));
}

TEST(anonymous_code_belongs_to_its_process_and_leads_to_its_map)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES)), map;
	const struct profctl_module *module;
	char *code = make_anonymous_code(), *path;
	pid_t child = in_child(spin_at(code, 150));
	struct dump dump;

	reap(child);
	dump = stop_and_dump(fd);
	module = find_module(&dump, PROFCTL_MODULE_ANON, "");
	ASSERT_NE(NULL, module);
	EXPECT_EQ(child, module->pid);
	EXPECT_SPUN(ticks_between(&dump, module, pointer(code), pointer(code) + 16), 150);

	EXPECT_EQ(-ENODATA, call(fd, OPEN_MODULE, module->id));
	must(asprintf(&path, "/tmp/perf-%d.map", child));
	map = must(creat(path, 0644));
	EXPECT_EQ(inode_of(map), inode_of(call(fd, OPEN_MODULE, module->id)));
	unlink(path);
}

TEST_HARNESS_MAIN
