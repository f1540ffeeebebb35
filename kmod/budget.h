/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's memory: one limit for all that it allocates, charged to its creator's cgroup. */
#ifndef PROFCTL_BUDGET_H
#define PROFCTL_BUDGET_H

#include <linux/atomic.h>
#include <linux/err.h>
#include <linux/percpu.h>
#include <linux/types.h>

struct profctl_budget {
	size_t limit;
	atomic_long_t used;
	struct mem_cgroup *memcg;
};

void profctl_budget_init(struct profctl_budget *budget, size_t limit);
void profctl_budget_destroy(struct profctl_budget *budget);

/* Both return zeroed memory, or ERR_PTR: -ENOBUFS over the budget, else -ENOMEM. */
void *profctl_budget_alloc(struct profctl_budget *budget, size_t size);
void __percpu *profctl_budget_alloc_percpu(struct profctl_budget *budget, size_t size);

/* Both accept NULL and error pointers, so that a half-built object can be destroyed. */
void profctl_budget_free(struct profctl_budget *budget, const void *memory, size_t size);
void profctl_budget_free_percpu(struct profctl_budget *budget, void __percpu *memory, size_t size);

static inline int profctl_percpu_error(void __percpu *memory)
{
	return PTR_ERR_OR_ZERO((void *)(__force unsigned long)memory);
}

#endif
