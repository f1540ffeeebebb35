/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's memory: one limit for all that it allocates, charged to its creator's cgroup. */
#ifndef PROFCTL_BUDGET_H
#define PROFCTL_BUDGET_H

#include <linux/atomic.h>
#include <linux/err.h>
#include <linux/percpu.h>
#include <linux/types.h>

/**
 * struct profctl_budget - a session's memory
 * @limit: what was asked for, or less if that could not be spared
 * @claimed: bytes of @limit that are allocated, or set aside for something that grows
 * @used: bytes that are allocated
 * @is_short: the machine or the cgroup has had less to spare than the session wanted
 * @memcg: the cgroup that is charged
 *
 * A session never holds more than half of what would be available without it, and none of its
 * allocations can call the OOM killer.
 */
struct profctl_budget {
	size_t limit;
	atomic_long_t claimed;
	atomic_long_t used;
	bool is_short;
	struct mem_cgroup *memcg;
};

#define PROFCTL_GFP (GFP_KERNEL_ACCOUNT | __GFP_NORETRY | __GFP_NOWARN)

int profctl_budgets_init(void);
void profctl_budgets_exit(void);

void profctl_budget_init(struct profctl_budget *budget, size_t wanted);
void profctl_budget_destroy(struct profctl_budget *budget);

/* Both return zeroed memory, or ERR_PTR: -ENOBUFS over the budget, else -ENOMEM. */
void *profctl_budget_alloc(struct profctl_budget *budget, size_t size);
void __percpu *profctl_budget_alloc_percpu(struct profctl_budget *budget, size_t size);

/* Both accept NULL and error pointers, so that a half-built object can be destroyed. */
void profctl_budget_free(struct profctl_budget *budget, const void *memory, size_t size);
void profctl_budget_free_percpu(struct profctl_budget *budget, void __percpu *memory, size_t size);

/*
 * For what grows: it claims its greatest size once, for the session's life, and draws on that.
 * Drawing gives NULL if the memory cannot be spared.
 */
bool profctl_budget_claim(struct profctl_budget *budget, size_t size);
void *profctl_budget_draw(struct profctl_budget *budget, size_t size);
void profctl_budget_repay(struct profctl_budget *budget, const void *memory, size_t size);

size_t profctl_budget_footprint(size_t size);
size_t profctl_budget_round_down(size_t size);

/* spare.c */
size_t profctl_memory_available(struct mem_cgroup *memcg, size_t enough);

static inline size_t profctl_budget_unclaimed(const struct profctl_budget *budget)
{
	return budget->limit - atomic_long_read(&budget->claimed);
}

static inline int profctl_percpu_error(void __percpu *memory)
{
	return PTR_ERR_OR_ZERO((void *)(__force unsigned long)memory);
}

#endif
