// SPDX-License-Identifier: MIT
#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/progress.h"

#define FIFO_RETRY_US 20000

struct outfile {
	FILE *stream;
	char *path;
	/* NULL when writing straight through, and after the rename. */
	char *temporary;
	GList link;
};

/* Those with a temporary file. Nothing is allocated under the lock. */
static GQueue unfinished;
G_LOCK_DEFINE_STATIC(unfinished);

static const char *remedy(int cause)
{
	switch (cause) {
	case ENOSPC:
	case EDQUOT:
	case EFBIG:
		return "; free some space, or write elsewhere with -o";
	case ENOENT:
	case ENOTDIR:
		return "; create the folder first, or write elsewhere with -o";
	case EACCES:
	case EPERM:
	case EROFS:
		return "; choose a place that you may write to with -o";
	case EISDIR:
		return "; give -o the name of a file";
	default:
		return "";
	}
}

static bool fail(const struct outfile *out, int cause, GError **error)
{
	return error_fail(error, "cannot write %s: %s%s", out->path, g_strerror(cause),
			  remedy(cause));
}

static bool sudo_id(const char *variable, guint64 *id)
{
	const char *text = getenv(variable);

	return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1, id, NULL);
}

void outfile_give_to_invoking_user(int fd)
{
	guint64 uid, gid;

	if (geteuid() || !sudo_id("SUDO_UID", &uid) || !sudo_id("SUDO_GID", &gid))
		return;
	/* Some file systems have no owners, and the data matters more. */
	if (fchown(fd, uid, gid))
		g_debug("cannot change the output's owner: %s", g_strerror(errno));
}

static int open_temporary(struct outfile *out)
{
	g_autofree char *folder = g_path_get_dirname(out->path);
	g_autofree char *name = g_build_filename(folder, ".profctl-XXXXXX", NULL);
	int fd = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, 0600);

	if (fd < 0)
		return -1;
	out->temporary = g_steal_pointer(&name);
	out->link.data = out->temporary;
	G_LOCK(unfinished);
	g_queue_push_tail_link(&unfinished, &out->link);
	G_UNLOCK(unfinished);
	outfile_give_to_invoking_user(fd);
	return fd;
}

static void forget_temporary(struct outfile *out)
{
	G_LOCK(unfinished);
	g_queue_unlink(&unfinished, &out->link);
	G_UNLOCK(unfinished);
	g_clear_pointer(&out->temporary, g_free);
}

/* As open() would, it waits for a reader. */
static int open_fifo(const char *path)
{
	for (;; g_usleep(FIFO_RETRY_US)) {
		int fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);

		if (fd >= 0)
			fcntl(fd, F_SETFL, 0);
		if (fd >= 0 || errno != ENXIO)
			return fd;
		if (progress_is_cancelled()) {
			errno = EINTR;
			return -1;
		}
	}
}

static int open_destination(struct outfile *out)
{
	struct stat status;

	if (!*out->path || g_str_has_suffix(out->path, "/")) {
		errno = EISDIR;
		return -1;
	}
	if (stat(out->path, &status))
		return errno == ENOENT ? open_temporary(out) : -1;
	if (S_ISFIFO(status.st_mode))
		return open_fifo(out->path);
	if (!S_ISREG(status.st_mode))
		return open(out->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);

	/* /dev/stdout and its kin lead to a regular file when the shell has redirected them. */
	if (g_str_has_prefix(out->path, "/dev/std") || g_str_has_prefix(out->path, "/dev/fd/") ||
	    g_str_has_prefix(out->path, "/proc/self/fd/"))
		return open(out->path, O_WRONLY | O_CLOEXEC | O_APPEND);
	return open_temporary(out);
}

struct outfile *outfile_open(const char *path, GError **error)
{
	g_autoptr(Outfile) out = g_new0(struct outfile, 1);
	int fd;

	if (!path || !strcmp(path, "-")) {
		out->path = g_strdup("standard output");
		out->stream = stdout;
		return g_steal_pointer(&out);
	}

	out->path = g_strdup(path);
	fd = open_destination(out);
	out->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (!out->stream) {
		fail(out, errno, error);
		if (fd >= 0)
			close(fd);
		return NULL;
	}
	return g_steal_pointer(&out);
}

FILE *outfile_stream(struct outfile *out)
{
	return out->stream;
}

/* Returns 0 or the cause of a failed write, be it this one or an earlier one. */
static int flush(FILE *stream)
{
	if (fflush(stream))
		return errno;
	if (!ferror(stream))
		return 0;
	/*
	 * stdio does not keep the errno of an earlier failure. A full disk, the usual cause, fails
	 * again on one more byte.
	 */
	return fputc('\n', stream) == EOF || fflush(stream) ? errno : EIO;
}

bool outfile_commit(struct outfile *out, GError **error)
{
	int cause = flush(out->stream);

	if (cause)
		return fail(out, cause, error);
	if (!out->temporary)
		return true;
	if (fsync(fileno(out->stream)) || rename(out->temporary, out->path))
		return fail(out, errno, error);
	forget_temporary(out);
	return true;
}

void outfile_free(struct outfile *out)
{
	if (!out)
		return;
	if (out->stream && out->stream != stdout)
		fclose(out->stream);
	if (out->temporary) {
		unlink(out->temporary);
		forget_temporary(out);
	}
	g_free(out->path);
	g_free(out);
}

void outfile_abandon_all(void)
{
	G_LOCK(unfinished);
	for (const GList *link = unfinished.head; link; link = link->next)
		unlink(link->data);
	G_UNLOCK(unfinished);
}
