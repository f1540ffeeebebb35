// SPDX-License-Identifier: MIT
/*
 * Finding a mapped file a moment after the fact, when its path may lead to another. The kernel
 * could report build IDs in place of inodes, but asking for them spoils the records of other
 * programs that use perf events at the same time.
 */
#include "base/clock.h"
#include "perf/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <linux/magic.h>

#define DELETED " (deleted)"

static uint64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* Losing its last name moves a file's change time and leaves its content alone. */
static uint64_t last_change(const struct stat *status)
{
	return nanoseconds(status->st_nlink ? status->st_ctim : status->st_mtim);
}

/* An inode's number is soon used again. A time in the future is a file server's, and says nothing. */
static bool has_changed_since(const struct stat *status, uint64_t time)
{
	return last_change(status) > clock_convert(time, CLOCK_MONOTONIC, CLOCK_REALTIME) &&
	       last_change(status) <= clock_ns(CLOCK_REALTIME);
}

bool file_is_inode_of(int fd, const struct stat *status, const struct record_map *map)
{
	struct statfs system;

	if (status->st_dev == map->device)
		return status->st_ino == map->inode;
	/* These make up devices for stat(), and overlayfs puts the layer in an inode's top bits. */
	return (uint32_t)status->st_ino == (uint32_t)map->inode && !fstatfs(fd, &system) &&
	       (system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == BTRFS_SUPER_MAGIC);
}

/* Returns an O_PATH descriptor, or -1. */
static int find(pid_t pid, const struct record_map *map, struct stat *status)
{
	g_autofree char *by_address = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
						      pid, map->start, map->end);
	g_autofree char *by_root = g_strdup_printf("/proc/%d/root%s", pid, map->path);
	g_autofree char *as_program = g_strdup_printf("/proc/%d/exe", pid);
	const char *ways[] = { by_address, by_root, as_program, map->path };

	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		int fd = open(ways[i], O_PATH | O_CLOEXEC);

		if (fd < 0)
			continue;
		if (!fstat(fd, status) && file_is_inode_of(fd, status, map))
			return fd;
		close(fd);
	}
	return -1;
}

static bool is_described_by(const struct code *code, const struct stat *status)
{
	const struct profctl_module *info = &code->module.info;

	return (uint64_t)status->st_size == info->length &&
	       last_change(status) == (status->st_nlink ? info->ctime_ns : info->mtime_ns);
}

struct code *code_of_path(struct codes *codes, const struct record_map *map)
{
	size_t length = strlen(map->path) -
			(g_str_has_suffix(map->path, DELETED) ? strlen(DELETED) : 0);
	g_autofree char *path = g_strndup(map->path, length);
	struct code *code = code_new(codes, PROFCTL_MODULE_FILE, path, NULL);

	code->identity[0] = map->device;
	code->identity[1] = map->inode;
	code->module.info.inode = map->inode;
	return code;
}

static struct code *add_file(struct codes *codes, const struct record_map *map, int fd,
			     const struct stat *status)
{
	struct code *code = code_of_path(codes, map);
	struct profctl_module *info = &code->module.info;

	info->inode = status->st_ino;
	info->length = status->st_size;
	info->mtime_ns = nanoseconds(status->st_mtim);
	info->ctime_ns = nanoseconds(status->st_ctim);
	code_pin(code, fd);
	/*
	 * Read the build ID now. A mere rename moves the change time, after which only the ID shows
	 * that the file is the same.
	 */
	code_identify(code);
	g_hash_table_replace(codes->files, code->identity, code);
	return code;
}

struct code *code_of_file(struct codes *codes, pid_t pid, const struct record_map *map,
			  uint64_t time)
{
	struct code *code = g_hash_table_lookup(codes->files,
						(uint64_t[]){ map->device, map->inode });
	struct stat status;
	int fd;

	/* A pin keeps the inode's number from being used again. A copy does not. */
	if (code && code->pin >= 0 && !code->is_copied && !fstat(code->pin, &status) &&
	    is_described_by(code, &status))
		return code_ref(code);
	fd = find(pid, map, &status);
	if (fd >= 0 && has_changed_since(&status, time)) {
		close(fd);
		fd = -1;
	}
	if (fd < 0) {
		code = code_of_path(codes, map);
		code->module.info.flags |= PROFCTL_MODULE_CHANGED;
		return code;
	}
	if (!code || !is_described_by(code, &status))
		return add_file(codes, map, fd, &status);
	close(fd);
	return code_ref(code);
}
