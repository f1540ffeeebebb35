/* SPDX-License-Identifier: MIT */
#ifndef PERF_FILE_H
#define PERF_FILE_H

#include "perf/code.h"

/*
 * A reference to the code module of the file that @pid had mapped at @time. If that very content
 * is out of reach by now, the code module is marked as changed, and gets no names.
 */
struct code *code_of_file(struct codes *codes, pid_t pid, const struct record_map *map,
			  uint64_t time);

#endif
