// SPDX-License-Identifier: MIT
/* How code modules are identified, pinned and let go of. */

#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "harness.h"

#define MIB (1 << 20)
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

TEST_F(file, a_pin_keeps_neither_a_lock_nor_the_mount)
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
	EXPECT_EQ(0, result_of(umount(FOLDER)));
	EXPECT_NE(0, status_of(fd).pins);
	ASSERT_EQ(0, call(fd, CLEAR, 0));
	EXPECT_EQ(0, status_of(fd).pins);
}

/* Runs a file of @size bytes, and deletes it. Returns once its space is back. */
static void run_and_delete(const char *path, off_t size)
{
	void *code = make_code_file(path);
	int fd = must(open(path, O_WRONLY));
	struct statvfs space;

	require(!posix_fallocate(fd, 0, size));
	close(fd);
	spin_at(code, 150);
	munmap(code, 1);
	must(unlink(path));
	for (int waited_ms = 0; !must(statvfs(FOLDER, &space)) && space.f_bfree < space.f_blocks;
	     waited_ms++) {
		require(waited_ms < PATIENCE_MS);
		usleep(1000);
	}
}

static bool leads_to_the_code(int fd, const struct profctl_module *module)
{
	int pin = must(call(fd, OPEN_MODULE, module->id));
	unsigned char bytes[sizeof(loop_code)];
	struct stat status;
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", pin);
	must(read(must(open(link, O_RDONLY)), bytes, sizeof(bytes)));
	must(fstat(pin, &status));
	return !memcmp(bytes, loop_code, sizeof(bytes)) && status.st_ino == module->inode &&
	       status.st_size == module->length &&
	       status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec == module->mtime_ns;
}

TEST_F(file, a_deleted_file_gives_its_space_back_and_is_kept_as_a_copy)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .memory = 12 * MIB));
	struct dump dump;

	run_and_delete(CODE, MIB);
	dump = stop_and_dump(fd);
	EXPECT_EQ(PROFCTL_MODULE_PINNED | PROFCTL_MODULE_COPIED, FILE_IN(&dump)->flags);
	EXPECT_TRUE(leads_to_the_code(fd, FILE_IN(&dump)));
}

TEST_F(file, identical_files_share_a_copy_until_clear)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .memory = 12 * MIB));
	uint64_t at_start = status_of(fd).memory_used;
	struct dump dump;

	/* The budget has room for one. */
	run_and_delete(FOLDER "/first", 2 * MIB);
	run_and_delete(CODE, 2 * MIB);
	dump = stop_and_dump(fd);
	EXPECT_TRUE(leads_to_the_code(fd, FILE_IN(&dump)));
	EXPECT_BETWEEN(dump.status.memory_used - at_start, 2 * MIB, 2.5 * MIB);
	must(call(fd, CLEAR, 0));
	EXPECT_LT(status_of(fd).memory_used, at_start + MIB / 2);
}

TEST_F(file, a_deleted_file_that_is_too_large_to_copy_is_let_go_of)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .memory = 12 * MIB));
	struct dump dump;

	run_and_delete(CODE, 4 * MIB);
	dump = stop_and_dump(fd);
	EXPECT_EQ(PROFCTL_MODULE_LET_GO, FILE_IN(&dump)->flags);
	EXPECT_EQ(-ENODATA, call(fd, OPEN_MODULE, FILE_IN(&dump)->id));
	EXPECT_SPUN(ticks_in_module(&dump, FILE_IN(&dump)), 150);
}

TEST_F(file, a_descriptor_from_a_pin_keeps_no_mount_busy)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .memory = 12 * MIB));
	struct dump dump;

	run_code_file(40);
	dump = stop_and_dump(fd);
	ASSERT_TRUE(leads_to_the_code(fd, FILE_IN(&dump)));
	EXPECT_EQ(0, result_of(umount(FOLDER)));
}

TEST_F(file, a_file_is_kept_as_a_copy_when_it_is_unmounted)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .memory = 12 * MIB));
	struct dump dump;

	run_code_file(40);
	ASSERT_EQ(0, result_of(umount(FOLDER)));
	dump = stop_and_dump(fd);
	EXPECT_EQ(PROFCTL_MODULE_PINNED | PROFCTL_MODULE_COPIED, FILE_IN(&dump)->flags);
	EXPECT_TRUE(leads_to_the_code(fd, FILE_IN(&dump)));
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
	struct dump dump;

	run_code_file(40);
	for (int interval = 0; interval < 2; interval++) {
		ASSERT_EQ(0, call(fd, SNAPSHOT, 0));
		ASSERT_EQ(0, call(fd, ACK, PROFCTL_ACK_DISCARD));
	}
	dump = stop_and_dump(fd);
	EXPECT_EQ(NULL, FILE_IN(&dump));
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
	/* A directory would lead to what is mounted over. */
	must(mkdir(path, 0755));
	EXPECT_EQ(-ENODATA, call(fd, OPEN_MODULE, module->id));
	must(rmdir(path));
	map = must(creat(path, 0644));
	EXPECT_EQ(inode_of(map), inode_of(call(fd, OPEN_MODULE, module->id)));
	unlink(path);
}

TEST_HARNESS_MAIN
