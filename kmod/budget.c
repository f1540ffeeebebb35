// SPDX-License-Identifier: GPL-2.0-only

#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "budget.h"

#define BUDGET_GFP (GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN)

void profctl_budget_init(struct profctl_budget *budget, size_t limit)
{
	budget->limit = limit;
	budget->memcg = get_mem_cgroup_from_mm(current->mm);
}

void profctl_budget_destroy(struct profctl_budget *budget)
{
	WARN_ON_ONCE(atomic_long_read(&budget->used));
	mem_cgroup_put(budget->memcg);
}

/* What the allocator really sets aside. kvmalloc() could round megabytes up to a power of two. */
static size_t footprint(size_t size)
{
	return size > PAGE_SIZE ? PAGE_ALIGN(size) : kmalloc_size_roundup(size);
}

static bool charge(struct profctl_budget *budget, size_t size)
{
	long used = atomic_long_read(&budget->used);

	do {
		if (size > budget->limit - used)
			return false;
	} while (!atomic_long_try_cmpxchg(&budget->used, &used, used + size));
	return true;
}

void *profctl_budget_alloc(struct profctl_budget *budget, size_t size)
{
	struct mem_cgroup *previous;
	void *memory;

	if (!charge(budget, footprint(size)))
		return ERR_PTR(-ENOBUFS);

	previous = set_active_memcg(budget->memcg);
	memory = size > PAGE_SIZE ? __vmalloc(size, BUDGET_GFP) : kmalloc(size, BUDGET_GFP);
	set_active_memcg(previous);
	if (!memory) {
		atomic_long_sub(footprint(size), &budget->used);
		return ERR_PTR(-ENOMEM);
	}
	return memory;
}

void profctl_budget_free(struct profctl_budget *budget, const void *memory, size_t size)
{
	if (IS_ERR_OR_NULL(memory))
		return;
	kvfree(memory);
	atomic_long_sub(footprint(size), &budget->used);
}

/* Only INIT calls this, so the cgroup is current's already. */
void __percpu *profctl_budget_alloc_percpu(struct profctl_budget *budget, size_t size)
{
	size_t total = size * num_possible_cpus();
	void __percpu *memory;

	if (!charge(budget, total))
		return (void __percpu *)(long)-ENOBUFS;

	memory = __alloc_percpu_gfp(size, sizeof(long), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!memory) {
		atomic_long_sub(total, &budget->used);
		return (void __percpu *)(long)-ENOMEM;
	}
	return memory;
}

void profctl_budget_free_percpu(struct profctl_budget *budget, void __percpu *memory, size_t size)
{
	if (!memory || profctl_percpu_error(memory))
		return;
	free_percpu(memory);
	atomic_long_sub(size * num_possible_cpus(), &budget->used);
}
