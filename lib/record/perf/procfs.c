// SPDX-License-Identifier: MIT
#include "perf/procfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "kmod/policy.h"
#include "target/proc.h"

bool procfs_read_comm(pid_t pid, pid_t tid, char comm[PROFCTL_COMM_SIZE])
{
	g_autofree char *line = proc_read(pid, tid, "comm");

	if (!line || !*line)
		return false;
	/* Without the line's end. */
	g_strlcpy(memset(comm, 0, PROFCTL_COMM_SIZE), line, MIN(strlen(line), PROFCTL_COMM_SIZE));
	return true;
}

/* START-END MODE OFFSET MAJOR:MINOR INODE PATH */
static struct record_map parse_map(char *line)
{
	struct record_map listed = { 0 }, *map = &listed;
	unsigned int major;

	map->start = strtoull(line, &line, 16);
	map->end = strtoull(line + 1, &line, 16);
	map->writable = line[strlen(" r")] == 'w';
	map->is_data = line[strlen(" rw")] != 'x';
	map->shared = line[strlen(" rwx")] == 's';
	map->offset = strtoull(line + strlen(" rwxp"), &line, 16);
	major = strtoul(line, &line, 16);
	map->device = makedev(major, strtoul(line + 1, &line, 16));
	map->inode = strtoull(line, &line, 10);
	map->path = line + strspn(line, " ");
	return listed;
}

static bool is_loaded_file(const struct record_map *map)
{
	return map->inode && !map->shared;
}

static bool is_same_file(const struct record_map *a, const struct record_map *b)
{
	return a->inode == b->inode && a->device == b->device;
}

/* Text is followed by its file's data, whereas what follows other memory is the start of a file. */
static const struct record_map *find_anchor(const struct record_map *maps, size_t count, size_t at)
{
	const struct record_map *map = &maps[at], *before = at ? &maps[at - 1] : NULL;
	const struct record_map *after = NULL;

	for (size_t i = at + 1; !after && i < MIN(count, at + 1 + PROFCTL_MAX_NEIGHBOURS); i++)
		after = is_loaded_file(&maps[i]) ? &maps[i] : NULL;
	if (after && is_same_file(after, map))
		return NULL;
	if (after && after->offset)
		return after;
	if (!before || before->end != map->start || !is_loaded_file(before) ||
	    is_same_file(before, map))
		return NULL;
	return !before->is_data || (after && is_same_file(before, after)) ? before : NULL;
}

static bool read_maps(pid_t pid, pid_t tid, bool with_data, procfs_map_fn handle, void *data)
{
	g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct record_map));
	g_autofree char *text = proc_read(pid, tid, "maps");
	const struct record_map *maps;
	char *rest = text;

	if (!text || !*text)
		return false;
	for (char *line = strsep(&rest, "\n"); rest; line = strsep(&rest, "\n")) {
		struct record_map listed = parse_map(line);

		g_array_append_val(list, listed);
	}
	maps = (const void *)list->data;
	for (size_t i = 0; i < list->len; i++) {
		if (with_data || !maps[i].is_data)
			handle(&maps[i], find_anchor(maps, list->len, i), data);
	}
	return true;
}

bool procfs_read_maps(pid_t pid, pid_t tid, procfs_map_fn handle, void *data)
{
	return read_maps(pid, tid, false, handle, data);
}

bool procfs_read_all_maps(pid_t pid, pid_t tid, procfs_map_fn handle, void *data)
{
	return read_maps(pid, tid, true, handle, data);
}

static char **status_words(const char *status, const char *key)
{
	const char *start = status ? strstr(status, key) : NULL;
	g_autofree char *line = start ? g_strndup(start + 1, strcspn(start + 1, "\n")) : NULL;

	return g_strsplit(line ?: "", "\t", -1);
}

void procfs_describe_process(struct profctl_module *info)
{
	g_autofree char *status = proc_read((pid_t)info->pid, (pid_t)info->pid, "status");
	g_auto(GStrv) uids = status_words(status, "\nUid:");
	struct proc_stat stat;

	if (g_strv_length(uids) > 2)
		info->uid = strtoul(uids[2], NULL, 10);
	info->inner_pid = proc_inner_id((pid_t)info->pid, (pid_t)info->pid);
	if (proc_read_stat((pid_t)info->pid, (pid_t)info->pid, &stat))
		info->ctime_ns = stat.start_ns - clock_convert(0, CLOCK_REALTIME, CLOCK_BOOTTIME);
}
