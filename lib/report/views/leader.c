// SPDX-License-Identifier: MIT
#include "views/leader.h"

static void set_weight(struct leader *leader, const void *key, int64_t weight)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	g_hash_table_insert(leader->weights, (void *)key, (void *)(intptr_t)weight);
}

void leader_add(struct leader *leader, const void *key, int64_t weight)
{
	if (!key)
		return;
	if (!leader->key || key == leader->key) {
		leader->key = key;
		leader->weight += weight;
		return;
	}
	leader->weights = leader->weights ?: g_hash_table_new(NULL, NULL);
	weight += (intptr_t)g_hash_table_lookup(leader->weights, key);
	if (weight <= leader->weight) {
		set_weight(leader, key, weight);
		return;
	}
	set_weight(leader, leader->key, leader->weight);
	leader->key = key;
	leader->weight = weight;
}

void leader_clear(struct leader *leader)
{
	g_clear_pointer(&leader->weights, g_hash_table_unref);
}
