/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory that a deferred tick needs later, kept in pages of a pool. It never leaves the kernel. */
#ifndef PROFCTL_COPY_H
#define PROFCTL_COPY_H

#include "pool.h"

#define PROFCTL_COPY_PAGES 128

/* The bytes from address @start on. An element of @pages is 0 where there was nothing to copy. */
struct profctl_copy {
	struct profctl_pool *pool;
	unsigned long start;
	unsigned int count;
	u16 pages[PROFCTL_COPY_PAGES];
};

/* These two return false if the pool ran out. The copy must be released all the same. */
bool profctl_copy_user_stack(struct profctl_copy *copy, struct profctl_pool *pool,
			     unsigned long sp);
bool profctl_copy_buffer(struct profctl_copy *copy, struct profctl_pool *pool, const void *buffer,
			 size_t size);

/* A buffer's copy starts at address 0. */
bool profctl_copy_read(const struct profctl_copy *copy, unsigned long address, void *to,
		       size_t size);
void profctl_copy_release(struct profctl_copy *copy);

#endif
