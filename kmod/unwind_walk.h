/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The stack walker, built into both the module and user space. It allocates nothing, takes
 * no lock, and trusts neither the stack nor, beyond what was validated, the table.
 */
#ifndef PROFCTL_UNWIND_WALK_H
#define PROFCTL_UNWIND_WALK_H

#ifndef __KERNEL__
#include <stdbool.h>
#include <stddef.h>
#endif

#include <linux/profctl_unwind.h>

/* How often in one walk the stack pointer may fail to rise, as on leaving a signal stack. */
#define PROFCTL_UNWIND_MAX_SWITCHES 8

/* How many frames back a saved register other than the frame pointer can be found; a power of two. */
#define PROFCTL_UNWIND_TRAIL 8

#ifdef __x86_64__
#include "unwind_walk_x86.h"
#elif defined(__aarch64__)
#include "unwind_walk_arm64.h"
#else
#error "there is no stack walker for this architecture"
#endif

static inline __u64 profctl_cursor_sp(const struct profctl_unwind_cursor *cursor)
{
	return cursor->regs[PROFCTL_UNWIND_SP];
}

/* 0 if it is not known. */
static inline __u64 profctl_cursor_fp(const struct profctl_unwind_cursor *cursor)
{
	return cursor->known & 1U << PROFCTL_UNWIND_BP ? cursor->regs[PROFCTL_UNWIND_BP] : 0;
}

enum profctl_unwind_result {
	PROFCTL_UNWIND_STEPPED,
	PROFCTL_UNWIND_DONE, /* the frame is the thread's entry */
	PROFCTL_UNWIND_BROKEN,
};

/*
 * Whoever links the walker supplies this struct and this function, which reads 8 bytes at any
 * alignment. Most reads are of the stack; one is of the code at an interrupted ip that has no
 * rule, and the walk goes on if that one fails.
 */
struct profctl_unwind_memory;
bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value);

/* After this no lookup can leave @table, which must be aligned to 8 bytes. Takes linear time. */
bool profctl_unwind_validate(const void *table, size_t size);

/* The rule for the byte at a file offset, in a validated table or NULL. Never fails. */
const struct profctl_unwind_rule *profctl_unwind_find(const void *table, __u64 offset);

/*
 * Moves @cursor to its caller. @table is that of the file which holds cursor->ip, or NULL to use
 * frame pointers, and @offset is the file offset of cursor->ip itself. Unless the result is
 * STEPPED, the walk is over and the cursor is of no more use.
 */
enum profctl_unwind_result profctl_unwind_step(struct profctl_unwind_cursor *cursor,
					       const void *table, __u64 offset,
					       struct profctl_unwind_memory *memory);

#endif
