// SPDX-License-Identifier: MIT
#include "perf/procfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "perf/config.h"

/* Counted from the field after the name. */
#define STAT_START_TIME 19

static GArray *list_numbers(const char *folder)
{
	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int));
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		int number = (int)strtol(name, NULL, 10);

		if (number)
			g_array_append_val(numbers, number);
	}
	return numbers;
}

GArray *procfs_processes(void)
{
	return list_numbers("/proc");
}

GArray *procfs_threads(pid_t pid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);

	return list_numbers(folder);
}

static char *read_file(pid_t pid, pid_t tid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/%s", pid, tid, name);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

bool procfs_read_comm(pid_t pid, pid_t tid, char comm[PROFCTL_COMM_SIZE])
{
	g_autofree char *line = read_file(pid, tid, "comm");

	if (!line || !*line)
		return false;
	/* Without the line's end. */
	g_strlcpy(memset(comm, 0, PROFCTL_COMM_SIZE), line, MIN(strlen(line), PROFCTL_COMM_SIZE));
	return true;
}

/* START-END MODE OFFSET MAJOR:MINOR INODE PATH */
static bool parse_map(char *line, struct record_map *map)
{
	unsigned int major;

	map->start = strtoull(line, &line, 16);
	map->end = strtoull(line + 1, &line, 16);
	if (line[strlen(" rw")] != 'x')
		return false;
	map->shared = line[strlen(" rwx")] == 's';
	map->offset = strtoull(line + strlen(" rwxp"), &line, 16);
	major = strtoul(line, &line, 16);
	map->device = makedev(major, strtoul(line + 1, &line, 16));
	map->inode = strtoull(line, &line, 10);
	map->path = line + strspn(line, " ");
	return true;
}

bool procfs_read_maps(pid_t pid, pid_t tid, procfs_map_fn handle, void *data)
{
	g_autofree char *text = read_file(pid, tid, "maps");
	char *rest = text;

	if (!text || !*text)
		return false;
	for (char *line = strsep(&rest, "\n"); rest; line = strsep(&rest, "\n")) {
		struct record_map map;

		if (parse_map(line, &map))
			handle(&map, data);
	}
	return true;
}

static char **status_words(const char *status, const char *key)
{
	const char *start = status ? strstr(status, key) : NULL;
	g_autofree char *line = start ? g_strndup(start + 1, strcspn(start + 1, "\n")) : NULL;

	return g_strsplit(line ?: "", "\t", -1);
}

static void read_start_time(struct profctl_module *info)
{
	g_autofree char *text = read_file((pid_t)info->pid, (pid_t)info->pid, "stat");
	const char *after_name = text ? strrchr(text, ')') : NULL;
	g_auto(GStrv) fields = g_strsplit(after_name ? after_name + 2 : "", " ", -1);
	uint64_t boot_ns = perf_clock(CLOCK_REALTIME) - perf_clock(CLOCK_BOOTTIME);

	if (g_strv_length(fields) > STAT_START_TIME)
		info->ctime_ns = boot_ns + strtoull(fields[STAT_START_TIME], NULL, 10) *
						   (1000000000 / sysconf(_SC_CLK_TCK));
}

void procfs_describe_process(struct profctl_module *info)
{
	g_autofree char *status = read_file((pid_t)info->pid, (pid_t)info->pid, "status");
	g_auto(GStrv) uids = status_words(status, "\nUid:");
	g_auto(GStrv) pids = status_words(status, "\nNSpid:");

	if (g_strv_length(uids) > 2)
		info->uid = strtoul(uids[2], NULL, 10);
	if (g_strv_length(pids) > 1)
		info->inner_pid = strtoul(pids[g_strv_length(pids) - 1], NULL, 10);
	read_start_time(info);
}
