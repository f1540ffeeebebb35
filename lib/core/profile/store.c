// SPDX-License-Identifier: MIT
#include "profile/store.h"

#include <string.h>

#include "profile/hash.h"

static guint mapping_hash(const void *key)
{
	const struct mapping *mapping = key;
	uint64_t hash = hash_pointer(hash_pointer(mapping->kind, mapping->path), mapping->build_id);

	hash = hash_number(hash_number(hash, mapping->pid), mapping->bucket);
	hash = hash_number(hash_number(hash, mapping->low), mapping->length);
	return hash_number(hash, mapping->generation);
}

static gboolean mapping_equal(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return a->kind == b->kind && a->path == b->path && a->build_id == b->build_id &&
	       a->bucket == b->bucket && a->pid == b->pid && a->low == b->low &&
	       a->length == b->length && a->generation == b->generation && a->compat == b->compat &&
	       a->init_text == b->init_text;
}

static guint function_hash(const void *key)
{
	const struct function *function = key;
	uint64_t hash = hash_pointer(function->start_line, function->name);

	return hash_pointer(hash_pointer(hash, function->linkage_name), function->file);
}

static gboolean function_equal(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return a->name == b->name && a->linkage_name == b->linkage_name && a->file == b->file &&
	       a->start_line == b->start_line && a->unnamed == b->unnamed &&
	       a->straddles == b->straddles;
}

static guint line_list_hash(const void *key)
{
	const struct line_list *list = key;
	uint64_t hash = 0;

	for (const struct line *line = list->lines; line < list->lines + list->count; line++) {
		hash = hash_pointer(hash_pointer(hash, line->function), line->file);
		hash = hash_number(hash, line->number);
	}
	return hash;
}

static gboolean line_list_equal(const void *left, const void *right)
{
	const struct line_list *a = left, *b = right;

	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct line *x = &a->lines[i], *y = &b->lines[i];

		if (x->function != y->function || x->file != y->file || x->number != y->number)
			return false;
	}
	return true;
}

static guint location_hash(const void *key)
{
	const struct stored_location *stored = key;
	uint64_t hash = hash_pointer(stored->location.kind, stored->location.mapping);

	return hash_pointer(hash_number(hash, stored->location.offset), stored->alias);
}

static gboolean location_equal(const void *left, const void *right)
{
	const struct stored_location *a = left, *b = right;

	return a->location.mapping == b->location.mapping && a->location.kind == b->location.kind &&
	       a->location.offset == b->location.offset && a->alias == b->alias;
}

static guint stack_hash(const void *key)
{
	const struct stack *stack = key;
	uint64_t hash = stack->end;

	for (uint32_t i = 0; i < stack->depth; i++)
		hash = hash_pointer(hash, stack->locations[i]);
	return hash;
}

static gboolean stack_equal(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	return a->end == b->end && a->depth == b->depth &&
	       !memcmp(a->locations, b->locations, a->depth * sizeof(struct location *));
}

static guint label_set_hash(const void *key)
{
	const struct label_set *set = key;
	uint64_t hash = 0;

	for (const struct label *label = set->labels; label < set->labels + set->count; label++) {
		hash = hash_pointer(hash_pointer(hash, label->key), label->text);
		hash = hash_pointer(hash_number(hash, label->number), label->unit);
	}
	return hash;
}

static gboolean label_set_equal(const void *left, const void *right)
{
	const struct label_set *a = left, *b = right;

	if (a->count != b->count)
		return false;
	for (uint32_t i = 0; i < a->count; i++) {
		const struct label *x = &a->labels[i], *y = &b->labels[i];

		if (x->key != y->key || x->text != y->text || x->number != y->number ||
		    x->unit != y->unit)
			return false;
	}
	return true;
}

static guint sample_hash(const void *key)
{
	const struct sample *sample = key;

	return hash_pointer(hash_pointer(0, sample->stack), sample->labels);
}

static gboolean sample_equal(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return a->stack == b->stack && a->labels == b->labels;
}

GHashTable *store_sample_set_new(void)
{
	return g_hash_table_new(sample_hash, sample_equal);
}

struct profile_store *store_new(void)
{
	struct profile_store *store = g_new0(struct profile_store, 1);

	arena_init(&store->arena);
	store->strings = g_string_chunk_new(ARENA_CHUNK_SIZE);
	store->sets[STORE_MAPPINGS] = g_hash_table_new(mapping_hash, mapping_equal);
	store->sets[STORE_FUNCTIONS] = g_hash_table_new(function_hash, function_equal);
	store->sets[STORE_LINE_LISTS] = g_hash_table_new(line_list_hash, line_list_equal);
	store->sets[STORE_LOCATIONS] = g_hash_table_new(location_hash, location_equal);
	store->sets[STORE_STACKS] = g_hash_table_new(stack_hash, stack_equal);
	store->sets[STORE_LABEL_SETS] = g_hash_table_new(label_set_hash, label_set_equal);
	store->sets[STORE_SAMPLES] = store_sample_set_new();
	return store;
}

void store_free(struct profile_store *store)
{
	for (size_t i = 0; i < NR_STORE_SETS; i++)
		g_hash_table_unref(store->sets[i]);
	g_string_chunk_free(store->strings);
	obstack_free(&store->arena, NULL);
	g_free(store);
}

void *store_draft(struct profile_store *store, size_t size)
{
	return arena_take(&store->arena, size);
}

void *store_intern(struct profile_store *store, enum store_set set, void *draft)
{
	void *known = g_hash_table_lookup(store->sets[set], draft);

	if (known) {
		obstack_free(&store->arena, draft);
		return known;
	}
	g_hash_table_add(store->sets[set], draft);
	return draft;
}
