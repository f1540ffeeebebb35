// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitmap.h>
#include <linux/minmax.h>

#include "budget.h"
#include "pool.h"

/* Bounds a tick's search of the bitmap. */
#define MAX_OBJECTS 32768

static size_t taken_size(const struct profctl_pool *pool)
{
	return BITS_TO_LONGS(pool->count) * sizeof(*pool->taken);
}

int profctl_pool_init(struct profctl_pool *pool, struct profctl_budget *budget, size_t object_size,
		      size_t total_size)
{
	pool->object_size = object_size;
	pool->count = min_t(size_t, total_size / object_size, MAX_OBJECTS);
	if (!pool->count)
		return 0;

	pool->objects = profctl_budget_alloc(budget, pool->count * object_size);
	if (IS_ERR(pool->objects))
		return PTR_ERR(pool->objects);
	pool->taken = profctl_budget_alloc(budget, taken_size(pool));
	return PTR_ERR_OR_ZERO(pool->taken);
}

void profctl_pool_destroy(struct profctl_pool *pool, struct profctl_budget *budget)
{
	WARN_ON_ONCE(!IS_ERR_OR_NULL(pool->taken) && !bitmap_empty(pool->taken, pool->count));
	profctl_budget_free(budget, pool->taken, taken_size(pool));
	profctl_budget_free(budget, pool->objects, pool->count * pool->object_size);
}

/* Returns 0 if all are taken. The object holds whatever its last user left. */
u16 profctl_pool_take(struct profctl_pool *pool)
{
	unsigned long bit;

	for_each_clear_bit(bit, pool->taken, pool->count) {
		if (!test_and_set_bit_lock(bit, pool->taken))
			return bit + 1;
	}
	return 0;
}

void profctl_pool_give(struct profctl_pool *pool, u16 number)
{
	clear_bit_unlock(number - 1, pool->taken);
}
