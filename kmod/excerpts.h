/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What recipes have copied out of programs, in fixed memory. It is built into both the module and
 * user space. Any CPU may add to it in any context, without locks.
 */
#ifndef PROFCTL_EXCERPTS_H
#define PROFCTL_EXCERPTS_H

#include "portable.h"

/* An excerpt's number is below twice this, and tells which of a pair of stores has it. */
#define PROFCTL_EXCERPTS_PER_STORE (1U << 26)

/* Written without a lock, so @check proves that the two halves belong together. */
struct profctl_memo {
	__u64 check;
	__u64 value;
};

/**
 * struct profctl_excerpts - one store
 * @memos: what recipes remember, by the low bits of the key
 * @index: an open-addressed hash of places in @words
 * @words: each excerpt's hash and length in one word, and then its bytes
 * @seed: keeps others from choosing keys that collide
 * @mask: one less than the number of @memos, and of slots in @index
 * @first: the number that an excerpt at place 0 would have
 * @capacity: elements at @words
 * @used: those that are handed out
 * @is_crowded: an excerpt has found no slot
 */
struct profctl_excerpts {
	struct profctl_memo *memos;
	__u32 *index;
	__u64 *words;
	__u64 seed;
	__u32 mask;
	__u32 first;
	__u32 capacity;
	__u32 used;
	bool is_crowded;
};

/* Ticks use one store, while the other holds what older ticks refer to, until those are discarded. */
struct profctl_excerpt_pair {
	struct profctl_excerpts stores[2];
	struct profctl_excerpts *in_use;
};

static inline size_t profctl_excerpts_size(__u64 budget)
{
	return budget / 16 / 64 * 64;
}

static inline struct profctl_excerpts *profctl_excerpts_other(struct profctl_excerpt_pair *pair)
{
	return &pair->stores[pair->in_use == pair->stores];
}

/* @memory is @size bytes of zeros, at least 4 KiB. */
void profctl_excerpts_init(struct profctl_excerpt_pair *pair, void *memory, size_t size,
			   __u64 seed);

/* No tick uses, or refers to, the store that is not in use. This may make it the one that is. */
void profctl_excerpts_renew(struct profctl_excerpt_pair *pair);

/* Returns the excerpt's number, or 0 if there is no room. @words ends with zeros. */
__u32 profctl_excerpts_add(struct profctl_excerpts *store, const __u64 *words, __u32 length);

/* The bytes of the excerpt in a slot of the index, or NULL. */
const void *profctl_excerpts_at(const struct profctl_excerpts *store, __u32 slot, __u32 *number,
				__u32 *length);

static __always_inline __u64 profctl_mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash << 29 | hash >> 35;
}

/* Returns 0 if nothing is remembered under @key. */
static __always_inline __u64 profctl_excerpts_recall(const struct profctl_excerpts *store,
						     __u64 key)
{
	const struct profctl_memo *memo = &store->memos[key & store->mask];
	__u64 value = READ_ONCE(memo->value);

	return (READ_ONCE(memo->check) ^ value) == key ? value : 0;
}

static __always_inline void profctl_excerpts_remember(struct profctl_excerpts *store, __u64 key,
						      __u64 value)
{
	struct profctl_memo *memo = &store->memos[key & store->mask];

	WRITE_ONCE(memo->value, value);
	WRITE_ONCE(memo->check, key ^ value);
}

#endif
