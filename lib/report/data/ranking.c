// SPDX-License-Identifier: MIT
#include "data/ranking.h"

#include <string.h>

#include "profile/hash.h"

struct ranking {
	GStringChunk *strings;
	GHashTable *known;
	GPtrArray *pairs;
};

static guint pair_hash(const void *key)
{
	const struct ranked_pair *pair = key;

	return hash_pointer(hash_pointer(0, pair->group), pair->name);
}

static gboolean pair_equal(const void *left, const void *right)
{
	const struct ranked_pair *a = left, *b = right;

	return a->group == b->group && a->name == b->name;
}

struct ranking *ranking_new(void)
{
	struct ranking *ranking = g_new(struct ranking, 1);

	ranking->strings = g_string_chunk_new(4096);
	ranking->known = g_hash_table_new(pair_hash, pair_equal);
	ranking->pairs = g_ptr_array_new_with_free_func(g_free);
	return ranking;
}

void ranking_free(struct ranking *ranking)
{
	if (!ranking)
		return;
	g_hash_table_unref(ranking->known);
	g_ptr_array_unref(ranking->pairs);
	g_string_chunk_free(ranking->strings);
	g_free(ranking);
}

void ranking_add(struct ranking *ranking, const struct ranked_pair *pair)
{
	struct ranked_pair key = {
		.group = g_string_chunk_insert_const(ranking->strings, pair->group),
		.name = g_string_chunk_insert_const(ranking->strings, pair->name),
	};
	struct ranked_pair *sum = g_hash_table_lookup(ranking->known, &key);

	if (!sum) {
		sum = g_memdup2(&key, sizeof(key));
		g_hash_table_add(ranking->known, sum);
		g_ptr_array_add(ranking->pairs, sum);
	}
	amount_add(&sum->amount, pair->amount);
	sum->flags |= pair->flags;
}

static int compare_pairs(const void *left, const void *right)
{
	const struct ranked_pair *a = *(struct ranked_pair *const *)left;
	const struct ranked_pair *b = *(struct ranked_pair *const *)right;

	if (a->amount.weight != b->amount.weight)
		return a->amount.weight > b->amount.weight ? -1 : 1;
	return strcmp(a->group, b->group) ?: strcmp(a->name, b->name);
}

const GPtrArray *ranking_sorted(struct ranking *ranking)
{
	g_ptr_array_sort(ranking->pairs, compare_pairs);
	return ranking->pairs;
}

struct ranking *ranking_of_groups(struct ranking *ranking)
{
	struct ranking *groups = ranking_new();

	for (unsigned int i = 0; i < ranking->pairs->len; i++) {
		struct ranked_pair pair = *(struct ranked_pair *)ranking->pairs->pdata[i];

		pair.name = "";
		ranking_add(groups, &pair);
	}
	return groups;
}
