// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cpumask.h>
#include <linux/minmax.h>
#include <linux/sched.h>

#include "budget.h"
#include "pool.h"

/* A tick whose own shard has run out tries its neighbours', and no more than this many. */
#define MAX_TRIES 16

/* The last eighth of a shard is for what a tick cannot be counted without. */
#define VITAL_PART 8

static struct profctl_pool_shard *shard_of(const struct profctl_pool *pool, unsigned int cpu)
{
	return &pool->shards[cpu % pool->nr_shards];
}

static void *pop(struct profctl_pool_shard *shard, unsigned int leave)
{
	struct llist_node *object;

	if (atomic_read(&shard->count) <= leave || test_and_set_bit_lock(0, &shard->is_busy))
		return NULL;
	object = llist_del_first(&shard->free);
	clear_bit_unlock(0, &shard->is_busy);
	if (object)
		atomic_dec(&shard->count);
	return object;
}

/* With preemption off. Returns NULL if there is none to be had. */
void *profctl_pool_take(struct profctl_pool *pool, bool is_vital)
{
	unsigned int leave = is_vital ? 0 : pool->per_shard / VITAL_PART;
	void *object = NULL;

	for (unsigned int try = 0; !object && pool->nr_shards && try < MAX_TRIES; try++)
		object = pop(shard_of(pool, smp_processor_id() + try), leave);
	return object;
}

void profctl_pool_give(struct profctl_pool *pool, unsigned int cpu, void *object)
{
	struct profctl_pool_shard *shard = shard_of(pool, cpu);

	atomic_inc(&shard->count);
	llist_add(object, &shard->free);
}

/* How many objects may be kept for long, while enough remain to fill the reserve. */
unsigned int profctl_pool_may_lend(const struct profctl_pool *pool)
{
	if (READ_ONCE(pool->is_short))
		return 0;
	return pool->most - min(pool->nr_shards * pool->per_shard, pool->most / 4);
}

void profctl_pool_top_up(struct profctl_pool *pool)
{
	for (unsigned int cpu = 0; cpu < pool->nr_shards; cpu++) {
		while (atomic_read(&pool->shards[cpu].count) < pool->per_shard &&
		       pool->allocated < pool->most) {
			void *object = profctl_budget_draw(pool->budget, pool->object_size);

			WRITE_ONCE(pool->is_short, !object);
			if (!object)
				return;
			pool->allocated++;
			profctl_pool_give(pool, cpu, object);
			cond_resched();
		}
	}
	WRITE_ONCE(pool->is_short, false);
}

static void free_down_to(struct profctl_pool *pool, unsigned int cpu, unsigned int leave)
{
	for (;;) {
		void *object;

		/* Ticks pass over a shard that is busy, so it must not stay busy. */
		preempt_disable();
		object = pop(shard_of(pool, cpu), leave);
		preempt_enable();
		if (!object)
			return;
		profctl_budget_repay(pool->budget, object, pool->object_size);
		pool->allocated--;
	}
}

/* Frees what a shard has in plain excess, once ticks that waited have given their objects back. */
void profctl_pool_trim(struct profctl_pool *pool, unsigned int cpu)
{
	free_down_to(pool, cpu, pool->per_shard + pool->per_shard / 4);
}

/* Sets @reserve objects aside, if @most_bytes allows that. */
int profctl_pool_init(struct profctl_pool *pool, struct profctl_budget *budget, size_t object_size,
		      unsigned int reserve, size_t most_bytes)
{
	unsigned int nr_shards;

	pool->budget = budget;
	pool->object_size = object_size;
	pool->most = most_bytes / profctl_budget_footprint(object_size);
	if (!pool->most)
		return 0;
	if (!profctl_budget_claim(budget, most_bytes))
		return -ENOBUFS;

	nr_shards = min(num_online_cpus(), pool->most);
	pool->shards = profctl_budget_alloc(budget, nr_shards * sizeof(*pool->shards));
	if (IS_ERR(pool->shards))
		return PTR_ERR(pool->shards);
	pool->nr_shards = nr_shards;
	pool->per_shard = min(DIV_ROUND_UP(reserve, nr_shards), pool->most / nr_shards);
	profctl_pool_top_up(pool);
	return pool->is_short ? -ENOMEM : 0;
}

/* Every object has been given back. */
void profctl_pool_destroy(struct profctl_pool *pool)
{
	for (unsigned int cpu = 0; cpu < pool->nr_shards; cpu++) {
		free_down_to(pool, cpu, 0);
		cond_resched();
	}
	WARN_ON_ONCE(pool->allocated);
	profctl_budget_free(pool->budget, pool->shards, pool->nr_shards * sizeof(*pool->shards));
}
