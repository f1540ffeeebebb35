/* SPDX-License-Identifier: GPL-2.0-only */
/* A reserve of objects of one size, which ticks take from and the worker keeps topped up. */
#ifndef PROFCTL_POOL_H
#define PROFCTL_POOL_H

#include <linux/cache.h>
#include <linux/llist.h>

struct profctl_budget;

/* One CPU's part of the reserve. Anyone may add to @free; @is_busy admits one taker at a time. */
struct profctl_pool_shard {
	struct llist_head free;
	atomic_t count;
	unsigned long is_busy;
} ____cacheline_aligned_in_smp;

/**
 * struct profctl_pool - a reserve
 * @shards: one for each CPU that was online at INIT
 * @nr_shards: their number; 0 if the pool has no room at all
 * @per_shard: how many objects each is topped up to
 * @object_size: in bytes
 * @budget: where they come from
 * @most: objects that may exist at once, in the reserve and out of it
 * @allocated: objects that exist
 * @is_short: the last top-up was refused memory
 */
struct profctl_pool {
	struct profctl_pool_shard *shards;
	unsigned int nr_shards;
	unsigned int per_shard;
	size_t object_size;
	struct profctl_budget *budget;
	unsigned int most;
	unsigned int allocated;
	bool is_short;
};

/* The caller keeps these four apart from one another. They may sleep. */
int profctl_pool_init(struct profctl_pool *pool, struct profctl_budget *budget, size_t object_size,
		      unsigned int reserve, size_t most_bytes);
void profctl_pool_destroy(struct profctl_pool *pool);
void profctl_pool_top_up(struct profctl_pool *pool);
void profctl_pool_trim(struct profctl_pool *pool, unsigned int cpu);

/* In any context. An object holds whatever its last user left. */
void *profctl_pool_take(struct profctl_pool *pool, bool is_vital);
void profctl_pool_give(struct profctl_pool *pool, unsigned int cpu, void *object);
unsigned int profctl_pool_may_lend(const struct profctl_pool *pool);

#endif
