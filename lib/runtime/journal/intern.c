// SPDX-License-Identifier: MIT
/* Finding records by key. A trie over the hash needs no resizing, so it needs no lock either. */
#include <string.h>

#include "journal/process.h"

#define BRANCH_BITS 2
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

/* A record that is never published. */
struct node {
	struct journal_record record;
	uint32_t hash;
	uint32_t entry;
	uint32_t children[1 << BRANCH_BITS];
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * GOLDEN_RATIO;
	return hash ^ hash >> 32;
}

static uint64_t hash_key(uint32_t type, const unsigned char *key, size_t size)
{
	uint64_t hash = (uint64_t)type << 32 | size, word;

	hash *= GOLDEN_RATIO;
	for (; size >= sizeof(word); key += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *key++;
	return mix(hash, word) * GOLDEN_RATIO;
}

static struct node *new_node(uint32_t type, const void *key, size_t key_size, size_t size)
{
	struct node *node = journal_add(sizeof(*node));
	struct journal_record *entry = node ? journal_add(size) : NULL;

	if (!entry)
		return NULL;
	memcpy(entry + 1, key, key_size);
	journal_publish(entry, type);
	node->entry = journal_ref(entry);
	return node;
}

void *journal_intern(uint32_t type, const void *key, size_t key_size, size_t size)
{
	uint64_t hash = hash_key(type, key, key_size), path = hash << JOURNAL_ROOT_BITS;
	char *base = (char *)journal_open();
	struct node *fresh = NULL;
	uint32_t *link;

	if (!base)
		return NULL;
	link = &journal_process->roots[hash >> (64 - JOURNAL_ROOT_BITS)];
	for (;; path <<= BRANCH_BITS) {
		uint32_t ref = __atomic_load_n(link, __ATOMIC_ACQUIRE);
		struct journal_record *entry;
		struct node *node;

		if (!ref) {
			fresh = fresh ?: new_node(type, key, key_size, size);
			if (!fresh)
				return NULL;
			fresh->hash = hash;
			if (__atomic_compare_exchange_n(link, &ref, (char *)fresh - base, false,
							__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
				return base + fresh->entry;
		}
		node = (struct node *)(base + ref);
		entry = (struct journal_record *)(base + node->entry);
		if (node->hash == (uint32_t)hash && entry->type == type && entry->size >= size &&
		    !memcmp(entry + 1, key, key_size)) {
			/* Another thread was first. */
			if (fresh)
				journal_publish(base + fresh->entry, 0);
			return entry;
		}
		link = &node->children[path >> (64 - BRANCH_BITS)];
	}
}

static void *intern_text(uint32_t type, const char *text)
{
	size_t size = strlen(text) + 1;

	return journal_intern(type, text, size, sizeof(struct journal_text) + size);
}

uint32_t journal_text(const char *text)
{
	return journal_ref(intern_text(JOURNAL_TEXT, text));
}

void journal_warn(const char *text)
{
	intern_text(JOURNAL_WARNING, text);
}
