/* SPDX-License-Identifier: MIT */
/* Text that a process may have replaced by a copy, usually to have it on huge pages. */
#ifndef PERF_MOVED_H
#define PERF_MOVED_H

#include "kmod/policy.h"
#include "perf/code.h"

/* Counted by the regions that it is for, which a forked child shares with its parent. */
struct moved {
	/* The file whose text belongs there. */
	struct code *origin;
	/* The memory, with the bias of a mapping of that file. */
	struct profctl_extent memory;
	bool is_writable;
	/* The part that has proved to be the file's text. */
	struct profctl_extent text;
	/* It has proved not to be. */
	bool differs;
	/* The time of the last tick for which neither could be told. */
	uint64_t tried;
};

/* Takes a reference to @origin. An address less @bias is its offset in one mapping of that. */
struct moved *moved_new(const struct record_map *map, pid_t pid, struct code *origin,
			uint64_t bias);

/* NULL is fine. */
struct moved *moved_ref(struct moved *moved);
void moved_unref(struct moved *moved);

/* Whether @address is in the file's text. It may have to read the process's memory to tell. */
bool moved_holds(struct moved *moved, pid_t pid, uint64_t address, uint64_t time);

#endif
