/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory that a deferred tick needs later, kept in pieces from a pool. It never leaves the kernel. */
#ifndef PROFCTL_COPY_H
#define PROFCTL_COPY_H

#include <linux/sched.h>
#include <linux/sizes.h>

#include "pool.h"
#include "unwind_walk.h"

/* No page is smaller, so an aligned piece of a stack can be read either whole or not at all. */
#define PROFCTL_PIECE_SIZE SZ_4K
#define PROFCTL_STACK_PIECES (PROFCTL_UNWIND_MAX_COPY / PROFCTL_PIECE_SIZE)

/**
 * struct profctl_copy - the bytes from an address on
 * @pool: where the pieces come from
 * @cpu: and whose part of it they go back to
 * @count: elements in use at @pieces
 * @held: those of them that are not NULL
 * @start: the address, which is 0 for a buffer's copy
 * @pieces: NULL where there was nothing to copy. The owner provides the array.
 */
struct profctl_copy {
	struct profctl_pool *pool;
	unsigned int cpu;
	unsigned int count;
	unsigned int held;
	unsigned long start;
	void **pieces;
};

/* One more word of user memory, unless @address is 0. */
struct profctl_word {
	unsigned long address;
	u64 value;
};

void profctl_copy_user_word(struct profctl_word *word, unsigned long address);

/* These two return false if the pool ran out. The copy must be released all the same. */
bool profctl_copy_user_stack(struct profctl_copy *copy, const struct task_struct *task,
			     unsigned long sp, unsigned int max_pieces);
bool profctl_copy_buffer(struct profctl_copy *copy, const void *buffer, size_t size);

bool profctl_copy_read(const struct profctl_copy *copy, unsigned long address, void *to,
		       size_t size);
void profctl_copy_release(struct profctl_copy *copy);

#endif
