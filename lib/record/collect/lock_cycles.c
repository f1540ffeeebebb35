// SPDX-License-Identifier: MIT
/*
 * A node is a lock as it is wanted: for reading, or alone. It leads on through each order whose
 * holder would keep it waiting, so a ring of readers is no cycle.
 */
#include "collect/lock_cycles.h"

#include "profile/hash.h"

struct node {
	/* Its key. */
	struct lock_use lock;
	/* struct lock_order, and the next of them to follow. */
	GPtrArray *orders;
	unsigned int next;
	/* Its place in the path from 1 on, while it is in the path. */
	unsigned int depth;
};

static guint use_hash(const void *key)
{
	const struct lock_use *use = key;

	return hash_number(hash_number(use->kind == LOCK_KIND_READ, use->address), use->serial);
}

static gboolean use_equal(const void *left, const void *right)
{
	const struct lock_use *a = left, *b = right;

	return a->address == b->address && a->serial == b->serial &&
	       (a->kind == LOCK_KIND_READ) == (b->kind == LOCK_KIND_READ);
}

static void free_node(void *node)
{
	g_ptr_array_unref(((struct node *)node)->orders);
	g_free(node);
}

static void link_order(GHashTable *nodes, const struct lock_order *order, enum lock_kind wanted)
{
	struct node like = { .lock = { order->key.held.address, order->key.held.serial, wanted } };
	struct node *node = g_hash_table_lookup(nodes, &like);

	if (!node) {
		like.orders = g_ptr_array_new();
		node = g_memdup2(&like, sizeof(like));
		g_hash_table_add(nodes, node);
	}
	g_ptr_array_add(node->orders, (void *)order);
}

/* Depth first, without recursion: a list of locks may be long. */
static bool search(GHashTable *nodes, struct node *start, cycle_fn found, void *data)
{
	g_autoptr(GPtrArray) path = g_ptr_array_new();
	g_autoptr(GPtrArray) steps = g_ptr_array_new();

	g_ptr_array_add(path, start);
	while (path->len) {
		struct node *node = path->pdata[path->len - 1], *next;
		const struct lock_order *order;

		if (node->next == node->orders->len) {
			node->depth = 0;
			g_ptr_array_set_size(path, (int)path->len - 1);
			continue;
		}
		node->depth = path->len;
		order = node->orders->pdata[node->next++];
		g_ptr_array_set_size(steps, (int)path->len - 1);
		g_ptr_array_add(steps, (void *)order);
		next = g_hash_table_lookup(nodes, &order->key.taken);
		if (next && !next->depth)
			g_ptr_array_add(path, next);
		else if (next && !found((const void *)&steps->pdata[next->depth - 1],
					steps->len - next->depth + 1, data))
			return false;
	}
	return true;
}

void cycles_find(const GPtrArray *orders, cycle_fn found, void *data)
{
	g_autoptr(GHashTable) nodes = g_hash_table_new_full(use_hash, use_equal, free_node, NULL);

	for (unsigned int i = 0; i < orders->len; i++) {
		const struct lock_order *order = orders->pdata[i];

		link_order(nodes, order, LOCK_KIND_WRITE);
		if (order->key.held.kind != LOCK_KIND_READ)
			link_order(nodes, order, LOCK_KIND_READ);
	}
	/* A node that is part of a cycle is wanted by some order. */
	for (unsigned int i = 0; i < orders->len; i++) {
		const struct lock_order *order = orders->pdata[i];
		struct node *start = g_hash_table_lookup(nodes, &order->key.taken);

		if (start && !search(nodes, start, found, data))
			return;
	}
}
