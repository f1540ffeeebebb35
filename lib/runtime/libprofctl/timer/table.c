// SPDX-License-Identifier: MIT
#include "libprofctl/timer/table.h"

#include <stdlib.h>

#define FIRST_SLOTS 8

static void place(struct timer_table *table, struct timer_slot slot)
{
	uint32_t at = slot.hash & table->mask;

	while (table->slots[at].object)
		at = (at + 1) & table->mask;
	table->slots[at] = slot;
	table->count++;
}

static bool resize(struct timer_table *table, uint32_t nr_slots)
{
	struct timer_table larger = { calloc(nr_slots, sizeof(*table->slots)), nr_slots - 1, 0 };

	if (!larger.slots)
		return false;
	for (uint32_t at = 0; larger.count < table->count; at++) {
		if (table->slots[at].object)
			place(&larger, table->slots[at]);
	}
	free(table->slots);
	*table = larger;
	return true;
}

bool profctl_timer_table_init(struct timer_table *table)
{
	return table->slots || resize(table, FIRST_SLOTS);
}

bool profctl_timer_table_add(struct timer_table *table, uint64_t hash, void *object)
{
	if (table->count > table->mask / 2 && !resize(table, 2 * (table->mask + 1)))
		return false;
	place(table, (struct timer_slot){ hash, object });
	return true;
}
