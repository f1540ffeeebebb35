// SPDX-License-Identifier: GPL-2.0-only

#include <linux/log2.h>
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "budget.h"
#include "copy.h"

/* What can be spared is looked at anew each time that the session has grown by this much. */
#define SPARE_CHECK_STEP SZ_256K

/*
 * Most of what a session with stacks takes at first comes in pieces of one size. From kmalloc(),
 * which aligns it, each would take up to three times that where slabs are being debugged. So a piece
 * is a page, or where pages are larger comes from a cache of its own.
 */
static struct kmem_cache *pieces __ro_after_init;

int __init profctl_budgets_init(void)
{
	if (PAGE_SIZE == PROFCTL_PIECE_SIZE)
		return 0;
	pieces = kmem_cache_create_usercopy("profctl_piece", PROFCTL_PIECE_SIZE, 0, 0, 0,
					    PROFCTL_PIECE_SIZE, NULL);
	return pieces ? 0 : -ENOMEM;
}

void profctl_budgets_exit(void)
{
	kmem_cache_destroy(pieces);
}

void profctl_budget_init(struct profctl_budget *budget, size_t wanted)
{
	budget->memcg = get_mem_cgroup_from_mm(current->mm);
	budget->limit = min(wanted, profctl_memory_available(budget->memcg, 2 * wanted) / 2);
	budget->is_short = budget->limit < wanted;
}

void profctl_budget_destroy(struct profctl_budget *budget)
{
	WARN_ON_ONCE(atomic_long_read(&budget->used));
	mem_cgroup_put(budget->memcg);
}

/* What the allocator really sets aside. kvmalloc() could round megabytes up to a power of two. */
size_t profctl_budget_footprint(size_t size)
{
	return size > PAGE_SIZE ? PAGE_ALIGN(size) : kmalloc_size_roundup(size);
}

/* The most of @size that is its own footprint, whatever the size of a page. */
size_t profctl_budget_round_down(size_t size)
{
	return size < PAGE_SIZE ? rounddown_pow_of_two(size) : round_down(size, PAGE_SIZE);
}

bool profctl_budget_claim(struct profctl_budget *budget, size_t size)
{
	long claimed = atomic_long_read(&budget->claimed);

	do {
		if (size > budget->limit - claimed)
			return false;
	} while (!atomic_long_try_cmpxchg(&budget->claimed, &claimed, claimed + size));
	return true;
}

static bool can_be_spared(const struct profctl_budget *budget, size_t size)
{
	size_t used = atomic_long_read(&budget->used), needed = used + 2 * size;

	return used / SPARE_CHECK_STEP == (used + size) / SPARE_CHECK_STEP ||
	       profctl_memory_available(budget->memcg, needed) >= needed;
}

static void *allocate(size_t size)
{
	const gfp_t gfp = PROFCTL_GFP | __GFP_ZERO;

	if (size == PAGE_SIZE)
		return (void *)__get_free_page(gfp);
	if (size == PROFCTL_PIECE_SIZE)
		return kmem_cache_alloc(pieces, gfp);
	return size > PAGE_SIZE ? __vmalloc(size, gfp) : kmalloc(size, gfp);
}

void *profctl_budget_draw(struct profctl_budget *budget, size_t size)
{
	struct mem_cgroup *previous;
	void *memory = NULL;

	if (can_be_spared(budget, profctl_budget_footprint(size))) {
		previous = set_active_memcg(budget->memcg);
		memory = allocate(size);
		set_active_memcg(previous);
	}
	if (memory)
		atomic_long_add(profctl_budget_footprint(size), &budget->used);
	else
		WRITE_ONCE(budget->is_short, true);
	return memory;
}

void profctl_budget_repay(struct profctl_budget *budget, const void *memory, size_t size)
{
	if (size == PAGE_SIZE)
		free_page((unsigned long)memory);
	else if (size == PROFCTL_PIECE_SIZE)
		kmem_cache_free(pieces, (void *)memory);
	else
		kvfree(memory);
	atomic_long_sub(profctl_budget_footprint(size), &budget->used);
}

void *profctl_budget_alloc(struct profctl_budget *budget, size_t size)
{
	void *memory;

	if (!profctl_budget_claim(budget, profctl_budget_footprint(size)))
		return ERR_PTR(-ENOBUFS);
	memory = profctl_budget_draw(budget, size);
	if (memory)
		return memory;
	atomic_long_sub(profctl_budget_footprint(size), &budget->claimed);
	return ERR_PTR(-ENOMEM);
}

void profctl_budget_free(struct profctl_budget *budget, const void *memory, size_t size)
{
	if (IS_ERR_OR_NULL(memory))
		return;
	profctl_budget_repay(budget, memory, size);
	atomic_long_sub(profctl_budget_footprint(size), &budget->claimed);
}

/* Only INIT calls this, so the cgroup is current's already, and claims need not be given back. */
void __percpu *profctl_budget_alloc_percpu(struct profctl_budget *budget, size_t size)
{
	size_t total = size * num_possible_cpus();
	void __percpu *memory;

	if (!profctl_budget_claim(budget, total))
		return (void __percpu *)(long)-ENOBUFS;

	memory = __alloc_percpu_gfp(size, sizeof(long), PROFCTL_GFP);
	if (!memory)
		return (void __percpu *)(long)-ENOMEM;
	atomic_long_add(total, &budget->used);
	return memory;
}

void profctl_budget_free_percpu(struct profctl_budget *budget, void __percpu *memory, size_t size)
{
	if (!memory || profctl_percpu_error(memory))
		return;
	free_percpu(memory);
	atomic_long_sub(size * num_possible_cpus(), &budget->used);
}
