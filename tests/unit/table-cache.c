// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/table_cache.h"
#include "lib/unit.h"
#include "symbols/elf_file.h"
#include "unwind/compile.h"
#include "unwind/image.h"

#define FOLDER "cache/profctl/unwind"
#define PROGRAM "program"
#define SETTLE_US 100000
#define MIB (1 << 20)

static char *home;

static int remove_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return remove(path);
}

static int remove_tree(const char *path)
{
	return nftw(path, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

static int copy_program(void **state)
{
	g_autofree char *bytes = NULL;
	size_t size;

	remove_tree("cache");
	if (!g_file_get_contents("/bin/sh", &bytes, &size, NULL) ||
	    !g_file_set_contents(PROGRAM, bytes, (gssize)size, NULL))
		return -1;
	g_usleep(SETTLE_US);
	return 0;
}

/* Returns the table, which must be the one that compiling gives. */
static GBytes *get_checked(void)
{
	int fd = open(PROGRAM, O_RDONLY);
	g_autoptr(GBytes) compiled = unwind_compile_file(fd, NULL);
	GBytes *table = table_cache_get(fd);

	close(fd);
	assert_non_null(table);
	assert_true(g_bytes_equal(table, compiled));
	return table;
}

static void check_table(void)
{
	g_bytes_unref(get_checked());
}

/* Counts the entries, and gives the path of one of them. */
static unsigned int list_entries(char **path)
{
	g_autoptr(GDir) folder = g_dir_open(FOLDER, 0, NULL);
	unsigned int count = 0;

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		if (!count++ && path)
			*path = g_build_filename(FOLDER, name, NULL);
	}
	return count;
}

static void set_time(const char *path, time_t seconds)
{
	const struct timespec times[] = { { .tv_sec = seconds }, { .tv_sec = seconds } };

	assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

/* It must come first, since a process prunes only now and then. */
static void oldest_entries_make_room(void **state)
{
	static const char *const paths[] = { FOLDER "/old", FOLDER "/middle", FOLDER "/new" };

	g_mkdir_with_parents(FOLDER, 0700);
	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
		g_file_set_contents(paths[i], "", 0, NULL);
		assert_int_equal(truncate(paths[i], 100 * MIB), 0);
		set_time(paths[i], 1000 + i);
	}
	check_table();
	assert_int_equal(access(paths[0], F_OK), -1);
	assert_int_equal(list_entries(NULL), 3);
}

static void second_use_reads_the_private_entry(void **state)
{
	g_autofree char *entry = NULL;
	struct stat first, second;

	check_table();
	assert_int_equal(list_entries(&entry), 1);
	set_time(entry, 1000);
	stat(entry, &first);
	assert_int_equal(first.st_mode & 0777, 0600);
	check_table();
	stat(entry, &second);
	assert_int_equal(second.st_ino, first.st_ino);
	assert_true(second.st_mtime > first.st_mtime);
}

static void same_build_id_size_and_time_with_other_rules(void **state)
{
	g_autoptr(ElfFile) file = elf_file_open(PROGRAM, NULL);
	g_autoptr(GBytes) before = get_checked();
	g_autoptr(GBytes) after = NULL;
	int fd = open(PROGRAM, O_WRONLY);
	g_autofree char *zeros = NULL;
	struct stat status;
	GElf_Shdr rules;

	assert_non_null(image_find_section(file->elf, ".eh_frame", &rules));
	zeros = g_malloc0(rules.sh_size);
	fstat(fd, &status);
	assert_int_equal(pwrite(fd, zeros, rules.sh_size, rules.sh_offset), rules.sh_size);
	futimens(fd, (struct timespec[]){ status.st_atim, status.st_mtim });
	close(fd);
	g_usleep(SETTLE_US);
	after = get_checked();
	assert_false(g_bytes_equal(before, after));
	assert_int_equal(list_entries(NULL), 2);
}

static void damaged_entry_is_replaced(void **state)
{
	g_autofree char *entry = NULL;
	struct stat whole, now;

	check_table();
	list_entries(&entry);
	stat(entry, &whole);
	for (off_t kept = 0; kept < whole.st_size; kept += whole.st_size / 2 + 1) {
		assert_int_equal(truncate(entry, kept), 0);
		check_table();
		stat(entry, &now);
		assert_int_equal(now.st_size, whole.st_size);
		/* As after a crash: the right size, with zeros for the data that was not written. */
		assert_int_equal(truncate(entry, kept) || truncate(entry, whole.st_size), 0);
		check_table();
	}
}

static void folder_that_others_can_write_is_not_used(void **state)
{
	g_mkdir_with_parents(FOLDER, 0700);
	chmod(FOLDER, 0777);
	check_table();
	assert_int_equal(list_entries(NULL), 0);
}

static void folder_that_cannot_be_made_is_no_error(void **state)
{
	assert_true(g_file_set_contents("cache", "", 0, NULL));
	check_table();
}

static void limit_on_file_size_is_kept(void **state)
{
	struct rlimit before;
	int fd = open(PROGRAM, O_RDONLY);
	g_autoptr(GBytes) table = NULL;

	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 100, before.rlim_max });
	table = table_cache_get(fd);
	setrlimit(RLIMIT_FSIZE, &before);
	close(fd);
	assert_non_null(table);
	assert_int_equal(list_entries(NULL), 0);
}

static int enter_home(void **state)
{
	g_autofree char *cache = NULL;

	home = g_dir_make_tmp(NULL, NULL);
	cache = g_build_filename(home, "cache", NULL);
	return chdir(home) || !g_setenv("XDG_CACHE_HOME", cache, TRUE);
}

static int remove_home(void **state)
{
	g_autofree char *path = home;

	return remove_tree(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(oldest_entries_make_room, copy_program),
		cmocka_unit_test_setup(second_use_reads_the_private_entry, copy_program),
		cmocka_unit_test_setup(same_build_id_size_and_time_with_other_rules, copy_program),
		cmocka_unit_test_setup(damaged_entry_is_replaced, copy_program),
		cmocka_unit_test_setup(folder_that_others_can_write_is_not_used, copy_program),
		cmocka_unit_test_setup(folder_that_cannot_be_made_is_no_error, copy_program),
		cmocka_unit_test_setup(limit_on_file_size_is_kept, copy_program),
	};

	return cmocka_run_group_tests(tests, enter_home, remove_home);
}
