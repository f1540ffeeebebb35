/* SPDX-License-Identifier: MIT */
/* The live blocks by address. The caller serializes all calls. */
#ifndef HEAP_BLOCKS_H
#define HEAP_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct block {
	/* 0 for none. */
	uint64_t address : 48;
	uint64_t size_high : 16;
	uint32_t size_low;
	uint32_t site;
};

/* All zeros is an empty table. */
struct blocks {
	struct block *slots;
	size_t capacity;
	size_t count;
};

static inline struct block block_make(const void *address, uint64_t size, uint32_t site)
{
	return (struct block){ (uintptr_t)address, size >> 32, size, site };
}

static inline uint64_t block_size(struct block block)
{
	return (uint64_t)block.size_high << 32 | block.size_low;
}

/* False if there is no memory. @replaced gets the block that had the same address, or none. */
bool blocks_add(struct blocks *blocks, struct block block, struct block *replaced);

/* Returns the block that was at @address, or none. */
struct block blocks_remove(struct blocks *blocks, uint64_t address);

#endif
