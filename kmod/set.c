// SPDX-License-Identifier: GPL-2.0-only

#include <linux/log2.h>
#include <linux/minmax.h>

#include "budget.h"
#include "set.h"

#define MAX_REACH 64
#define MAX_BITS 18U

/* Takes at most @size bytes. */
int profctl_set_init(struct profctl_set *set, struct profctl_budget *budget, size_t size)
{
	set->bits = min_t(unsigned int, ilog2(size / sizeof(*set->slots)), MAX_BITS);
	set->slots = profctl_budget_alloc(budget, sizeof(*set->slots) << set->bits);
	return PTR_ERR_OR_ZERO(set->slots);
}

void profctl_set_destroy(struct profctl_set *set, struct profctl_budget *budget)
{
	profctl_budget_free(budget, set->slots, sizeof(*set->slots) << set->bits);
}

/* Returns the key's slot, or PROFCTL_SET_NONE if there is no room near its home. */
int profctl_set_add(struct profctl_set *set, const void *key)
{
	unsigned int home = hash_ptr(key, set->bits);
	int distance, reach;

	for (distance = 0; distance <= MAX_REACH; distance++) {
		unsigned int slot = (home + distance) & (profctl_set_slots(set) - 1);

		if (READ_ONCE(set->slots[slot]) || cmpxchg(&set->slots[slot], NULL, key))
			continue;
		reach = atomic_read(&set->reach);
		while (reach < distance && !atomic_try_cmpxchg(&set->reach, &reach, distance))
			;
		return slot;
	}
	return PROFCTL_SET_NONE;
}

/* Of several callers at once, one gets true. */
bool profctl_set_remove(struct profctl_set *set, const void *key)
{
	int slot = profctl_set_find(set, key);

	return slot != PROFCTL_SET_NONE && cmpxchg(&set->slots[slot], key, NULL) == key;
}
