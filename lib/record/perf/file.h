/* SPDX-License-Identifier: MIT */
#ifndef PERF_FILE_H
#define PERF_FILE_H

#include <sys/stat.h>

#include "perf/code.h"

/*
 * A reference to the code module of the file that @pid had mapped at @time. If that very content
 * is out of reach by now, the code module is marked as changed, and gets no names.
 */
struct code *code_of_file(struct codes *codes, pid_t pid, const struct record_map *map,
			  uint64_t time);

/* A new code module that has only what @map says of its file. */
struct code *code_of_path(struct codes *codes, const struct record_map *map);

/* Whether the open file has the device and the inode's number of @map. */
bool file_is_inode_of(int fd, const struct stat *status, const struct record_map *map);

#endif
