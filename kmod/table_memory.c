// SPDX-License-Identifier: GPL-2.0-only
/* A tick table's memory, which starts small and grows, outside the tick, ahead of the need. */

#include <linux/mm.h>
#include <linux/random.h>

#include "budget.h"
#include "table.h"

#define SLOTS_PER_NODE 2
#define CHUNK_BYTES_PER_NODE (sizeof(struct profctl_table_node) + sizeof(atomic64_t))
#define INDEX_BYTES_PER_NODE (SLOTS_PER_NODE * sizeof_field(struct profctl_table, index[0]))

/* A table claims the bytes of its nodes, so no chunk may take more than those. */
static_assert(PROFCTL_CHUNK_NODES * CHUNK_BYTES_PER_NODE % PAGE_SIZE == 0);

/* A CPU that meets nothing but new stacks takes tens of milliseconds to fill this. */
#define FIRST_NODES_PER_CPU (8 * PROFCTL_CHUNK_NODES)

static size_t index_size(const struct profctl_table *table)
{
	return (size_t)table->slots * sizeof(*table->index);
}

static size_t chunks_size(const struct profctl_table *table)
{
	return DIV_ROUND_UP(table->capacity, PROFCTL_CHUNK_NODES) * sizeof(*table->chunks);
}

/* The last chunk may be a short one. */
static u32 nodes_in_chunk_at(const struct profctl_table *table, u32 place)
{
	return min(table->capacity - place, PROFCTL_CHUNK_NODES);
}

static bool grow_to(struct profctl_table *table, struct profctl_budget *budget, u32 nodes)
{
	while (table->room < min(nodes, table->capacity)) {
		struct profctl_table_chunk *chunk =
			&table->chunks[table->room >> PROFCTL_CHUNK_SHIFT];
		u32 count = nodes_in_chunk_at(table, table->room);

		chunk->ticks = profctl_budget_draw(budget, count * CHUNK_BYTES_PER_NODE);
		if (!chunk->ticks)
			return false;
		chunk->nodes = (struct profctl_table_node *)(chunk->ticks + count);
		/* Pairs with the load in new_node(). */
		smp_store_release(&table->room, table->room + count);
	}
	return true;
}

static bool can_grow(const struct profctl_table *table)
{
	return READ_ONCE(table->room) < table->capacity && !READ_ONCE(table->is_stunted);
}

/* The most nodes that it can come to hold. */
u32 profctl_table_reach(const struct profctl_table *table)
{
	return can_grow(table) ? table->capacity : READ_ONCE(table->room);
}

static u32 ripe_at(const struct profctl_table *table)
{
	return profctl_table_reach(table) / 4;
}

/* Whether it is time for ticks to go to another table. */
bool profctl_table_is_ripe(const struct profctl_table *table)
{
	return table->capacity && profctl_table_used(table) >= ripe_at(table);
}

/* Well below the first limit at which a table gives up detail. */
static u32 grow_at(const struct profctl_table *table)
{
	return can_grow(table) ? table->room / 16 * 7 : U32_MAX;
}

static u32 next_mark(const struct profctl_table *table)
{
	u32 used = profctl_table_used(table), reach = profctl_table_reach(table);

	if (used < ripe_at(table))
		return min(grow_at(table), ripe_at(table));
	return min(grow_at(table), profctl_nearly_fill(used, reach) ? U32_MAX : used + reach / 16);
}

/* Grows the table to hold @nodes, if that can be had. */
void profctl_table_reserve(struct profctl_table *table, struct profctl_budget *budget, u32 nodes)
{
	if (can_grow(table))
		WRITE_ONCE(table->is_stunted, !grow_to(table, budget, nodes));
}

/* Grows the table if it is time to, and sets the mark at which it will need care again. */
void profctl_table_care(struct profctl_table *table, struct profctl_budget *budget)
{
	while (profctl_table_used(table) >= grow_at(table))
		profctl_table_reserve(table, budget, table->room + table->room / 4 + 1);
	WRITE_ONCE(table->care_at, next_mark(table));
	WRITE_ONCE(table->needs_care, false);
}

/* The most nodes that fit in @size with their index, after the allocator has rounded both up. */
static u32 capacity_for(size_t size)
{
	u32 nodes = size / (CHUNK_BYTES_PER_NODE + INDEX_BYTES_PER_NODE);

	for (;; nodes--) {
		size_t bytes = profctl_budget_round_down(nodes * CHUNK_BYTES_PER_NODE);

		nodes = bytes / CHUNK_BYTES_PER_NODE;
		if (bytes + profctl_budget_footprint(nodes * INDEX_BYTES_PER_NODE) <= size)
			return nodes;
	}
}

/* With a @size of 0 there is only a ledger. */
int profctl_table_init(struct profctl_table *table, struct profctl_budget *budget, size_t size)
{
	table->ledger = profctl_budget_alloc_percpu(budget, sizeof(*table->ledger));
	if (profctl_percpu_error(table->ledger) || !size)
		return profctl_percpu_error(table->ledger);

	table->seed = get_random_u64();
	table->capacity = capacity_for(size);
	table->slots = table->capacity * SLOTS_PER_NODE;
	table->index = profctl_budget_alloc(budget, index_size(table));
	if (IS_ERR(table->index))
		return PTR_ERR(table->index);
	table->chunks = profctl_budget_alloc(budget, chunks_size(table));
	if (IS_ERR(table->chunks))
		return PTR_ERR(table->chunks);

	if (!profctl_budget_claim(budget, table->capacity * CHUNK_BYTES_PER_NODE))
		return -ENOBUFS;
	if (!grow_to(table, budget, FIRST_NODES_PER_CPU * num_online_cpus()))
		return -ENOMEM;
	table->care_at = next_mark(table);
	return 0;
}

void profctl_table_destroy(struct profctl_table *table, struct profctl_budget *budget)
{
	for (u32 place = 0; place < table->room; place += PROFCTL_CHUNK_NODES)
		profctl_budget_repay(budget, table->chunks[place >> PROFCTL_CHUNK_SHIFT].ticks,
				     nodes_in_chunk_at(table, place) * CHUNK_BYTES_PER_NODE);
	profctl_budget_free(budget, table->chunks, chunks_size(table));
	profctl_budget_free(budget, table->index, index_size(table));
	profctl_budget_free_percpu(budget, table->ledger, sizeof(*table->ledger));
}

/* It stands still, and its index is clear. It keeps the size that it has grown to. */
void profctl_table_reset(struct profctl_table *table)
{
	atomic_set(&table->used, 0);
	WRITE_ONCE(table->is_stunted, false);
	WRITE_ONCE(table->care_at, next_mark(table));
	WRITE_ONCE(table->needs_care, false);
}
