// SPDX-License-Identifier: MIT
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/outfile.h"
#include "lib/unit.h"

static char *folder;

static int enter_folder_with_old_file(void **state)
{
	folder = g_dir_make_tmp(NULL, NULL);
	return !folder || chdir(folder) || !g_file_set_contents("file", "old", -1, NULL);
}

/* Fails if a temporary file was left behind. */
static int remove_folder(void **state)
{
	int failed = unlink("file") || rmdir(folder);

	g_free(folder);
	return failed;
}

static void assert_file_holds(const char *expected)
{
	g_autofree char *text = NULL;

	assert_true(g_file_get_contents("file", &text, NULL, NULL));
	assert_string_equal(text, expected);
}

static bool write_file(const char *path, int size, GError **error)
{
	g_autoptr(Outfile) out = outfile_open(path, error);

	if (!out)
		return false;
	fprintf(outfile_stream(out), "%*s", size, "new");
	return outfile_commit(out, error);
}

static void commit_replaces_privately(void **state)
{
	struct stat status;

	assert_true(write_file("file", 3, NULL));
	assert_file_holds("new");
	assert_int_equal(stat("file", &status), 0);
	assert_int_equal(status.st_mode & 0777, 0600);
}

static void nothing_changes_without_commit(void **state)
{
	g_autoptr(Outfile) out = outfile_open("file", NULL);

	fputs("new", outfile_stream(out));
	fflush(outfile_stream(out));
	assert_file_holds("old");
}

static void failed_write_keeps_the_old_file(void **state)
{
	struct rlimit before, small;
	GError *error = NULL;
	bool written;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	small = (struct rlimit){ 100, before.rlim_max };
	setrlimit(RLIMIT_FSIZE, &small);
	written = write_file("file", 65536, &error);
	setrlimit(RLIMIT_FSIZE, &before);

	assert_false(written);
	assert_error_contains(&error, "File too large; free some space");
	assert_file_holds("old");
}

static void errors_name_cause_and_remedy(void **state)
{
	GError *error = NULL;

	assert_false(write_file("/dev/full", 3, &error));
	assert_error_contains(&error, "/dev/full: No space left on device; free some space");
	assert_false(write_file("missing/file", 3, &error));
	assert_error_contains(&error, "create the folder");
	assert_false(write_file(".", 3, &error));
	assert_error_contains(&error, "the name of a file");
}

static void belongs_to_the_user_behind_sudo(void **state)
{
	struct stat status;

	if (geteuid()) {
		print_message("# only root can give a file away\n");
		skip();
	}
	setenv("SUDO_UID", "1234", 1);
	setenv("SUDO_GID", "5678", 1);
	assert_true(write_file("file", 3, NULL));
	assert_int_equal(stat("file", &status), 0);
	assert_int_equal(status.st_uid, 1234);
	assert_int_equal(status.st_gid, 5678);
}

#define IN_FOLDER(f) cmocka_unit_test_setup_teardown(f, enter_folder_with_old_file, remove_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(commit_replaces_privately),
		IN_FOLDER(nothing_changes_without_commit),
		IN_FOLDER(failed_write_keeps_the_old_file),
		IN_FOLDER(errors_name_cause_and_remedy),
		IN_FOLDER(belongs_to_the_user_behind_sudo),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
