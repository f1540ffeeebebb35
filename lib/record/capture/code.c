// SPDX-License-Identifier: MIT
#include "capture/code.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "libprofctl/fail.h"
#include "symbols/symbols.h"

/* File times come from a clock that may be a scheduler tick or two behind. */
#define FILE_CLOCK_LAG_NS 20000000ULL

static uint64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

char *code_build_id(const struct code_module *module)
{
	GString *text;

	if (!module->info.build_id_size)
		return NULL;
	text = g_string_new(NULL);
	for (uint32_t i = 0; i < module->info.build_id_size; i++)
		g_string_append_printf(text, "%02x", module->info.build_id[i]);
	return g_string_free(text, FALSE);
}

/*
 * Trades an O_PATH descriptor for one that reads. The profiled program chose the file, and merely
 * opening a device or a FIFO can block or do harm, so its type is checked first.
 */
static int reopen_regular(int path_fd, struct stat *status)
{
	g_autofree char *link = NULL;
	int fd;

	if (path_fd < 0)
		return -1;
	link = g_strdup_printf("/proc/self/fd/%d", path_fd);
	if (fstat(path_fd, status))
		fd = -1;
	else if (!S_ISREG(status->st_mode))
		fd = fail_with(EMEDIUMTYPE);
	else
		fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close_keeping_errno(path_fd);
	return fd;
}

int code_open_regular(const char *path, struct stat *status)
{
	return reopen_regular(open(path, O_PATH | O_CLOEXEC), status);
}

static int refuse_as_stale(int fd)
{
	close(fd);
	return fail_with(ESTALE);
}

static bool is_same_file(const struct code_module *module, int fd, const struct stat *status)
{
	const struct profctl_module *info = &module->info;
	g_autofree char *recorded = code_build_id(module);

	if (recorded) {
		g_autofree char *present = build_id_read(fd);

		return !g_strcmp0(recorded, present);
	}
	if (info->flags & PROFCTL_MODULE_CHANGED)
		return false;
	/* Losing its last name moves a file's change time and leaves its content alone. */
	return status->st_ino == info->inode && (uint64_t)status->st_size == info->length &&
	       nanoseconds(status->st_mtim) == info->mtime_ns &&
	       (nanoseconds(status->st_ctim) == info->ctime_ns || !status->st_nlink);
}

int code_open_file(const struct code_source *source, const struct code_module *module)
{
	struct stat status;
	int fd = reopen_regular(source->open(module->info.id, source->data), &status);

	if (fd < 0)
		fd = code_open_regular(module->name, &status);
	if (fd < 0)
		return -1;
	return is_same_file(module, fd, &status) ? fd : refuse_as_stale(fd);
}

static int find_perf_map(const struct profctl_module *info)
{
	g_autofree char *path = NULL;

	if (info->pid == info->inner_pid)
		path = g_strdup_printf("/tmp/perf-%u.map", info->pid);
	else
		path = g_strdup_printf("/proc/%u/root/tmp/perf-%u.map", info->pid, info->inner_pid);
	return open(path, O_PATH | O_CLOEXEC | O_NOFOLLOW);
}

int code_open_perf_map(const struct code_source *source, const struct code_module *module)
{
	const struct profctl_module *info = &module->info;
	int fd = source->open(info->id, source->data);
	struct stat status;

	/* A pinned /tmp has the last word, unless it is another user's to look in. */
	if (fd < 0 && (errno == EPERM || !(info->flags & PROFCTL_MODULE_PINNED)))
		fd = find_perf_map(info);
	fd = reopen_regular(fd, &status);
	if (fd < 0)
		return -1;
	/* Anyone can write to /tmp, and maps outlive the process whose number they bear. */
	if ((status.st_uid && status.st_uid != info->uid) ||
	    nanoseconds(status.st_mtim) + FILE_CLOCK_LAG_NS < info->ctime_ns)
		return refuse_as_stale(fd);
	return fd;
}
