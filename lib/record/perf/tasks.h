/* SPDX-License-Identifier: MIT */
/* The threads, processes and executable mappings as they were at the time of the last record. */
#ifndef PERF_TASKS_H
#define PERF_TASKS_H

#include "perf/description.h"
#include "perf/regions.h"

/* Counted by its threads. */
struct process {
	uint32_t pid;
	char comm[PROFCTL_COMM_SIZE];
	/* struct region, in order. */
	GArray *regions;
	/* With PROFCTL_DATA, the same for memory of all kinds, and when /proc was last asked for it. */
	GArray *areas;
	uint64_t areas_read;
	bool has_heap, may_have_heap;
	struct code *anonymous;
	struct description description;
	uint64_t started;
	/* If @regions were read from /proc, when; they say nothing of earlier times. */
	uint64_t known_since;
	/* The registers may be those of one program, and the mappings those of the next. */
	bool in_exec;
	uint32_t nr_threads;
};

struct thread {
	uint32_t tid;
	char comm[PROFCTL_COMM_SIZE];
	struct process *process;
	/* When it exited, or 0. */
	uint64_t exited;
};

struct tasks {
	struct codes *codes;
	/* The worker takes it to change @threads, or a process's code. Scouts take it to read them. */
	GRWLock lock;
	/* By tid. */
	GHashTable *threads;
	/* When exited threads were last removed. */
	uint64_t swept;
	/* Records from before this time are not all there. */
	uint64_t gap_end;
};

void tasks_init(struct tasks *tasks, struct codes *codes);
void tasks_destroy(struct tasks *tasks);

/* Takes the records from RECORD_MAP to RECORD_GAP. */
void tasks_apply(struct tasks *tasks, const struct record *record);

/* NULL if it is not known. */
struct thread *tasks_look_up(const struct tasks *tasks, uint32_t pid, uint32_t tid);

/* Asks /proc about a live one that no record has told of. Never NULL; valid until the next record. */
struct thread *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid);

/* Forgets the threads that exited well before @time. */
void tasks_sweep(struct tasks *tasks, uint64_t time);

/* The code module at @address at @time, with no reference, and the offset in it. Or NULL. */
struct code *tasks_resolve(struct tasks *tasks, struct process *process, uint64_t address,
			   uint64_t time, uint64_t *offset);

/* The same for a scout, as far as is known without asking the process. */
struct code *tasks_peek(const struct process *process, uint64_t address, uint64_t *offset);

#endif
