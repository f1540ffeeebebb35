/* SPDX-License-Identifier: MIT */
/* Hashing names, and a table from hashes to objects. Programs that are timed load no GLib. */
#ifndef LIBPROFCTL_TIMER_TABLE_H
#define LIBPROFCTL_TIMER_TABLE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "libprofctl/timer/compiler.h"

struct timer_slot {
	uint64_t hash;
	void *object; /* NULL if the slot is free */
};

struct timer_table {
	struct timer_slot *slots;
	uint32_t mask;
	uint32_t count;
};

/* Both are false without memory. Objects may share a hash. */
bool profctl_timer_table_init(struct timer_table *table);
bool profctl_timer_table_add(struct timer_table *table, uint64_t hash, void *object);

static __always_inline void *timer_table_next(const struct timer_table *table, uint64_t hash,
					      uint32_t *at)
{
	for (;;) {
		const struct timer_slot *slot = &table->slots[(*at)++ & table->mask];

		if (likely(slot->hash == hash) || !slot->object)
			return slot->object;
	}
}

/* Runs the next statement for each object that was added with @hash. */
#define timer_table_for_each(table, hash, found) \
	for (uint32_t at = (hash); ((found) = timer_table_next(table, hash, &at));)

/* The two halves of a product depend on every bit of both factors. */
static __always_inline uint64_t timer_mix(uint64_t a, uint64_t b)
{
	unsigned __int128 product = (unsigned __int128)(a ^ 0x9e3779b97f4a7c15) *
				    (b ^ 0xd6e8feb86659fd93);

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static __always_inline uint64_t timer_load(const char *bytes, size_t count)
{
	uint64_t word = 0;

	memcpy(&word, bytes, count);
	return word;
}

/* Up to this length, @head, @tail and @length tell any two names apart. */
#define TIMER_SHORT_NAME 16

struct timer_key {
	uint64_t head;
	uint64_t tail;
	size_t length;
};

static __always_inline struct timer_key timer_key(const char *text, size_t length)
{
	struct timer_key key = { .length = length };

	if (length >= 8) {
		key.head = timer_load(text, 8);
		key.tail = timer_load(text + length - 8, 8);
	} else if (length >= 4) {
		key.head = timer_load(text, 4);
		key.tail = timer_load(text + length - 4, 4);
	} else if (length) {
		key.head = timer_load(text, 1) | timer_load(text + length / 2, 1) << 8;
		key.tail = timer_load(text + length - 1, 1);
	}
	return key;
}

/* It is the same in every process, as the labels of ticks need. */
static __always_inline uint64_t timer_hash(struct timer_key key, const char *text)
{
	uint64_t hash = key.head;

	for (size_t at = 8; at + 8 < key.length; at += 8)
		hash = timer_mix(hash, timer_load(text + at, 8));
	return timer_mix(hash, key.tail) + key.length;
}

#endif
