// SPDX-License-Identifier: MIT
/*
 * TMPDIR/profctl-XXXXXX holds a lock file, and the folder of journals under a random name. The
 * command may change its user, so anyone may write in that inner folder, but only those who can
 * read the command's environment can learn its name.
 *
 * The recorder holds the lock for as long as it lives, and the file gets its name only once it is
 * locked. So whoever finds the file and can lock it knows that the recorder is gone, in whatever
 * PID namespace it ran. A folder without the file is not provably ours, and is left alone.
 */
#include "collect/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <glib.h>

#define PREFIX "profctl-"
#define TEMPLATE PREFIX "XXXXXX"
#define LOCK_NAME "recorder.lock"
#define UNLOCKED_NAME "recorder.new"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

struct journal_folder {
	char *outer_path;
	DIR *outer;
	char *path;
	int lock;
};

/* NULL unless @name itself is a folder, and not a link to one. */
static DIR *open_folder(int parent, const char *name)
{
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (!folder && fd >= 0)
		close(fd);
	return folder;
}

static bool remove_journals(DIR *outer, const char *name)
{
	g_autoptr(DIR) inner = open_folder(dirfd(outer), name);

	for (const struct dirent *entry; inner && (entry = readdir(inner));) {
		if (unlinkat(dirfd(inner), entry->d_name, 0))
			unlinkat(dirfd(inner), entry->d_name, AT_REMOVEDIR);
	}
	return !inner || !unlinkat(dirfd(outer), name, AT_REMOVEDIR);
}

/* If a surviving process adds a journal meanwhile, the lock file stays for a later run to find. */
static void remove_outer(int parent, const char *name, DIR *outer)
{
	rewinddir(outer);
	for (const struct dirent *entry; (entry = readdir(outer));) {
		if (g_uuid_string_is_valid(entry->d_name) && !remove_journals(outer, entry->d_name))
			return;
	}
	unlinkat(dirfd(outer), LOCK_NAME, 0);
	unlinkat(parent, name, AT_REMOVEDIR);
}

static void remove_if_abandoned(int parent, const char *name)
{
	g_autoptr(DIR) outer = open_folder(parent, name);
	struct stat status;
	int lock;

	if (!outer || fstat(dirfd(outer), &status) || status.st_uid != geteuid())
		return;
	lock = openat(dirfd(outer), LOCK_NAME, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	if (lock < 0)
		return;
	if (!flock(lock, LOCK_EX | LOCK_NB))
		remove_outer(parent, name, outer);
	close(lock);
}

static void remove_abandoned(void)
{
	g_autoptr(DIR) parent = opendir(g_get_tmp_dir());

	for (const struct dirent *entry; parent && (entry = readdir(parent));) {
		if (g_str_has_prefix(entry->d_name, PREFIX) &&
		    strlen(entry->d_name) == strlen(TEMPLATE))
			remove_if_abandoned(dirfd(parent), entry->d_name);
	}
}

/* On a file system without locks the folder gets no lock file, and only its recorder removes it. */
static int take_lock(int outer)
{
	int lock = openat(outer, UNLOCKED_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (lock >= 0 &&
	    (flock(lock, LOCK_EX | LOCK_NB) || renameat(outer, UNLOCKED_NAME, outer, LOCK_NAME)))
		unlinkat(outer, UNLOCKED_NAME, 0);
	return lock;
}

static bool create(struct journal_folder *folder)
{
	g_autofree char *secret = g_uuid_string_random();

	if (!g_mkdtemp(folder->outer_path))
		return false;
	folder->outer = opendir(folder->outer_path);
	if (!folder->outer)
		return false;
	folder->lock = take_lock(dirfd(folder->outer));
	folder->path = g_build_filename(folder->outer_path, secret, NULL);
	return !mkdir(folder->path, 0700) && !chmod(folder->path, 01733) &&
	       !chmod(folder->outer_path, 0711);
}

struct journal_folder *journal_folder_new(void)
{
	struct journal_folder *folder = g_new(struct journal_folder, 1);
	int cause;

	remove_abandoned();
	*folder = (struct journal_folder){
		.outer_path = g_canonicalize_filename(TEMPLATE, g_get_tmp_dir()),
		.lock = -1,
	};
	if (create(folder))
		return folder;
	cause = errno;
	journal_folder_free(folder);
	errno = cause;
	return NULL;
}

const char *journal_folder_path(const struct journal_folder *folder)
{
	return folder->path;
}

void journal_folder_free(struct journal_folder *folder)
{
	if (!folder)
		return;
	/* NFS keeps an open file under another name, which would keep its folder too. */
	if (folder->lock >= 0)
		close(folder->lock);
	if (folder->outer) {
		remove_outer(AT_FDCWD, folder->outer_path, folder->outer);
		closedir(folder->outer);
	}
	g_free(folder->path);
	g_free(folder->outer_path);
	g_free(folder);
}
