/* SPDX-License-Identifier: MIT */
/* What /proc tells of processes that were there first. Any of them may be gone at any time. */
#ifndef PERF_PROCFS_H
#define PERF_PROCFS_H

#include <glib.h>

#include "perf/record.h"

/* False if it is gone. */
bool procfs_read_comm(pid_t pid, pid_t tid, char comm[PROFCTL_COMM_SIZE]);

/* If @map lies where it could be a copy of a file's text, @anchor is a mapping of that file. */
typedef void (*procfs_map_fn)(const struct record_map *map, const struct record_map *anchor,
			      void *data);

/* Calls @handle for each executable mapping of a thread's process. False if there is none. */
bool procfs_read_maps(pid_t pid, pid_t tid, procfs_map_fn handle, void *data);
/* The same for those of data too. */
bool procfs_read_all_maps(pid_t pid, pid_t tid, procfs_map_fn handle, void *data);

/* Sets @uid, @inner_pid and @ctime_ns from @pid, as far as they can be found. */
void procfs_describe_process(struct profctl_module *info);

#endif
