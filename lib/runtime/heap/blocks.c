// SPDX-License-Identifier: MIT
/* Linear probing, in which a removal closes its gap, so a long run leaves nothing behind. */
#include "heap/blocks.h"

#include "journal/journal.h"

#define FIRST_CAPACITY 1024
/* Blocks that are neighbours tend to be used together, so they get neighbouring slots. */
#define NEIGHBOURHOOD_BITS 8
#define SMALLEST_BLOCK_BITS 5

static size_t home(const struct blocks *blocks, uint64_t address)
{
	uint64_t hash = (address >> NEIGHBOURHOOD_BITS) * 0x9e3779b97f4a7c15ULL >> 24;

	return (hash + (address >> SMALLEST_BLOCK_BITS)) & (blocks->capacity - 1);
}

/* The slot that holds @address, or else the empty one that would. */
static size_t find(const struct blocks *blocks, uint64_t address)
{
	size_t slot = home(blocks, address);

	while (blocks->slots[slot].address && blocks->slots[slot].address != address)
		slot = (slot + 1) & (blocks->capacity - 1);
	return slot;
}

static __attribute__((noinline)) bool grow(struct blocks *blocks)
{
	struct blocks larger = { .capacity = 2 * blocks->capacity ?: FIRST_CAPACITY,
				 .count = blocks->count };

	larger.slots = journal_map_private(larger.capacity * sizeof(struct block));
	if (!larger.slots)
		return false;
	for (size_t i = 0; i < blocks->capacity; i++) {
		if (blocks->slots[i].address)
			larger.slots[find(&larger, blocks->slots[i].address)] = blocks->slots[i];
	}
	journal_unmap_private(blocks->slots, blocks->capacity * sizeof(struct block));
	*blocks = larger;
	return true;
}

bool blocks_add(struct blocks *blocks, struct block block, struct block *replaced)
{
	struct block *slot;

	if (blocks->count >= blocks->capacity / 8 * 5 && !grow(blocks))
		return false;
	slot = &blocks->slots[find(blocks, block.address)];
	*replaced = *slot;
	blocks->count += !slot->address;
	*slot = block;
	return true;
}

struct block blocks_remove(struct blocks *blocks, uint64_t address)
{
	size_t mask = blocks->capacity - 1, gap;
	struct block found;

	if (!blocks->count)
		return (struct block){};
	gap = find(blocks, address);
	found = blocks->slots[gap];
	if (!found.address)
		return found;
	for (size_t next = (gap + 1) & mask; blocks->slots[next].address;
	     next = (next + 1) & mask) {
		size_t displacement = (next - home(blocks, blocks->slots[next].address)) & mask;

		if (displacement >= ((next - gap) & mask)) {
			blocks->slots[gap] = blocks->slots[next];
			gap = next;
		}
	}
	blocks->slots[gap] = (struct block){};
	blocks->count--;
	return found;
}
