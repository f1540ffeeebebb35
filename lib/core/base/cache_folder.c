// SPDX-License-Identifier: MIT
#include "base/cache_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include <glib.h>

#include "libprofctl/fail.h"

/* The last steps of the path: .cache, profctl and the name. A missing home is not created. */
#define CREATED_STEPS 3
#define PASSWD_BUFFER_SIZE 4096
#define WRITABLE_BY_OTHERS 0022
/* The errno for a step of the path that another user owns. */
#define ANOTHER_USERS EXDEV

/* Opens @name with @flags, unless it belongs to a user other than this one and root. */
static int open_trusted(int parent, const char *name, int flags, struct stat *status)
{
	int fd = openat(parent, name, O_PATH | O_CLOEXEC | flags);

	if (fd < 0 || (!fstat(fd, status) && (status->st_uid == geteuid() || !status->st_uid)))
		return fd;
	close(fd);
	return fail_with(ANOTHER_USERS);
}

static int open_step(int parent, const char *name, bool may_create, struct stat *status)
{
	int fd;

	if (may_create)
		mkdirat(parent, name, 0700);
	fd = open_trusted(parent, name, O_NOFOLLOW, status);
	if (fd < 0 || !S_ISLNK(status->st_mode))
		return fd;
	close(fd);
	return open_trusted(parent, name, 0, status);
}

/* Step by step, so that no other user can steer the path, and nothing is created in their folders. */
static int open_under(const char *base, const char *name)
{
	g_autofree char *path = g_build_filename(base, "profctl", name, NULL);
	g_auto(GStrv) steps = g_strsplit(path, "/", -1);
	guint count = g_strv_length(steps);
	struct stat status = {};
	int fd;

	if (!g_path_is_absolute(path))
		return fail_with(EINVAL);
	fd = open("/", O_PATH | O_CLOEXEC);
	for (guint i = 1; fd >= 0 && i < count; i++) {
		int parent = fd;

		fd = open_step(parent, *steps[i] ? steps[i] : ".", i + CREATED_STEPS >= count,
			       &status);
		close_keeping_errno(parent);
	}
	if (fd < 0 || (S_ISDIR(status.st_mode) && !(status.st_mode & WRITABLE_BY_OTHERS)))
		return fd;
	close(fd);
	return fail_with(EPERM);
}

int cache_folder_open(const char *name)
{
	int fd = open_under(g_get_user_cache_dir(), name);
	char buffer[PASSWD_BUFFER_SIZE];
	struct passwd entry, *user = NULL;
	g_autofree char *own = NULL;

	if (fd >= 0 || errno != ANOTHER_USERS)
		return fd;
	getpwuid_r(geteuid(), &entry, buffer, sizeof(buffer), &user);
	if (!user)
		return -1;
	own = g_build_filename(user->pw_dir, ".cache", NULL);
	return open_under(own, name);
}
