/* SPDX-License-Identifier: GPL-2.0-only */
/* Objects of one size, set aside at INIT, that can be taken and given back in any context. */
#ifndef PROFCTL_POOL_H
#define PROFCTL_POOL_H

#include <linux/types.h>

struct profctl_budget;

/* Objects are numbered from 1, so that a u16 can say "none". */
struct profctl_pool {
	void *objects;
	unsigned long *taken;
	size_t object_size;
	unsigned int count;
};

int profctl_pool_init(struct profctl_pool *pool, struct profctl_budget *budget, size_t object_size,
		      size_t total_size);
void profctl_pool_destroy(struct profctl_pool *pool, struct profctl_budget *budget);
u16 profctl_pool_take(struct profctl_pool *pool);
void profctl_pool_give(struct profctl_pool *pool, u16 number);

static inline void *profctl_pool_object(const struct profctl_pool *pool, u16 number)
{
	return pool->objects + (number - 1) * pool->object_size;
}

#endif
