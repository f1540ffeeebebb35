/* SPDX-License-Identifier: MIT */
/* A child process whose threads, while stopped by ptrace, can be unwound by us and by libdw. */
#ifndef TESTS_LIB_TRACEE_H
#define TESTS_LIB_TRACEE_H

#include <stdint.h>
#include <sys/types.h>

#include <glib.h>

#include "lib/stopped.h"

#define MAX_FRAMES 1024

struct stack {
	uint64_t ips[MAX_FRAMES]; /* the leaf first */
	unsigned int depth;
	bool complete;
};

struct tracee;

/* Its output is discarded. With @traced it is returned stopped at its first instruction. */
struct tracee *tracee_start(const char *const *argv, bool traced);
pid_t tracee_pid(const struct tracee *tracee);
/* Kills the child unless it has been waited for. */
void tracee_free(struct tracee *tracee);

/* Call it when code may have been mapped or unmapped. */
void tracee_read_maps(struct tracee *tracee);
bool tracee_has_code_at(const struct tracee *tracee, uint64_t address);

/* One step from the frame at @offset in the file @path, which may also be "[vdso]" or "". */
typedef enum profctl_unwind_result tracee_step(struct profctl_unwind_cursor *cursor,
					       const char *path, uint64_t offset,
					       struct profctl_unwind_memory *memory);

/* As the module does. */
tracee_step tracee_step_by_table;

void tracee_walk(struct tracee *tracee, pid_t tid, const struct user_regs_struct *regs,
		 tracee_step *step, struct stack *stack);

/* Unwinds with libdw, up to the first frame without an FDE: beyond that it only guesses. */
void tracee_walk_libdw(struct tracee *tracee, pid_t tid, struct stack *stack);

void tracee_print(struct tracee *tracee, const char *title, const struct stack *stack);

#endif
