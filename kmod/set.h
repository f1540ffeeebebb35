/* SPDX-License-Identifier: GPL-2.0-only */
/* A set of pointers of fixed capacity, without locks, for use under the runqueue lock. */
#ifndef PROFCTL_SET_H
#define PROFCTL_SET_H

#include <linux/hash.h>
#include <linux/types.h>

struct profctl_budget;

/*
 * A key lies at most @reach slots after its home. Lookups scan that far rather than to the first
 * empty slot, so removal needs no tombstones. One key must not be added twice at once.
 */
struct profctl_set {
	const void **slots;
	unsigned int bits;
	atomic_t reach;
};

#define PROFCTL_SET_NONE (-1)

int profctl_set_init(struct profctl_set *set, struct profctl_budget *budget, size_t size);
void profctl_set_destroy(struct profctl_set *set, struct profctl_budget *budget);
int profctl_set_add(struct profctl_set *set, const void *key);
bool profctl_set_remove(struct profctl_set *set, const void *key);

static inline unsigned int profctl_set_slots(const struct profctl_set *set)
{
	return 1U << set->bits;
}

static inline const void *profctl_set_key(const struct profctl_set *set, unsigned int slot)
{
	return READ_ONCE(set->slots[slot]);
}

/* Returns the key's slot, which stays the same until it is removed, or PROFCTL_SET_NONE. */
static inline int profctl_set_find(const struct profctl_set *set, const void *key)
{
	unsigned int slot = hash_ptr(key, set->bits);
	int left = atomic_read(&set->reach);

	do {
		if (READ_ONCE(set->slots[slot]) == key)
			return slot;
		slot = (slot + 1) & (profctl_set_slots(set) - 1);
	} while (left--);
	return PROFCTL_SET_NONE;
}

#endif
