/* SPDX-License-Identifier: MIT */
/* Hashes for GHashTable keys of several words: pass each result on as the next call's @hash. */
#ifndef PROFILE_HASH_H
#define PROFILE_HASH_H

#include <stdint.h>

#define HASH_GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
	hash = (hash ^ number) * HASH_GOLDEN_RATIO;
	/* A product's good bits are the high ones, and GHashTable takes the low 32. */
	return hash ^ (hash >> 32);
}

static inline uint64_t hash_pointer(uint64_t hash, const void *pointer)
{
	return hash_number(hash, (uintptr_t)pointer);
}

#endif
