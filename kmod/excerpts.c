// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "excerpts.h"

/* Bounds a tick's work. */
#define MAX_PROBES 16

/* A slot of the index and a memo for about this many bytes of a store. */
#define BYTES_PER_SLOT 64

#define WORDS(bytes) (((bytes) + sizeof(__u64) - 1) / sizeof(__u64))

static void init_store(struct profctl_excerpts *store, char *memory, size_t size)
{
	size_t slots = 1;

	while (2 * slots * BYTES_PER_SLOT <= size)
		slots *= 2;
	store->mask = slots - 1;
	store->memos = (struct profctl_memo *)memory;
	store->index = (__u32 *)(store->memos + slots);
	store->words = (__u64 *)(store->index + slots);
	store->capacity = (__u64 *)(memory + size) - store->words;
	/* Place 0 stands for none. */
	store->used = 1;
}

void profctl_excerpts_init(struct profctl_excerpt_pair *pair, void *memory, size_t size, __u64 seed)
{
	for (unsigned int i = 0; i < 2; i++) {
		init_store(&pair->stores[i], (char *)memory + i * (size / 2), size / 2);
		pair->stores[i].first = i * PROFCTL_EXCERPTS_PER_STORE;
		pair->stores[i].seed = seed;
	}
	pair->in_use = pair->stores;
}

void profctl_excerpts_renew(struct profctl_excerpt_pair *pair)
{
	struct profctl_excerpts *other = profctl_excerpts_other(pair);

	if (other->used > 1) {
		memset(other->memos, 0, (char *)other->words - (char *)other->memos);
		other->used = 1;
		other->is_crowded = false;
	}
	if (READ_ONCE(pair->in_use->used) > pair->in_use->capacity / 3 ||
	    READ_ONCE(pair->in_use->is_crowded))
		WRITE_ONCE(pair->in_use, other);
}

/* Returns the place of a copy that is not yet in the index, or 0. */
static __u32 copy_in(struct profctl_excerpts *store, __u64 head, const __u64 *words, __u32 count)
{
	__u32 place = READ_ONCE(store->used), seen;

	for (;; place = seen) {
		if (store->capacity - place <= count)
			return 0;
		seen = cmpxchg(&store->used, place, place + 1 + count);
		if (seen == place)
			break;
	}
	store->words[place] = head;
	for (__u32 i = 0; i < count; i++)
		store->words[place + 1 + i] = words[i];
	return place;
}

static bool has_words(const __u64 *kept, const __u64 *words, __u32 count)
{
	/* The length has matched, but the loop could be entered on a guess. */
	barrier_nospec();
	while (count && kept[count - 1] == words[count - 1])
		count--;
	return !count;
}

/* When two CPUs add the same bytes at once, the loser's copy stays behind unused. */
__u32 profctl_excerpts_add(struct profctl_excerpts *store, const __u64 *words, __u32 length)
{
	__u32 count = WORDS(length), fresh = 0;
	__u64 hash = store->seed, head;

	for (__u32 i = 0; i < count; i++)
		hash = profctl_mix(hash + store->seed, words[i]);
	hash = profctl_mix(hash, length);
	head = (hash & ~0xffffULL) | length;

	for (unsigned int probes = 0; probes < MAX_PROBES; probes++) {
		__u32 *slot = &store->index[(hash + probes) & store->mask];
		/* Pairs with the cmpxchg() below, which publishes a whole copy. */
		__u32 place = smp_load_acquire(slot);

		if (!place) {
			fresh = fresh ?: copy_in(store, head, words, count);
			if (!fresh)
				return 0;
			place = cmpxchg(slot, 0, fresh);
			if (!place)
				return store->first + fresh;
		}
		/* Only bytes that were made to collide differ, and they get no second comparison. */
		if (store->words[place] == head)
			return has_words(store->words + place + 1, words, count) ?
				       store->first + place :
				       0;
	}
	WRITE_ONCE(store->is_crowded, true);
	return 0;
}

const void *profctl_excerpts_at(const struct profctl_excerpts *store, __u32 slot, __u32 *number,
				__u32 *length)
{
	/* Pairs with the cmpxchg() in profctl_excerpts_add(). */
	__u32 place = smp_load_acquire(&store->index[slot]);

	if (!place)
		return NULL;
	*number = store->first + place;
	*length = (__u16)store->words[place];
	return store->words + place + 1;
}
